import { Checkbox, NativeSelect, Select, TextInput } from "@mantine/core";
import { useState } from "react";
import { useFactory } from "../api/queries";
import { statusLabel } from "../runs/Status";
import { SearchInput } from "../ui/SearchInput";
import { adjustFilter, type ListFilter } from "./listFilter";
import classes from "./monitor.module.css";

const STATUSES = ["Queued", "InProgress", "Paused", "Succeeded", "Failed", "Cancelled"] as const;
const RANGE = "range";
const PERIODS = [
  { value: "", label: "Any time" },
  { value: "1", label: "Last hour" },
  { value: "24", label: "Last 24 hours" },
  { value: "168", label: "Last 7 days" },
  { value: "720", label: "Last 30 days" },
  { value: RANGE, label: "Between…" },
];

export function Filters({ filter }: { filter: ListFilter }) {
  const pipelines = useFactory().resources.flatMap(({ kind, name }) => (kind === "pipeline" ? name : []));
  return (
    <search className={classes.filters}>
      <SearchInput
        w={250}
        label="Name, message or run id"
        value={filter.text ?? ""}
        onChange={(text) => adjustFilter({ text })}
      />
      <Select
        searchable
        clearable
        w={220}
        aria-label="Pipeline"
        placeholder="All pipelines"
        data={[...new Set(pipelines.concat(filter.pipeline ?? []))]}
        value={filter.pipeline ?? null}
        onChange={(pipeline) => adjustFilter({ pipeline })}
      />
      <NativeSelect
        aria-label="Status"
        data={[
          { value: "", label: "Any status" },
          ...STATUSES.map((value) => ({ value, label: statusLabel(value) })),
        ]}
        value={filter.status ?? ""}
        onChange={(event) => adjustFilter({ status: event.currentTarget.value })}
      />
      <Period filter={filter} />
      <Checkbox
        label="Top-level only"
        checked={filter.topLevel === "true"}
        onChange={(event) => adjustFilter({ topLevel: event.currentTarget.checked ? "true" : null })}
      />
    </search>
  );
}

function Period({ filter }: { filter: ListFilter }) {
  const [isRangeChosen, setRangeChosen] = useState(false);
  const chosen = isRangeChosen || filter.since || filter.until ? RANGE : (filter.hours ?? "");
  const isListed = PERIODS.some(({ value }) => value === chosen);

  function choose(period: string) {
    setRangeChosen(period === RANGE);
    adjustFilter({ hours: period === RANGE ? null : period, since: null, until: null });
  }

  return (
    <>
      <NativeSelect
        aria-label="Started"
        data={isListed ? PERIODS : [...PERIODS, { value: chosen, label: `Last ${chosen} hours` }]}
        value={chosen}
        onChange={(event) => choose(event.currentTarget.value)}
      />
      {chosen === RANGE && (
        <>
          <Instant label="From" value={filter.since} onChange={(since) => adjustFilter({ since })} />
          and
          <Instant label="Until" value={filter.until} onChange={(until) => adjustFilter({ until })} />
        </>
      )}
    </>
  );
}

/** Typed in local time and kept in UTC, so that a link means the same everywhere. */
function Instant(props: { label: string; value?: string | null; onChange: (utc: string | null) => void }) {
  const instant = new Date(props.value ?? Number.NaN);
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000);
  return (
    <TextInput
      type="datetime-local"
      max="9999-01-01T00:00"
      aria-label={props.label}
      defaultValue={local.toJSON()?.slice(0, 16)}
      onChange={(event) => props.onChange(new Date(event.currentTarget.value).toJSON())}
    />
  );
}
