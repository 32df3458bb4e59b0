import { Anchor, Button, NativeSelect, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { type ComponentType, type ReactNode, use, useMemo, useState } from "react";
import { Link } from "wouter";
import { useShallow } from "zustand/shallow";
import type { Run } from "../api/types";
import { CodeEditor } from "../json/CodeEditor";
import { pretty } from "../json/json";
import { EditorContext } from "../pipeline/editor";
import { withDescendants } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import { runUrl } from "../shell/routes";
import { Pending } from "../ui/Pending";
import { SearchInput } from "../ui/SearchInput";
import { AttemptList } from "./AttemptList";
import { WithDetails } from "./DetailsButton";
import classes from "./runs.module.css";
import { Status, shownStatus, statusLabel } from "./Status";
import { Duration } from "./time";
import type { AttemptFilter } from "./types";
import { Verdict } from "./Verdict";
import { useRun, useWatched } from "./watching";

type ChosenStatus = NonNullable<AttemptFilter["status"]>;

interface Props {
  /** Further controls beside the filters. */
  tools?: ReactNode;
  Attempts?: ComponentType<{ filter: AttemptFilter }>;
}

/** The watched run's state and its attempts: those of the selected activities, if any are selected. */
export function Output({ tools, Attempts = AttemptList }: Props) {
  const run = useRun();
  const isLost = useWatched(({ connection }) => connection === "lost");
  const { selected } = useView();
  const isEditing = !!use(EditorContext);
  const [text, setText] = useState("");
  const [status, setStatus] = useState<ChosenStatus | null>(null);
  const filter = useMemo((): AttemptFilter => {
    const activities = selected.flatMap(withDescendants).map((activity) => activity.name);
    return { activities, text, status, focus: selected[0]?.name ?? null };
  }, [selected, text, status]);

  if (!run) return <Pending />;
  return (
    <div className={classes.output}>
      <div className={classes.summary}>
        <b role="status" aria-label="Run status">
          <Status status={shownStatus(run)} />
        </b>
        <Text size="xs" c="dimmed" flex={1} className={classes.figures}>
          <Duration start={run.runStart} end={run.runEnd} milliseconds={run.durationInMs} />
          {isLost && " · Connection lost. Reconnecting…"}
        </Text>
        <Button size="compact-xs" variant="subtle" onClick={() => showValues(run)}>
          Parameters and variables
        </Button>
        {isEditing && (
          <Anchor component={Link} size="xs" fw={600} href={runUrl(run.runId)}>
            Open run
          </Anchor>
        )}
        {tools}
        <StatusFilter chosen={status} onChange={setStatus} />
        <SearchInput w={140} label="Filter by name" value={text} onChange={setText} />
      </div>
      <WithDetails>
        <Verdict run={run} />
        <Attempts filter={filter} />
      </WithDetails>
    </div>
  );
}

function StatusFilter(props: { chosen: ChosenStatus | null; onChange: (to: ChosenStatus | null) => void }) {
  const counts = useWatched(useShallow(({ table }) => table?.statuses ?? {}));
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const statuses = [...new Set([...Object.keys(counts), props.chosen ?? []].flat())].sort() as ChosenStatus[];
  const option = (value: string, label: string, count = 0) => ({
    value,
    label: `${label} (${count.toLocaleString("en")})`,
  });
  return (
    <NativeSelect
      size="xs"
      w={170}
      aria-label="Filter by status"
      data={[
        option("", "Any status", total),
        ...statuses.map((status) => option(status, statusLabel(status), counts[status])),
      ]}
      value={props.chosen ?? ""}
      onChange={(event) => props.onChange((event.currentTarget.value as ChosenStatus) || null)}
    />
  );
}

function showValues({ parameters, variables }: Run) {
  const title = "Parameters and variables";
  modals.open({
    title,
    size: "lg",
    children: <CodeEditor isJson label={title} text={pretty({ parameters, variables })} />,
  });
}
