import { Badge, Text } from "@mantine/core";
import { memo, type ReactNode } from "react";
import { Link } from "wouter";
import { ActivityIcon } from "../canvas/ActivityIcon";
import { placeOf, placeUrl } from "../pipeline/place";
import { useView } from "../pipeline/view";
import classes from "./runs.module.css";
import { iterationsOf } from "./trail";
import type { Brief } from "./types";
import { ROW_HEIGHT, type useTableWindow } from "./useTableWindow";

interface Props {
  label: string;
  tableWindow: ReturnType<typeof useTableWindow>;
  /** The grid's template for all of the columns, of which the first is the activity. */
  columns: string;
  headings: ReactNode;
  cells: (attempt: Brief) => ReactNode;
}

/** A row for each attempt. Only those near the screen exist, since a loop can leave a hundred thousand. */
export function AttemptTable({ label, tableWindow, columns, headings, cells }: Props) {
  const { scroller, table, height, topOf } = tableWindow;
  return (
    <div {...scroller} className={classes.scroller}>
      <table className={classes.attempts} aria-label={label} aria-rowcount={(table?.count ?? 0) + 1}>
        <thead>
          <tr style={{ gridTemplateColumns: columns }}>
            <th>Activity</th>
            {headings}
          </tr>
        </thead>
        <tbody style={{ height }}>
          {table?.rows.map((attempt, index) => {
            const row = table.first + index;
            return (
              <tr
                key={attempt.number}
                aria-rowindex={row + 2}
                aria-current={row === table.focus?.[1] || undefined}
                style={{ top: topOf(row), height: ROW_HEIGHT, gridTemplateColumns: columns }}
              >
                <ActivityCell attempt={attempt} />
                {cells(attempt)}
              </tr>
            );
          })}
        </tbody>
      </table>
      {table?.count === 0 && (
        <Text size="xs" c="dimmed" p="md">
          No activity runs to show.
        </Text>
      )}
    </div>
  );
}

const ActivityCell = memo(({ attempt }: { attempt: Brief }) => {
  const { activityName, iterations, retryAttempt, origin } = attempt;
  const activity = useView().graph.activities.get(activityName);
  return (
    <td>
      <ActivityIcon type={activity?.declaration} size={18} />
      {activity ? (
        <Link
          href={placeUrl({ ...placeOf(activity.parent), iterations: iterationsOf(attempt) })}
          title="Show on the canvas"
        >
          {activityName}
        </Link>
      ) : (
        <span>{activityName}</span>
      )}
      {iterations.length > 0 && <small>#{iterations.map(({ index }) => index + 1).join(".")}</small>}
      {!!retryAttempt && <small>retry {retryAttempt}</small>}
      {origin && (
        <Badge size="xs" variant="default" flex="none">
          {origin}
        </Badge>
      )}
    </td>
  );
});
