import { Group, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconArrowBackUp, IconArrowForwardUp } from "@tabler/icons-react";
import { shortcutOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { IconButton } from "../ui/IconButton";
import { redo, undo } from "./history";
import { saveNow } from "./saving";
import { isSaving, useWorkspace } from "./store";

export function SaveControls() {
  const hasUnsaved = useWorkspace((state) => state.unsaved.length > 0);
  const isBusy = useWorkspace(isSaving);
  const hasFailed = useWorkspace((state) => state.failure !== null || state.unparsed > 0);
  const canUndo = useWorkspace((state) => state.undo.length > 0) || hasUnsaved;
  const canRedo = useWorkspace((state) => state.redo.length > 0) && !hasUnsaved;

  useCommand("undo", undo);
  useCommand("redo", redo);
  useCommand("save", saveNow);
  useWindowEvent("focusout", saveNow);

  return (
    <Group gap={2} px={8} wrap="nowrap" flex="none">
      <Text
        role="status"
        aria-label="Saving"
        size="xs"
        mr={6}
        c={hasFailed ? "color-mix(in srgb, var(--bad) 85%, var(--mantine-color-text))" : "dimmed"}
      >
        {hasFailed ? "Not saved" : isBusy ? "Saving…" : "Saved"}
      </Text>
      <IconButton
        label="Undo"
        shortcut={shortcutOf("undo")}
        icon={IconArrowBackUp}
        disabled={!canUndo}
        onClick={undo}
      />
      <IconButton
        label="Redo"
        shortcut={shortcutOf("redo")}
        icon={IconArrowForwardUp}
        disabled={!canRedo}
        onClick={redo}
      />
    </Group>
  );
}
