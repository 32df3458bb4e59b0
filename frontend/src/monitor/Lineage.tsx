import { IconChevronRight } from "@tabler/icons-react";
import { Fragment } from "react";
import { Link } from "wouter";
import type { Run } from "../api/types";
import { attemptUrl, describePlace, useTrail } from "../runs/trail";
import { runUrl, triggerRunsUrl } from "../shell/routes";
import classes from "./monitor.module.css";

/** The way back to the runs that called this one or the trigger that started it, and to the one that it reruns. */
export function Lineage({ run }: { run: Run }) {
  const callers = useTrail(run, !!run.invokedBy.pipelineRunId)?.callers ?? [];
  const isTriggered = run.invokedBy.invokedByType.endsWith("Trigger");
  if (!run.invokedBy.pipelineRunId && !run.rerunOf && !isTriggered) return null;
  return (
    <nav aria-label="Where this run came from" className={classes.lineage}>
      {isTriggered && (
        <>
          <Link href={triggerRunsUrl({ id: run.invokedBy.id })}>
            <b>Firing of {run.invokedBy.name}</b>
          </Link>
          <IconChevronRight size={13} />
        </>
      )}
      {callers.map((caller) => (
        <Fragment key={caller.pipelineRunId}>
          <Link href={attemptUrl(caller)}>
            <b>Run of {caller.pipelineName}</b> › {describePlace(caller)}
          </Link>
          <IconChevronRight size={13} />
        </Fragment>
      ))}
      <span>
        This run{run.rerunOf ? " is a rerun of " : ` of ${run.pipelineName}`}
        {run.rerunOf && <Link href={runUrl(run.rerunOf)}>an earlier run</Link>}
      </span>
      {run.rerunOf && (
        <Link href={`/runs?text=${run.runGroupId}`} style={{ marginLeft: "auto" }}>
          All runs of this group
        </Link>
      )}
    </nav>
  );
}
