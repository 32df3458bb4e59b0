import { Menu, Text } from "@mantine/core";
import { Fragment } from "react";
import { shortcutOf } from "./keys";
import { COMMANDS, type Command } from "./table";
import { runCommand, useAvailableCommands } from "./useCommand";

export type MenuName = NonNullable<Command["menus"]>[number];

export const useMenuCommands = (menu: MenuName) =>
  useAvailableCommands().filter((id) => COMMANDS[id].menus?.includes(menu));

/** The items of a menu: those of its commands that are available now. */
export function CommandItems({ menu }: { menu: MenuName }) {
  const groups = Map.groupBy(useMenuCommands(menu), (id) => COMMANDS[id].group);
  return [...groups].map(([group, ids], index) => (
    <Fragment key={group}>
      {index > 0 && <Menu.Divider />}
      {ids.map((id) => (
        <Menu.Item
          key={id}
          py={4}
          aria-keyshortcuts={shortcutOf(id)}
          rightSection={
            <Text aria-hidden size="xs" c="dimmed">
              {shortcutOf(id)}
            </Text>
          }
          onClick={() => runCommand(id)}
        >
          {COMMANDS[id].label}
        </Menu.Item>
      ))}
    </Fragment>
  ));
}
