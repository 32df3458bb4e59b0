/** Hooks onto the run that a canvas shows. Each renders again only when what it picked has changed. */

import { createContext, use, useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { useShallow } from "zustand/shallow";
import type { Run } from "../api/types";
import type { Activity, Branch } from "../pipeline/graph";
import { usePlace } from "../pipeline/place";
import { createFeed, type FeedState, follow } from "./feed";
import { describeMoved } from "./moved";

export const RunContext = createContext(createFeed());

export const isActive = (run: Run | undefined) =>
  ["Queued", "InProgress", "Canceling"].includes(run?.status ?? "");

export function useFeed(runId: string | null) {
  const watched = useMemo(() => ({ runId, feed: createFeed() }), [runId]);
  useEffect(() => (watched.runId ? follow(watched.runId, watched.feed) : undefined), [watched]);
  return watched.feed;
}

export const useWatched = <T>(pick: (state: FeedState) => T) => useStore(use(RunContext), pick);

/** The whole feed, anew at each batch. */
export const useEveryBatch = () => useWatched((state) => state);

export function useStatus(activity: Activity) {
  const { iterations } = usePlace();
  return useWatched(({ journal }) => journal.attemptOf(activity, iterations)?.status);
}

export function useMoved(activity: Activity) {
  const { iterations } = usePlace();
  return useWatched(({ journal }) => describeMoved(journal.attemptOf(activity, iterations)));
}

/** The run that the canvas shows, if there is one. */
export const useRun = () => useWatched(({ journal }) => journal.run);

export const useHasRun = () => useWatched(({ journal }) => !!journal.run);

export function useSkipReason(activity: Activity) {
  const { iterations } = usePlace();
  return useWatched(({ journal }) => journal.attemptOf(activity, iterations)?.skipReason);
}

/** For each loop around a branch, the index of the iteration that the canvas shows. */
export function useShownIterations(branch: Branch): Record<string, number> {
  const { iterations } = usePlace();
  return useWatched(
    useShallow(({ journal }) =>
      Object.fromEntries(
        journal.shownIterations(branch, iterations).map(({ loop, index }) => [loop.name, index]),
      ),
    ),
  );
}
