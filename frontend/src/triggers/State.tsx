import { Badge, Button, type ButtonProps } from "@mantine/core";
import { IconPlayerPlay, IconPlayerStop } from "@tabler/icons-react";
import { useState } from "react";
import { may } from "../people/me";
import { switchTrigger, type TriggerSummary } from "./queries";

const DRAFT_NOTES = {
  added: "Not published yet. Publish the factory, and then start it.",
  changed: "Has changes that count only once they are published.",
  removed: "Deleted from the folder, but there until the next publication.",
};

export const draftNote = ({ draft }: TriggerSummary) => (draft ? DRAFT_NOTES[draft] : "");

export function StateBadge({ trigger }: { trigger: TriggerSummary }) {
  const isStarted = trigger.runtimeState === "Started";
  return (
    <Badge
      variant="dot"
      tt="none"
      flex="none"
      w="max-content"
      miw="max-content"
      color={isStarted ? "var(--good)" : "var(--neutral)"}
    >
      {trigger.draft === "added" ? "Not published" : trigger.runtimeState}
    </Badge>
  );
}

export function StartOrStop({ trigger, size }: { trigger: TriggerSummary; size?: ButtonProps["size"] }) {
  const [isBusy, setBusy] = useState(false);
  const isStarted = trigger.runtimeState === "Started";
  const [label, Glyph] = isStarted ? ["Stop", IconPlayerStop] : ["Start", IconPlayerPlay];

  async function press() {
    setBusy(true);
    await switchTrigger(trigger.name, isStarted ? "stop" : "start");
    setBusy(false);
  }

  if (!may("operator")) return null;
  return (
    <Button
      size={size}
      variant={isStarted || size ? "default" : "filled"}
      aria-label={`${label} ${trigger.name}`}
      leftSection={<Glyph size={14} />}
      disabled={trigger.draft === "added"}
      loading={isBusy}
      onClick={press}
    >
      {label}
    </Button>
  );
}
