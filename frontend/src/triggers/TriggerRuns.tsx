import { Anchor, Button, EmptyState, Group, Stack, Table, Text } from "@mantine/core";
import { IconBolt } from "@tabler/icons-react";
import { Link } from "wouter";
import { ListTable } from "../monitor/ListTable";
import classes from "../monitor/monitor.module.css";
import { may } from "../people/me";
import { Status, StatusIcon } from "../runs/Status";
import { formatDateTime } from "../runs/time";
import { resourceUrl, runUrl } from "../shell/routes";
import { Pending } from "../ui/Pending";
import { type RunFilter, steerRun, type TriggerRun, useTriggerRuns } from "./queries";

const COLUMNS = ["Trigger", "Status", "For", "Fired", "Pipeline runs", "Actions"];
const RANGE = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface Props {
  filter: RunFilter;
  onPage: (cursor?: string) => void;
}

export function TriggerRuns({ filter, onPage }: Props) {
  const { data, error } = useTriggerRuns(filter);
  if (!data) return <Pending error={error} />;
  if (!data.results.length) {
    const isFiltered = filter.status || filter.id;
    return (
      <EmptyState
        mt={80}
        icon={<IconBolt />}
        title={isFiltered ? "No trigger run matches" : "Nothing has fired yet"}
        description={isFiltered ? undefined : "A trigger fires once it is published and started."}
      />
    );
  }
  return (
    <div key={filter.cursor} className={classes.runs}>
      <ListTable label="Trigger runs" columns={COLUMNS}>
        {data.results.map((run) => (
          <Row key={run.triggerRunId} run={run} />
        ))}
      </ListTable>
      <Group m="md" gap="xs">
        {filter.cursor && (
          <Button variant="default" onClick={() => onPage()}>
            Newest runs
          </Button>
        )}
        {data.older && (
          <Button variant="default" onClick={() => onPage(data.older ?? undefined)}>
            Older runs
          </Button>
        )}
      </Group>
    </div>
  );
}

function occasionOf({ windowStartTime, windowEndTime, scheduledTime, eventType, subject }: TriggerRun) {
  if (windowStartTime && windowEndTime)
    return RANGE.formatRange(new Date(windowStartTime), new Date(windowEndTime));
  return formatDateTime(scheduledTime) || [subject, eventType].filter(Boolean).join(" · ");
}

function Row({ run }: { run: TriggerRun }) {
  const { triggerRunId: id, triggerName: name } = run;
  const hasFired = run.pipelineRuns.length > 0 || run.status === "Failed";
  return (
    <Table.Tr data-trigger-run={id} data-status={run.status} style={{ verticalAlign: "top" }}>
      <Table.Td>
        <Anchor component={Link} size="sm" fw={500} href={resourceUrl({ kind: "trigger", name })}>
          {name}
        </Anchor>
      </Table.Td>
      <Table.Td>
        <Status status={run.status} />
      </Table.Td>
      <Table.Td w="50%" miw={210} style={{ whiteSpace: "normal", overflowWrap: "anywhere" }}>
        {occasionOf(run)}
        {run.rerun > 0 && ` (rerun ${run.rerun})`}
        <Text size="xs" c="dimmed" lineClamp={3} title={run.message}>
          {run.message}
        </Text>
      </Table.Td>
      <Table.Td>{hasFired && formatDateTime(run.triggerRunTimestamp)}</Table.Td>
      <Table.Td>
        <Stack gap={2}>
          {run.pipelineRuns.map(({ pipelineName, runId, status }) =>
            status ? (
              <Group key={runId} gap={6} wrap="nowrap">
                <StatusIcon status={status} size={14} />
                <Anchor component={Link} size="sm" href={runUrl(runId)}>
                  {pipelineName}
                </Anchor>
              </Group>
            ) : (
              <span key={runId}>{pipelineName} (deleted)</span>
            ),
          )}
        </Stack>
      </Table.Td>
      <Table.Td ta="right">
        {(run.canRerun || run.canCancel) && may("operator") && (
          <Button
            size="compact-xs"
            variant="default"
            onClick={() => steerRun(id, run.canCancel ? "cancel" : "rerun")}
          >
            {run.canCancel ? "Cancel" : run.status === "Missed" ? "Run now" : "Rerun"}
          </Button>
        )}
      </Table.Td>
    </Table.Tr>
  );
}
