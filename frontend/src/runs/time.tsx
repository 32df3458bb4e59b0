import { useForceUpdate, useInterval } from "@mantine/hooks";

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 1) return "<1 ms";
  if (milliseconds < 1000) return `${Math.floor(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(Math.floor(milliseconds / 100) / 10).toFixed(1)} s`;
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const CALENDAR = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const formatTime = (instant: string | null) => (instant ? CLOCK.format(new Date(instant)) : "");

export const formatDateTime = (instant: string | null) => (instant ? CALENDAR.format(new Date(instant)) : "");

/** How long something took, or a ticking count while it has no end. */
export function Duration({
  start,
  end,
  milliseconds,
}: {
  start: string | null;
  end: string | null;
  milliseconds: number | null;
}) {
  if (!start) return null;
  return end ? formatDuration(milliseconds ?? 0) : <Ticking since={Date.parse(start)} />;
}

const Ticking = ({ since }: { since: number }) => formatDuration(useNow(true) - since);

export function useNow(isTicking: boolean) {
  const update = useForceUpdate();
  useInterval(() => isTicking && update(), 200, { autoInvoke: true });
  return Date.now();
}
