import "@mantine/spotlight/styles.layer.css";

import { Kbd } from "@mantine/core";
import { Spotlight } from "@mantine/spotlight";
import { IconSearch } from "@tabler/icons-react";
import { sameName } from "../json/names";
import { answer, type Choice, choose, returnFocus, useQuestion } from "./choosing";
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
  const { prompt, choices, query } = useQuestion();
  useCommand("palette", chooseCommand);
  useCommand("keys", showKeys);

  const isExact = ({ label }: Choice) => Number(sameName(label, query.trim()));
  const actions = choices
    .toSorted((one, other) => isExact(other) - isExact(one))
    .map((choice, index) => ({
      id: `${index}`,
      label: choice.label,
      description: choice.description,
      group: choice.group,
      leftSection: choice.icon,
      rightSection: choice.shortcut && <Kbd size="xs">{choice.shortcut}</Kbd>,
      onClick: () => answer(choice),
    }));

  return (
    <Spotlight
      scrollable
      actions={actions}
      limit={MOST_SHOWN}
      shortcut={null}
      nothingFound="Nothing matches."
      query={query}
      onQueryChange={(typed) => useQuestion.setState({ query: typed })}
      clearQueryOnClose={false}
      closeOnActionTrigger={false}
      returnFocus={false}
      onSpotlightClose={returnFocus}
      overlayProps={{ backgroundOpacity: 0.35, blur: 0 }}
      transitionProps={{ duration: 0 }}
      attributes={{ content: { "aria-label": prompt } }}
      searchProps={{ "aria-label": prompt, placeholder: prompt, leftSection: <IconSearch size={16} /> }}
    />
  );
}
