import {
  type Icon,
  IconBan,
  IconCircleCheckFilled,
  IconCircleChevronsRight,
  IconCircleDashed,
  IconCircleXFilled,
  IconClockX,
  IconHourglass,
  IconLoader2,
  IconPlayerPauseFilled,
} from "@tabler/icons-react";
import type { ActivityRun, Run } from "../api/types";
import type { TriggerRun } from "../triggers/queries";
import classes from "./runs.module.css";

type AnyStatus = Run["status"] | ActivityRun["status"] | TriggerRun["status"] | "Paused";

const LOOKS: Record<AnyStatus, [label: string, icon: Icon, color: string]> = {
  Queued: ["Queued", IconHourglass, "var(--neutral)"],
  InProgress: ["In progress", IconLoader2, "var(--info)"],
  Paused: ["Paused", IconPlayerPauseFilled, "var(--caution)"],
  Succeeded: ["Succeeded", IconCircleCheckFilled, "var(--good)"],
  Failed: ["Failed", IconCircleXFilled, "var(--bad)"],
  TimedOut: ["Timed out", IconClockX, "var(--bad)"],
  Skipped: ["Skipped", IconCircleChevronsRight, "var(--neutral)"],
  Inactive: ["Inactive", IconCircleDashed, "var(--neutral)"],
  Canceling: ["Cancelling", IconLoader2, "var(--caution)"],
  Cancelled: ["Cancelled", IconBan, "var(--caution)"],
  Waiting: ["Waiting", IconHourglass, "var(--neutral)"],
  WaitingOnDependency: ["Waiting on dependency", IconHourglass, "var(--neutral)"],
  Running: ["Running", IconLoader2, "var(--info)"],
  Missed: ["Missed", IconClockX, "var(--caution)"],
};

export const statusColor = (status: AnyStatus) => LOOKS[status][2];

export const statusLabel = (status: AnyStatus) => LOOKS[status][0];

export const shownStatus = ({ status, paused }: Pick<Run, "status" | "paused">) =>
  paused && status === "InProgress" ? "Paused" : status;

export function StatusIcon({ status, size }: { status: AnyStatus; size: number }) {
  const [label, Glyph, color] = LOOKS[status];
  const className = Glyph === IconLoader2 ? classes.spinning : undefined;
  return <Glyph role="img" aria-label={label} size={size} stroke={2.4} color={color} className={className} />;
}

export function Status({ status }: { status: AnyStatus }) {
  return (
    <span className={classes.status}>
      <span aria-hidden className={classes.status}>
        <StatusIcon status={status} size={15} />
      </span>
      {LOOKS[status][0]}
    </span>
  );
}
