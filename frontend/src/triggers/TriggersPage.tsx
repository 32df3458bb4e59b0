import { Anchor, Button, EmptyState, Pagination, Table, Text } from "@mantine/core";
import { IconBolt, IconFilterOff, IconPlus } from "@tabler/icons-react";
import { useState } from "react";
import { Link } from "wouter";
import { matches } from "../json/names";
import { ListTable } from "../monitor/ListTable";
import { MonitorHeader } from "../monitor/MonitorHeader";
import classes from "../monitor/monitor.module.css";
import { may } from "../people/me";
import { askToCreate } from "../resources/dialogs";
import { Status } from "../runs/Status";
import { formatDateTime } from "../runs/time";
import { resourceUrl, triggerRunsUrl } from "../shell/routes";
import layout from "../ui/layout.module.css";
import { Pending } from "../ui/Pending";
import { SearchInput } from "../ui/SearchInput";
import { type TriggerSummary, useTriggers } from "./queries";
import { draftNote, StartOrStop, StateBadge } from "./State";

const COLUMNS = ["Trigger", "State", "Type", "Fires", "Pipelines", "Next firing", "Last run", "Actions"];
const PAGE_SIZE = 50;
const WRAPPED = { whiteSpace: "normal", overflowWrap: "anywhere" } as const;

export function TriggersPage() {
  const { data, error } = useTriggers();
  const [search, setSearch] = useState("");
  const found = data?.filter((each) =>
    matches(search, each.name, each.label, each.runtimeState, ...each.pipelines),
  );

  function content() {
    if (!found) return <Pending error={error} />;
    if (found.length) return <Triggers key={search} triggers={found} />;
    if (search) return <EmptyState mt={80} icon={<IconFilterOff />} title="No trigger matches" />;
    const description =
      "A trigger runs published pipelines on a schedule, or when a file or an event arrives.";
    return <EmptyState mt={80} icon={<IconBolt />} title="No triggers yet" description={description} />;
  }

  return (
    <div className={layout.column}>
      <MonitorHeader title="Triggers" />
      <div className={classes.filters}>
        <SearchInput label="Search triggers" value={search} onChange={setSearch} />
        {may("author") && (
          <Button
            ml="auto"
            variant="default"
            leftSection={<IconPlus size={14} />}
            onClick={() => askToCreate("trigger")}
          >
            New trigger
          </Button>
        )}
      </div>
      {content()}
    </div>
  );
}

function Triggers({ triggers }: { triggers: TriggerSummary[] }) {
  const [wanted, setPage] = useState(1);
  const pages = Math.ceil(triggers.length / PAGE_SIZE);
  const page = Math.min(wanted, pages);
  return (
    <div className={classes.runs}>
      <ListTable label="Triggers" columns={COLUMNS}>
        {triggers.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).map((trigger) => (
          <Row key={trigger.name} trigger={trigger} />
        ))}
      </ListTable>
      <Pagination
        hideWithOnePage
        withControls={false}
        m="md"
        size="sm"
        total={pages}
        value={page}
        onChange={setPage}
      />
    </div>
  );
}

function Row({ trigger }: { trigger: TriggerSummary }) {
  const { name, trouble, lastStatus } = trigger;
  return (
    <Table.Tr data-trigger={name}>
      <Table.Td>
        <Anchor component={Link} size="sm" fw={500} href={resourceUrl({ kind: "trigger", name })}>
          {name}
        </Anchor>
      </Table.Td>
      <Table.Td>
        <StateBadge trigger={trigger} />
      </Table.Td>
      <Table.Td>{trigger.label}</Table.Td>
      <Table.Td w="35%" miw={200} style={WRAPPED}>
        {trigger.summary}
        <Text size="xs" c={trouble ? "var(--caution)" : "dimmed"}>
          {trouble || (trigger.draft !== "added" && draftNote(trigger))}
        </Text>
      </Table.Td>
      <Table.Td w="20%" miw={140} style={WRAPPED}>
        {trigger.pipelines.join(", ")}
      </Table.Td>
      <Table.Td>{formatDateTime(trigger.nextFiring)}</Table.Td>
      <Table.Td>
        {lastStatus && (
          <Anchor component={Link} size="sm" c="inherit" href={triggerRunsUrl({ trigger: name })}>
            <Status status={lastStatus} />
          </Anchor>
        )}
      </Table.Td>
      <Table.Td ta="right">
        <StartOrStop trigger={trigger} size="compact-xs" />
      </Table.Td>
    </Table.Tr>
  );
}
