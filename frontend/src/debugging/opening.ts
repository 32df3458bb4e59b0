/** Taking the editor to a run, or to a place in one. */

import { api, body } from "../api/client";
import { queryClient } from "../api/queries";
import type { Run } from "../api/types";
import { currentPlace, formatPlace, type Place } from "../pipeline/place";
import { trailQuery } from "../runs/trail";
import { isActive } from "../runs/watching";
import { isOpen, navigate, resourceUrl } from "../shell/routes";
import { setPaneOpen } from "./pane";
import { showLoneRun, showRun } from "./shownRuns";
import type { StackEntry, Stop } from "./types";

/** A published run is only looked at. */
export const isSteerable = (run: Run | undefined) => isActive(run) && run?.mode === "debug";

export function openPipeline(name: string, place: Place = {}) {
  const pipeline = { kind: "pipeline", name };
  navigate(resourceUrl(pipeline) + formatPlace(place), { replace: isOpen(pipeline) });
}

export const showStarted = ({ pipelineName, runId }: Run) =>
  showRun(pipelineName, { runId, topId: runId, isLive: true });

/** Each run comes before the one that called it. */
function showLineage(runs: { pipelineName: string; runId: string }[], isLive: boolean) {
  const topId = runs.at(-1)?.runId ?? "";
  for (const { pipelineName, runId } of runs.toReversed()) showRun(pipelineName, { runId, topId, isLive });
}

export async function openInEditor(run: Run) {
  if (run.part === "alone") {
    showLoneRun(run.pipelineName, run.runId);
    setPaneOpen(true);
  } else {
    const { callers } = await queryClient.fetchQuery(trailQuery(run));
    const above = callers.map(({ pipelineName, pipelineRunId }) => ({ pipelineName, runId: pipelineRunId }));
    showLineage([run, ...above.toReversed()], isSteerable(run));
  }
  openPipeline(run.pipelineName, currentPlace());
}

export const readDebugger = (id: string) =>
  body(api.GET("/api/runs/{id}/debugger/", { params: { path: { id } } }));

/** The loops around an entry of the stack, outermost first, each with the index of its iteration. */
export function iterationsAt(stack: StackEntry[], depth: number) {
  const outwards = stack.slice(depth).filter(({ runId }) => runId === stack[depth]?.runId);
  const loops = outwards.slice(1).flatMap(({ activityName, iterations }, inner) => {
    const index = outwards[inner]?.iterations[iterations.length];
    return index === undefined ? [] : [[activityName, index] as const];
  });
  return new Map(loops.toReversed());
}

export function goToStop({ stack }: Stop, depth = 0) {
  const entry = stack[depth];
  if (!entry) return;
  showLineage(stack.slice(depth), true);
  setPaneOpen(true);
  openPipeline(entry.pipelineName, {
    selected: [entry.activityName],
    iterations: iterationsAt(stack, depth),
  });
}
