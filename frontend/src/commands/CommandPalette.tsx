import "@mantine/spotlight/styles.layer.css";

import { Kbd } from "@mantine/core";
import { Spotlight } from "@mantine/spotlight";
import { IconSearch } from "@tabler/icons-react";
import { useRef } from "react";
import { type Choice, choose, useQuestion } from "./choosing";
import { showKeys } from "./KeyList";
import { shortcutOf } from "./keys";
import { COMMANDS } from "./table";
import { availableCommands, runCommand, useCommand } from "./useCommand";

const MOST_SHOWN = 100;

function chooseCommand() {
  const choices = availableCommands()
    .filter((id) => id !== "palette")
    .map((id) => ({ ...COMMANDS[id], shortcut: shortcutOf(id), run: () => runCommand(id) }));
  choose("Type a command", choices);
}

export function CommandPalette() {
  const { prompt, choices } = useQuestion();
  useCommand("palette", chooseCommand);
  useCommand("keys", showKeys);

  // A choice runs once the palette is gone, since it may move the focus or ask a further question.
  const chosen = useRef<Choice>(undefined);
  function runChosen() {
    const choice = chosen.current;
    chosen.current = undefined;
    setTimeout(() => choice?.run(), 20);
  }

  const actions = choices.map((choice, index) => ({
    id: `${index}`,
    label: choice.label,
    description: choice.description,
    group: choice.group,
    leftSection: choice.icon,
    rightSection: choice.shortcut && <Kbd size="xs">{choice.shortcut}</Kbd>,
    onClick: () => {
      chosen.current = choice;
    },
  }));

  return (
    <Spotlight
      scrollable
      actions={actions}
      limit={MOST_SHOWN}
      shortcut={null}
      nothingFound="Nothing matches."
      onSpotlightClose={runChosen}
      overlayProps={{ backgroundOpacity: 0.35, blur: 0 }}
      transitionProps={{ duration: 0 }}
      attributes={{ content: { "aria-label": prompt } }}
      searchProps={{ "aria-label": prompt, placeholder: prompt, leftSection: <IconSearch size={16} /> }}
    />
  );
}
