import { Button, Text } from "@mantine/core";
import { IconArrowUp, IconPencil } from "@tabler/icons-react";
import { useSuspenseQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import type { Problem } from "../api/types";
import type { Json } from "../json/json";
import { usePipelineView, ViewContext } from "../pipeline/view";
import { Workbench } from "../pipeline/Workbench";
import { CancelButton } from "../runs/CancelButton";
import { Output } from "../runs/Output";
import { formatDateTime } from "../runs/time";
import { RunContext, useFeed } from "../runs/watching";
import { resourceUrl, runUrl } from "../shell/routes";

const NO_PROBLEMS: Problem[] = [];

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
  const caller = run.invokedBy;

  const actions = (
    <>
      <Text size="xs" c="dimmed" mr={6} truncate>
        {formatDateTime(run.runStart)}
      </Text>
      <CancelButton />
      {caller.pipelineRunId && (
        <Button
          component={Link}
          href={runUrl(caller.pipelineRunId)}
          variant="default"
          leftSection={<IconArrowUp size={14} />}
        >
          Run of {caller.pipelineName}
        </Button>
      )}
      <Button
        component={Link}
        href={resourceUrl({ kind: "pipeline", name: run.pipelineName })}
        variant="default"
        leftSection={<IconPencil size={14} />}
      >
        Edit pipeline
      </Button>
    </>
  );

  return (
    <ViewContext value={view}>
      <RunContext value={feed}>
        <title>{`Run of ${run.pipelineName} · Pipeyard`}</title>
        <Workbench actions={actions} panel={<Output />} />
      </RunContext>
    </ViewContext>
  );
}
