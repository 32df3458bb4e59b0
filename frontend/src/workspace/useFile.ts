import { useQuery } from "@tanstack/react-query";
import type { ResourceId } from "../api/types";
import { load } from "./saving";
import { keyOf, useWorkspace } from "./store";

export const OPEN_FILE = "file";

/** A file with its unsaved edits. It is read again when it is opened, and when the folder changes. */
export function useFile(resource: ResourceId, enabled = true) {
  const key = keyOf(resource);
  const { error } = useQuery({
    queryKey: [OPEN_FILE, key],
    queryFn: () => load(resource),
    enabled,
  });
  return { file: useWorkspace((state) => state.files.get(key)), error };
}
