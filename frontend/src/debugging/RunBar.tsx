import { Anchor, Button, CloseButton, Text } from "@mantine/core";
import { IconReload } from "@tabler/icons-react";
import { Link } from "wouter";
import type { Run } from "../api/types";
import { shortcutOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { useEnvironment } from "../environments/choice";
import { rerun } from "../monitor/rerunning";
import { useView } from "../pipeline/view";
import { ModeBadge } from "../runs/ModeBadge";
import { StatusIcon, shownStatus } from "../runs/Status";
import { formatDateTime } from "../runs/time";
import { describePlace, placeOfAttempt, useTrail } from "../runs/trail";
import { useRun } from "../runs/watching";
import { resourceUrl } from "../shell/routes";
import { SaveAsTest } from "../testing/SaveAsTest";
import { halts } from "./breakpoints";
import classes from "./debugging.module.css";
import { openPipeline, showStarted } from "./opening";
import { StepControls } from "./StepControls";
import { useSession, useTopRun } from "./session";
import { showRun } from "./shownRuns";
import { useOneAtATime } from "./useOneAtATime";

/** Says which run the editor shows, and has what can be done with it. */
export function RunBar() {
  const { name } = useView();
  const { liveId, stop } = useSession();
  const [run, top] = [useRun(), useTopRun()];
  const environment = useEnvironment();
  if (!run || !top) return null;
  const ranIn = top.environment || undefined;
  return (
    <section aria-label="Shown run" className={classes.bar} data-paused={!!stop || undefined}>
      <StatusIcon status={shownStatus(top)} size={15} />
      {top.mode === "published" && <ModeBadge run={top} />}
      <Text size="xs" truncate flex={1}>
        <Lineage run={run} />
        {/* A rerun keeps it, whichever the editor has chosen. */}
        {ranIn !== environment && <b> · {ranIn ? `in the environment ${ranIn}` : "in no environment"}</b>}
        <span className={classes.faint}> · {formatDateTime(top.runStart)}</span>
      </Text>
      {liveId ? (
        <StepControls runId={liveId} />
      ) : (
        <>
          <Reruns top={top} />
          <SaveAsTest run={top} size="compact-xs" variant="subtle" />
          <CloseButton
            size="sm"
            aria-label="Stop showing this run"
            onClick={() => showRun(name, undefined)}
          />
        </>
      )}
    </section>
  );
}

function Lineage({ run }: { run: Run }) {
  const callers = useTrail(run, !!run.invokedBy.pipelineRunId)?.callers ?? [];
  return (
    <>
      {callers.map((caller) => (
        <span key={caller.pipelineRunId}>
          <Anchor
            inherit
            component={Link}
            underline="always"
            href={resourceUrl({ kind: "pipeline", name: caller.pipelineName }) + placeOfAttempt(caller)}
          >
            {caller.pipelineName} › {describePlace(caller)}
          </Anchor>
          {" › "}
        </span>
      ))}
      <b>
        {run.rerunOf ? "Rerun" : "Run"} of {run.pipelineName}
        {run.partActivity && ` until ${run.partActivity}`}
      </b>
    </>
  );
}

function Reruns({ top }: { top: Run }) {
  const { selected } = useView();
  const { isChild } = useSession();
  const start = useOneAtATime("The rerun did not start", (request: Parameters<typeof rerun>[1]) =>
    rerun(top.runId, { ...request, ...halts(), pins: true, mode: "debug" }, (run) => {
      openPipeline(run.pipelineName);
      showStarted(run);
    }),
  );
  const canRerun = !!top.runEnd && top.part !== "alone";
  const hasFailure = canRerun && top.status !== "Succeeded";
  const fromFailure = () => start({ from: "failure" });
  const fromSelected = () => start({ from: "activity", activity: selected[0]?.name });
  useCommand("rerunFromFailure", fromFailure, hasFailure);
  useCommand("rerunFromActivity", fromSelected, canRerun && !isChild && selected.length === 1);
  if (!hasFailure) return null;
  return (
    <Button
      size="compact-xs"
      variant="light"
      title={`A debug run of what did not succeed in ${top.pipelineName}, with your edits (${shortcutOf("rerunFromFailure")})`}
      leftSection={<IconReload size={13} />}
      onClick={fromFailure}
    >
      Rerun from failure
    </Button>
  );
}
