import { Button, Select } from "@mantine/core";
import { useFactory } from "../api/queries";
import { optionsWith } from "../forms/simpleWidgets";
import { MonitorHeader } from "../monitor/MonitorHeader";
import classes from "../monitor/monitor.module.css";
import { namesOf } from "../resources/kinds";
import { statusLabel } from "../runs/Status";
import { navigate, triggerRunsUrl, useQueryString } from "../shell/routes";
import layout from "../ui/layout.module.css";
import type { RunFilter, TriggerRun } from "./queries";
import { TriggerRuns } from "./TriggerRuns";

const STATUSES: TriggerRun["status"][] = [
  "Succeeded",
  "Failed",
  "Missed",
  "Running",
  "Waiting",
  "WaitingOnDependency",
  "Cancelled",
];

export function TriggerRunsPage() {
  const filter: RunFilter = Object.fromEntries(new URLSearchParams(useQueryString()));
  const adjust = (change: RunFilter) =>
    navigate(triggerRunsUrl({ ...filter, id: "", cursor: "", ...change }));
  const triggers = namesOf(useFactory().resources, "trigger", null);
  return (
    <div className={layout.column}>
      <MonitorHeader title="Trigger runs" />
      <div className={classes.filters}>
        <Select
          searchable
          clearable
          aria-label="Filter by trigger"
          placeholder="All triggers"
          data={optionsWith(triggers, [filter.trigger ?? ""])}
          value={filter.trigger ?? null}
          onChange={(trigger) => adjust({ trigger: trigger ?? "" })}
        />
        <Select
          clearable
          aria-label="Filter by status"
          placeholder="Any status"
          data={STATUSES.map((value) => ({ value, label: statusLabel(value) }))}
          value={filter.status ?? null}
          onChange={(status) => adjust({ status: status ?? "" })}
        />
        {filter.id && (
          <Button variant="default" onClick={() => adjust({})}>
            Show the other runs too
          </Button>
        )}
      </div>
      <TriggerRuns filter={filter} onPage={(cursor) => adjust({ cursor })} />
    </div>
  );
}
