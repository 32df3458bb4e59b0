import { Checkbox } from "@mantine/core";
import { useState } from "react";
import type { Run } from "../api/types";
import { AttemptTable } from "../runs/AttemptTable";
import { DetailsButton } from "../runs/DetailsButton";
import { StatusIcon, statusColor } from "../runs/Status";
import { formatDuration, useNow } from "../runs/time";
import type { AttemptFilter, Brief } from "../runs/types";
import { useTableWindow } from "../runs/useTableWindow";
import { isActive, useRun } from "../runs/watching";
import { ticksOf } from "./axis";
import classes from "./monitor.module.css";

/** Each attempt as a bar, on an axis that starts with the run. */
export function Gantt({ filter }: { filter: AttemptFilter }) {
  const run = useRun() as Run;
  const tableWindow = useTableWindow(filter);
  const [isZoomed, setZoomed] = useState(false);
  const now = useNow(isActive(run)) - Date.parse(run.runStart);
  const endOf = ({ offsetInMs, durationInMs }: Brief) =>
    durationInMs === null ? Math.max(now, offsetInMs) : offsetInMs + durationInMs;

  const rows = tableWindow.rowsInSight;
  const from = isZoomed ? (rows[0]?.offsetInMs ?? 0) : 0;
  const to = Math.max(from + 0.01, isZoomed ? 0 : (run.durationInMs ?? now), ...rows.map(endOf));
  const percent = (milliseconds: number) => `${(milliseconds / (to - from)) * 100}%`;

  const headings = (
    <>
      <th>
        <Checkbox
          size="xs"
          label="Zoom to these rows"
          checked={isZoomed}
          onChange={(event) => setZoomed(event.currentTarget.checked)}
        />
      </th>
      <th className={classes.axis} aria-label="Time since the run started">
        {ticksOf(from, to).map(({ at, label }) => (
          <span key={at} style={{ left: percent(at - from) }}>
            {label}
          </span>
        ))}
      </th>
    </>
  );

  function cells(attempt: Brief) {
    const { offsetInMs, status } = attempt;
    const duration = endOf(attempt) - offsetInMs;
    return (
      <>
        <td>
          <StatusIcon status={status} size={15} />
          <span className={classes.duration}>{status !== "Skipped" && formatDuration(duration)}</span>
          <DetailsButton attempt={attempt} />
        </td>
        <td className={classes.lane}>
          <div
            role="img"
            aria-label={`Started after ${formatDuration(offsetInMs)}`}
            style={{
              left: `min(${percent(offsetInMs - from)}, 100% - 3px)`,
              width: percent(duration),
              background: statusColor(status),
            }}
          />
        </td>
      </>
    );
  }

  return (
    <AttemptTable
      label="Gantt chart"
      tableWindow={tableWindow}
      columns="minmax(150px, 1fr) 150px minmax(240px, 4fr)"
      headings={headings}
      cells={cells}
    />
  );
}
