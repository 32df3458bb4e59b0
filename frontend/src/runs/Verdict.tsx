import { Button } from "@mantine/core";
import { IconFocus2 } from "@tabler/icons-react";
import { Link } from "wouter";
import type { Run } from "../api/types";
import { useView } from "../pipeline/view";
import { DetailsButton } from "./DetailsButton";
import classes from "./runs.module.css";
import { attemptUrl, describePlace, placeOfAttempt, useTrail } from "./trail";
import type { Brief } from "./types";
import { useAttempt } from "./watching";

/** Why the selected activity failed or was skipped, or else why the run ended as it did. */
export function Verdict({ run }: { run: Run }) {
  const { selected } = useView();
  const attempt = useAttempt(selected.length === 1 ? selected[0] : undefined);
  const failure = attempt?.errorCode === null ? undefined : attempt;
  const causes = useTrail(run, !!(failure ?? run.decidedBy), failure?.number)?.causes ?? [];
  const [decider, deepest] = [causes[0], causes.at(-1)];
  const hasFailed = run.status === "Failed";
  // Within the run, the editor stays the editor.
  const urlOf = (target: Brief) =>
    target.pipelineRunId === run.runId ? location.pathname + placeOfAttempt(target) : attemptUrl(target);

  const wayToError = (failure || hasFailed) &&
    deepest &&
    deepest.activityRunId !== attempt?.activityRunId && (
      <Button
        component={Link}
        href={urlOf(deepest)}
        size="compact-xs"
        color="red.9"
        flex="none"
        leftSection={<IconFocus2 size={13} />}
      >
        Go to the error
      </Button>
    );

  if (attempt && (failure || attempt.status === "Skipped")) {
    const isSkipped = attempt.status === "Skipped";
    return (
      <section aria-label="Explanation" className={classes.verdict} data-failed={!isSkipped || undefined}>
        <p>
          <b>
            {describePlace(attempt)} {isSkipped ? "was skipped." : "failed."}
          </b>{" "}
          {attempt.result}
        </p>
        {!isSkipped && <DetailsButton attempt={attempt} label="Whole error and input" />}
        {wayToError}
      </section>
    );
  }
  if (!decider && !run.message) return null;
  return (
    <section aria-label="Explanation" className={classes.verdict} data-failed={hasFailed || undefined}>
      <p title={run.message}>
        {decider && (
          <b>
            Decided by <Link href={urlOf(decider)}>{decider.activityName}</Link>.{" "}
          </b>
        )}
        {hasFailed && deepest ? explain(causes, deepest) : run.message}
      </p>
      {wayToError}
    </section>
  );
}

/** The run's own message wraps the error once for each level. This gives the way there, and the error. */
function explain(causes: Brief[], deepest: Brief) {
  if (causes.length === 1) return deepest.result;
  const lastOfEachRun = causes.filter((each, at) => each.pipelineRunId !== causes[at + 1]?.pipelineRunId);
  return `${lastOfEachRun.map(describePlace).join(" › ")} failed: ${deepest.result}`;
}
