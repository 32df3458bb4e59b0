import { useSessionStorage } from "@mantine/hooks";
import { useStore } from "zustand";
import { useFeed } from "./watching";

const storageKey = (pipeline: string) => `debug-run/${pipeline.toLowerCase()}`;

/** Gives a name the run of the pipeline that was renamed to it, or none: never that of a former holder. */
export function inheritDebugRun(pipeline: string, formerName?: string) {
  const stored = formerName && sessionStorage.getItem(storageKey(formerName));
  if (stored) sessionStorage.setItem(storageKey(pipeline), stored);
  else sessionStorage.removeItem(storageKey(pipeline));
}

/** The latest debug run that this tab started of a pipeline. A reload shows it again. */
export function useDebugRun(pipeline: string) {
  const [storedId, watch] = useSessionStorage<string | null>({
    key: storageKey(pipeline),
    defaultValue: null,
    getInitialValueInEffect: false,
  });
  const feed = useFeed(storedId);
  const isGone = useStore(feed, (state) => state.connection === "refused");
  return { runId: isGone ? null : storedId, feed, watch };
}
