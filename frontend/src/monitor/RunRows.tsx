import { Anchor, Button, Group, Table, Text } from "@mantine/core";
import { IconChevronDown, IconChevronRight, IconCornerDownRight } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { queryClient } from "../api/queries";
import { ModeBadge } from "../runs/ModeBadge";
import { Status, shownStatus } from "../runs/Status";
import { Duration, formatDateTime } from "../runs/time";
import { attemptUrl, trailQuery } from "../runs/trail";
import { navigate, runUrl } from "../shell/routes";
import { attempt } from "../ui/notify";
import classes from "./monitor.module.css";
import { RerunMenu } from "./RerunMenu";
import type { ListedRun, RunGroup } from "./useRunList";

export const COLUMNS = [
  "Pipeline",
  "Status",
  "Started",
  "Duration",
  "Mode",
  "Started by",
  "Run id",
  "Message",
  "Actions",
];

/** A run, and below it on request the others of its rerun group. */
export function RunRows({ group: { run, others } }: { group: RunGroup }) {
  const [isOpen, setOpen] = useState(false);
  const Chevron = isOpen ? IconChevronDown : IconChevronRight;
  const isOvertaken = others.some((other) => other.runStart > run.runStart);
  return (
    <>
      <RunRow run={run}>
        {others.length > 0 && (
          <Button
            size="compact-xs"
            variant="default"
            aria-expanded={isOpen}
            leftSection={<Chevron size={13} />}
            onClick={() => setOpen(!isOpen)}
          >
            {others.length + 1} runs{isOvertaken && ", rerun since"}
          </Button>
        )}
      </RunRow>
      {isOpen && others.map((other) => <RunRow key={other.runId} run={other} isInner />)}
    </>
  );
}

function RunRow({ run, isInner, children }: { run: ListedRun; isInner?: boolean; children?: ReactNode }) {
  return (
    <Table.Tr data-run={run.runId} className={isInner ? classes.inner : undefined}>
      <Table.Td>
        <Group gap={8} wrap="nowrap">
          {isInner && <IconCornerDownRight size={14} />}
          <Anchor component={Link} size="sm" fw={500} maw={320} truncate href={runUrl(run.runId)}>
            {run.pipelineName}
          </Anchor>
          {children}
        </Group>
      </Table.Td>
      <Table.Td>
        <Status status={shownStatus(run)} />
      </Table.Td>
      <Table.Td>{formatDateTime(run.runStart)}</Table.Td>
      <Table.Td miw={90}>
        <Duration start={run.runStart} end={run.runEnd} milliseconds={run.durationInMs} />
      </Table.Td>
      <Table.Td>
        <ModeBadge run={run} />
      </Table.Td>
      <Table.Td>{run.rerunOf ? "Rerun" : run.startedBy}</Table.Td>
      <Table.Td ff="monospace" fz={12} title={run.runId}>
        {run.runId.slice(0, 8)}
      </Table.Td>
      <Table.Td w="45%" maw={0}>
        <Text size="xs" c="dimmed" truncate title={run.message}>
          {run.message}
        </Text>
      </Table.Td>
      <Table.Td>
        <Group gap={6} wrap="nowrap" justify="end" h={22}>
          {run.status === "Failed" && run.decidedBy && (
            <Button size="compact-xs" variant="default" c="var(--bad)" onClick={() => goToError(run)}>
              Go to the error
            </Button>
          )}
          <RerunMenu run={run} size="compact-xs" />
        </Group>
      </Table.Td>
    </Table.Tr>
  );
}

const goToError = (run: ListedRun) =>
  attempt("Cannot find the error", async () => {
    const deepest = (await queryClient.fetchQuery(trailQuery(run))).causes.at(-1);
    navigate(deepest ? attemptUrl(deepest) : runUrl(run.runId));
  });
