import { Button, EmptyState, Group, Text } from "@mantine/core";
import { IconActivity, IconFilterOff } from "@tabler/icons-react";
import { Link } from "wouter";
import layout from "../ui/layout.module.css";
import { Pending } from "../ui/Pending";
import { Filters } from "./Filters";
import { ListTable } from "./ListTable";
import { listUrl, useListFilter } from "./listFilter";
import { MonitorHeader } from "./MonitorHeader";
import classes from "./monitor.module.css";
import { COLUMNS, RunRows } from "./RunRows";
import { type RunGroup, useRunList } from "./useRunList";

export function RunsPage() {
  const filter = useListFilter();
  const { groups, older, connection, detail } = useRunList(filter);
  const clear = <LinkButton href="/runs" label="Clear the filters" />;

  function content() {
    if (connection === "refused") return <Pending error={new Error(detail)}>{clear}</Pending>;
    if (!groups) return <Pending />;
    if (groups.length) return <Runs groups={groups} older={older} cursor={filter.cursor} />;
    return Object.keys(filter).length ? (
      <EmptyState mt={80} icon={<IconFilterOff />} title="No run matches">
        {clear}
      </EmptyState>
    ) : (
      <EmptyState
        mt={80}
        icon={<IconActivity />}
        title="No runs yet"
        description="Open a pipeline and press Debug. Every run is kept here."
      />
    );
  }

  return (
    <div className={layout.column}>
      <MonitorHeader title="Runs">
        <Text role="status" size="xs" c="dimmed" ml="sm">
          {connection === "lost" && "Connection lost. Reconnecting…"}
        </Text>
      </MonitorHeader>
      <Filters filter={filter} />
      {content()}
    </div>
  );
}

function Runs({
  groups,
  older,
  cursor,
}: {
  groups: RunGroup[];
  older?: string | null;
  cursor?: string | null;
}) {
  return (
    <div key={cursor} className={`${classes.runs} ${classes.pipelineRuns}`}>
      <ListTable label="Runs" columns={COLUMNS}>
        {groups.map((group) => (
          <RunRows key={group.id} group={group} />
        ))}
      </ListTable>
      <Group m="md" gap="xs">
        {cursor && <LinkButton href={listUrl({})} label="Newest runs" />}
        {older && <LinkButton href={listUrl({ cursor: older })} label="Older runs" />}
      </Group>
    </div>
  );
}

const LinkButton = ({ href, label }: { href: string; label: string }) => (
  <Button component={Link} href={href} variant="default">
    {label}
  </Button>
);
