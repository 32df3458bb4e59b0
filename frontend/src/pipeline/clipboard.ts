/** Activities on the system clipboard, in the shape of a pipeline's `properties`. */

import type { XYPosition } from "@xyflow/react";
import { api, body } from "../api/client";
import { rounded } from "../canvas/positions";
import { at, isObject, type Json, type JsonObject, objectAt, textAt, tryParse } from "../json/json";
import { offerExtraction } from "../refactoring/offering";
import { attempt, notify } from "../ui/notify";
import { perform } from "../workspace/history";
import { currentPlace, placeOf, placeUrl } from "./place";
import type { PipelineView } from "./view";

// Without the signs, which JSON and expressions each escape in their own way.
const letters = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** Takes along the declarations that the selection may need, and no unrelated default values. */
export function copySelection({ document, selected }: Pick<PipelineView, "document" | "selected">) {
  const activities = selected.map((activity) => activity.definition);
  const text = letters(JSON.stringify(activities));
  const copied: JsonObject = { activities };
  for (const section of ["parameters", "variables"]) {
    const declared = Object.entries(objectAt(document, ["properties", section]));
    const mentioned = declared.filter(([name]) => text.includes(letters(name)));
    if (mentioned.length) copied[section] = Object.fromEntries(mentioned);
  }
  return copied;
}

const isActivity = (value: Json) => !!textAt(value, ["type"]) && at(value, ["properties"]) === undefined;

/** Also reads a bare activity or a list of them. A whole resource is not for the canvas. */
export function readCopied(text: string): JsonObject | undefined {
  const value = tryParse(text);
  if (isObject(value) && Array.isArray(value.activities)) return value;
  const activities = [value ?? null].flat();
  return activities.length && activities.every(isActivity) ? { activities } : undefined;
}

export function paste({ name, branch, positions }: PipelineView, copied: JsonObject, spots: XYPosition[]) {
  const request = {
    pipeline: name,
    container: branch.container?.name ?? null,
    branch: branch.path.slice(branch.container?.path.length),
    copied,
    spots: spots.map(rounded),
    positions: Object.fromEntries([...positions].map(([key, position]) => [key, rounded(position)])),
  };
  const page = location.pathname;
  return attempt("Cannot paste", async () => {
    const { activities, declared, refusal } = await perform(
      () => body(api.POST("/api/paste/", { body: request })),
      ({ activities, refusal }) => {
        if (refusal || location.pathname !== page) return;
        const selected = activities.map((each) => textAt(each, ["name"]));
        return placeUrl({ ...currentPlace(), ...placeOf(branch), selected });
      },
      { replace: true },
    );
    if (refusal) {
      const misfit = {
        activities: activities as JsonObject[],
        declared,
        position: spots[0],
        positions,
        reason: refusal,
      };
      return offerExtraction({ pipeline: name, into: branch, ...misfit });
    }
    for (const [section, added] of Object.entries(declared)) {
      notify(`Added to the pipeline's ${section}`, Object.keys(added).join(", "));
    }
  });
}
