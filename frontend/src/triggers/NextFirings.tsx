import { Stack, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import type { Json } from "../json/json";
import { formatDateTime } from "../runs/time";
import layout from "../ui/layout.module.css";
import { type TriggerSummary, usePreview } from "./queries";
import { draftNote } from "./State";

// A wall time has no zone, so it is read and written as if it were UTC.
const WALL = new Intl.DateTimeFormat(undefined, {
  timeZone: "UTC",
  weekday: "short",
  year: "numeric",
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
});

/** What the trigger, as it is being edited, would do. */
export function NextFirings({
  draft,
  trigger,
  hasErrors,
}: {
  draft: Json;
  trigger?: TriggerSummary;
  hasErrors: boolean;
}) {
  const preview = usePreview(useDebouncedValue(draft, 200)[0]);
  if (!preview) return null;
  const { summary, timeZone, firings, obstacle } = preview;
  const isUntouched = trigger && !trigger.draft;
  const past = isUntouched ? trigger.pastWindows : trigger?.draft === "added" ? preview.pastWindows : 0;
  const warning = trigger?.trouble || (hasErrors || trigger?.runtimeState === "Started" ? "" : obstacle);
  return (
    <Stack component="section" aria-label="When it fires" gap={6}>
      {summary && (
        <Text size="sm" fw={500} style={{ overflowWrap: "anywhere" }}>
          {summary}
        </Text>
      )}
      {trigger?.draft && <Text size="xs">{draftNote(trigger)}</Text>}
      {warning && (
        <Text size="xs" c="var(--caution)">
          {warning}
        </Text>
      )}
      {past > 0 && (
        <Text size="xs">
          {past === 1 ? "1 past window is" : `${past.toLocaleString()} past windows are`} still to run.
        </Text>
      )}
      {firings.length > 0 && (
        <>
          <h3 className={layout.caption}>Next firings ({timeZone})</h3>
          <Stack component="ol" aria-label="Next firings" gap={2} m={0} p={0} fz="xs">
            {firings.map(({ time, wallTime }) => (
              <li key={time} style={{ listStyle: "none" }}>
                <time dateTime={time} title={`${formatDateTime(time)} where you are`}>
                  {WALL.format(new Date(`${wallTime}Z`))}
                </time>
              </li>
            ))}
          </Stack>
        </>
      )}
    </Stack>
  );
}
