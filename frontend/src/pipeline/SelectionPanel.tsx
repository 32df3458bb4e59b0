import { Button, Group, Tabs } from "@mantine/core";
import { ActivityIcon } from "../canvas/ActivityIcon";
import { useMenuCommands } from "../commands/CommandItems";
import { shortcutOf } from "../commands/keys";
import { COMMANDS } from "../commands/table";
import { runCommand } from "../commands/useCommand";
import { PanelTabs } from "./PanelTabs";
import classes from "./pipeline.module.css";
import { select } from "./place";
import { useView } from "./view";

/** What can be done to several activities at once, and which they are. */
export function SelectionPanel() {
  const { branch, selected } = useView();
  const tab = <Tabs.Tab value="selection">{selected.length} activities selected</Tabs.Tab>;
  return (
    <PanelTabs label="Selection" value="selection" tabs={tab}>
      <Group gap={6} p="sm">
        {useMenuCommands("activity").map((id) => (
          <Button key={id} variant="default" title={shortcutOf(id)} onClick={() => runCommand(id)}>
            {COMMANDS[id].label}
          </Button>
        ))}
      </Group>
      <Group gap={4} px="sm" pb="sm">
        {selected.map(({ key, declaration }) => (
          <button key={key} type="button" className={classes.member} onClick={() => select(branch, [key])}>
            <ActivityIcon type={declaration} size={20} />
            {key}
          </button>
        ))}
      </Group>
    </PanelTabs>
  );
}
