/** Which run each pipeline's editor shows in this tab. A reload shows it again. */

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { keyOf } from "../workspace/store";

interface ShownRun {
  runId: string;
  /** The run that called it, at any distance, or else itself. Reruns and the debugger act on that one. */
  topId: string;
  /** False once that run is known to have ended. */
  isLive: boolean;
}

interface State {
  runs: Record<string, ShownRun | undefined>;
  /** A run of one activity is shown beside the other, and never in its place. */
  loneRuns: Record<string, string | undefined>;
}

const useShown = create(
  persist((): State => ({ runs: {}, loneRuns: {} }), {
    name: "shown-runs",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

const key = (name: string) => keyOf({ kind: "pipeline", name });

function changeRuns(change: (run: ShownRun) => ShownRun | undefined) {
  const entries = Object.entries(useShown.getState().runs).map(([name, run]) => [name, run && change(run)]);
  useShown.setState({ runs: Object.fromEntries(entries) });
}

export const useShownRun = (pipeline: string) => useShown(({ runs }) => runs[key(pipeline)]);

export const useLoneRunId = (pipeline: string) => useShown(({ loneRuns }) => loneRuns[key(pipeline)]);

export function showRun(pipeline: string, run: ShownRun | undefined) {
  const earlier = useShown.getState().runs[key(pipeline)];
  // Its children go with it, or their editors would offer to rerun a run that has been rerun.
  if (earlier && earlier.topId !== run?.topId) {
    changeRuns((each) => (each.topId === earlier.runId ? undefined : each));
  }
  useShown.setState(({ runs }) => ({ runs: { ...runs, [key(pipeline)]: run } }));
}

export const showLoneRun = (pipeline: string, runId: string | undefined) =>
  useShown.setState(({ loneRuns }) => ({ loneRuns: { ...loneRuns, [key(pipeline)]: runId } }));

export const noteEnded = (topId: string) =>
  changeRuns((run) => (run.topId === topId ? { ...run, isLive: false } : run));

export const liveRunIds = () =>
  new Set(Object.values(useShown.getState().runs).flatMap((run) => (run?.isLive ? run.topId : [])));

/** Gives a name the runs of the pipeline that was renamed to it, or none: never those of a former holder. */
export function inheritDebugRun(pipeline: string, formerName = "") {
  useShown.setState(({ runs, loneRuns }) => ({
    runs: { ...runs, [key(pipeline)]: runs[key(formerName)] },
    loneRuns: { ...loneRuns, [key(pipeline)]: loneRuns[key(formerName)] },
  }));
}
