/** The run that an editor shows, with the top-level run that it is part of and where that is paused. */

import { useDebouncedValue } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createContext, use, useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { queryClient } from "../api/queries";
import type { Feed } from "../runs/feed";
import { useFeed } from "../runs/watching";
import { goToStop, isSteerable, readDebugger } from "./opening";
import { noteEnded, showRun, useShownRun } from "./shownRuns";
import type { Stop } from "./types";

const BETWEEN_STEPS_MS = 300;
const DEBUGGER = "debugger";

type Session = ReturnType<typeof useSessionOf>;

export const SessionContext = createContext<Session | null>(null);

export const useSession = () => use(SessionContext) as Session;

export const useTopRun = () => useStore(useSession().topFeed, ({ run }) => run);

export const refreshStop = () => queryClient.invalidateQueries({ queryKey: [DEBUGGER] });

export const stopKey = ({ attempt, reason }: Stop) => `${attempt.activityRunId} ${reason}`;

/** Each stop is gone to once, so that the user can look elsewhere meanwhile. */
const followed = new Set<string>();

export function useSessionOf(pipeline: string) {
  const shown = useShownRun(pipeline);
  const isChild = shown?.runId !== shown?.topId;
  const feed = useFeed(shown?.runId ?? null);
  const callerFeed = useFeed((isChild && shown?.topId) || null);
  const topFeed = isChild ? callerFeed : feed;
  const isTopActive = useStore(topFeed, ({ run }) => isSteerable(run));
  // A child that nobody waits for can outlive the top-level run.
  const liveFeed = isTopActive ? topFeed : feed;
  const liveId = useStore(liveFeed, ({ run }) => (isSteerable(run) ? run?.runId : undefined));
  const { stop, variableTexts, isPaused } = useStop(liveFeed, liveId);

  const isGone = useStore(feed, ({ connection }) => connection === "refused");
  useEffect(() => void (isGone && showRun(pipeline, undefined)), [isGone, pipeline]);

  const endedId = useStore(topFeed, ({ run }) => run?.runEnd && run.runId);
  const hasShownEnded = useStore(feed, ({ run }) => !!run?.runEnd);
  useEffect(() => void (endedId && hasShownEnded && noteEnded(endedId)), [endedId, hasShownEnded]);

  useEffect(() => {
    if (!stop || followed.has(stopKey(stop))) return;
    followed.add(stopKey(stop));
    goToStop(stop);
  }, [stop]);

  const runId = shown?.runId ?? null;
  return useMemo(
    () => ({ runId, isChild, feed, topFeed, liveFeed, liveId, stop, variableTexts, isPaused }),
    [runId, isChild, feed, topFeed, liveFeed, liveId, stop, variableTexts, isPaused],
  );
}

/** `stop` outlasts `isPaused` for a moment, so that a quick step does not empty the screen. */
function useStop(feed: Feed, runId: string | undefined) {
  const pausedAt = useStore(feed, ({ run }) => run?.paused && run.lastUpdated);
  const { data } = useQuery({
    queryKey: [DEBUGGER, runId, pausedAt],
    queryFn: () => readDebugger(runId as string),
    enabled: !!runId && !!pausedAt,
    gcTime: 0,
  });
  const current = runId && pausedAt && data?.stop ? data : undefined;
  const [lingering] = useDebouncedValue(current, current ? 0 : BETWEEN_STEPS_MS);
  const state = current ?? (runId ? lingering : undefined);
  return { stop: state?.stop ?? undefined, variableTexts: state?.variableTexts, isPaused: !!current };
}
