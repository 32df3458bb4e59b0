import { useSuspenseQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Problem } from "../api/types";
import { MarksContext } from "../canvas/marks";
import { PinnedResult } from "../debugging/PinnedResult";
import type { Json } from "../json/json";
import { usePipelineView, ViewContext } from "../pipeline/view";
import { Workbench } from "../pipeline/Workbench";
import { RunContext, useFeed } from "../runs/watching";
import { Lineage } from "./Lineage";
import { RunActions } from "./RunActions";
import { RunPanel } from "./RunPanel";

const NO_PROBLEMS: Problem[] = [];
const MARKS = { badges: [PinnedResult] };

/** A run on the graph that it ran, whatever has been edited since. */
export function RunPage({ runId }: { runId: string }) {
  const params = { path: { id: runId } };
  const [run, pipeline] = useSuspenseQuery({
    queryKey: ["run", runId],
    queryFn: () =>
      Promise.all([
        body(api.GET("/api/runs/{id}/", { params })),
        body(api.GET("/api/runs/{id}/pipeline/", { params })),
      ]),
    staleTime: Number.POSITIVE_INFINITY,
  }).data;
  const view = usePipelineView(run.pipelineName, pipeline.document as Json, pipeline.positions, NO_PROBLEMS);
  const feed = useFeed(runId);

  return (
    <ViewContext value={view}>
      <RunContext value={feed}>
        <title>{`Run of ${run.pipelineName} · Pipeyard`}</title>
        <Lineage run={run} />
        <MarksContext value={MARKS}>
          <Workbench actions={<RunActions />} panel={<RunPanel />} />
        </MarksContext>
      </RunContext>
    </ViewContext>
  );
}
