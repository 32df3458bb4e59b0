import { Anchor, CloseButton, Group } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import type { Run } from "../api/types";
import { useCommand } from "../commands/useCommand";
import { startAgain } from "../monitor/rerunning";
import { useView } from "../pipeline/view";
import { CancelButton } from "../runs/CancelButton";
import { Status } from "../runs/Status";
import { RunContext, useFeed, useRun, useShownIterations } from "../runs/watching";
import { runUrl } from "../shell/routes";
import { setPaneOpen } from "./pane";
import { Fault, Hint, Section, ValueSection } from "./Section";
import { useSession } from "./session";
import { showLoneRun } from "./shownRuns";
import { useOneAtATime } from "./useOneAtATime";

async function lastWholeRun(pipeline: string) {
  const { results } = await body(api.GET("/api/runs/", { params: { query: { pipeline } } }));
  return results.find((run) => !run.part && run.runEnd);
}

/** Supplies the command. */
export function useRunAlone() {
  const { name, branch, selected } = useView();
  const { feed, liveId } = useSession();
  const iterations = useShownIterations(branch);

  const run = useOneAtATime("It cannot run alone", async (activity: string) => {
    const shown = feed.getState().run;
    const source = shown && !shown.part ? shown : ((await lastWholeRun(name)) ?? shown);
    if (!source) throw new Error("It takes its inputs from an earlier run. Debug the pipeline once first.");
    const params = { path: { id: source.runId } };
    await startAgain(source.runId, async ({ parameters }) => {
      const request = { activity, iterations, parameters, pins: true };
      showLoneRun(name, (await body(api.POST("/api/runs/{id}/alone/", { params, body: request }))).runId);
      setPaneOpen(true);
    });
  });
  useCommand("runAlone", () => run(selected[0]?.name ?? ""), selected.length === 1 && !liveId);
}

export function LoneRun({ runId }: { runId: string }) {
  return (
    <RunContext value={useFeed(runId)}>
      <Watched />
    </RunContext>
  );
}

function Watched() {
  const run = useRun();
  return run && <Result run={run} />;
}

function Result({ run }: { run: Run }) {
  const { name } = useView();
  const { runId, status, partActivity } = run;
  const { data: attempt } = useQuery({
    queryKey: ["lone run", runId, status],
    queryFn: () => body(api.GET("/api/runs/{id}/activity-runs/", { params: { path: { id: runId } } })),
    select: ({ results }) => results.findLast((each) => each.activityName === partActivity),
  });
  const close = (
    <CloseButton size="xs" aria-label="Close this result" onClick={() => showLoneRun(name, undefined)} />
  );
  return (
    <Section title={`${partActivity}, run alone`} action={close}>
      <Group justify="space-between">
        <Status status={status} />
        <CancelButton />
        <Anchor component={Link} size="xs" fw={600} href={runUrl(runId)}>
          Open its run
        </Anchor>
      </Group>
      {attempt?.origin === "pinned" && <Hint>It is pinned, so this is the pin's result.</Hint>}
      {attempt?.error && <Fault>{attempt.error.message}</Fault>}
      <ValueSection title="Input" value={attempt?.input} />
      <ValueSection title="Output" value={attempt?.output} />
    </Section>
  );
}
