import { api, body } from "../api/client";
import type { ResourceId } from "../api/types";
import { inheritDebugRun } from "../debugging/shownRuns";
import type { JsonObject } from "../json/json";
import { isOpen, resourceUrl } from "../shell/routes";
import { renameTab } from "../shell/tabs";
import { perform, rename } from "../workspace/history";
import { load, postChanges } from "../workspace/saving";
import { keyOf, useWorkspace } from "../workspace/store";

export function createResource({ kind, name }: ResourceId, document: JsonObject) {
  return perform(
    () => postChanges([{ kind, name, etag: null, document }]),
    () => {
      if (kind === "pipeline") inheritDebugRun(name);
      return resourceUrl({ kind, name });
    },
  );
}

export function renameResource({ kind, name }: ResourceId, newName: string) {
  return rename({ kind, name, newName }, () => {
    if (kind === "pipeline") inheritDebugRun(newName, name);
    renameTab({ kind, name }, newName);
    return isOpen({ kind, name }) ? resourceUrl({ kind, name: newName }) + location.search : undefined;
  });
}

export async function deleteResource({ kind, name }: ResourceId) {
  await load({ kind, name });
  const etag = () => useWorkspace.getState().files.get(keyOf({ kind, name }))?.etag ?? null;
  await perform(
    () => postChanges([{ kind, name, etag: etag() }]),
    () => (isOpen({ kind, name }) ? "/" : undefined),
  );
}

export function duplicateResource({ kind, name }: ResourceId, newName: string) {
  return perform(
    () => body(api.POST("/api/duplicate/", { body: { kind, name, newName } })),
    () => {
      if (kind === "pipeline") inheritDebugRun(newName);
      return resourceUrl({ kind, name: newName });
    },
  );
}
