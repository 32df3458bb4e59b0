import { getHotkeyHandler } from "@mantine/hooks";
import { useEffectEvent, useLayoutEffect } from "react";
import { create } from "zustand";
import { isForThePage } from "./keys";
import { COMMAND_IDS, COMMANDS, type CommandId } from "./table";

const useSupplies = create<{ id: CommandId; run: () => unknown }[]>(() => []);

/** Says what a command does while the component is mounted. Of several suppliers, the latest acts. */
export function useCommand(id: CommandId, action: () => unknown, isAvailable = true) {
  const run = useEffectEvent(action);
  useLayoutEffect(() => {
    if (!isAvailable) return;
    const supply = { id, run: () => run() };
    // Adding the same listener again does nothing.
    document.addEventListener("keydown", runByKey);
    useSupplies.setState((all) => [...all, supply], true);
    return () => useSupplies.setState((all) => all.filter((each) => each !== supply), true);
  }, [id, isAvailable]);
}

const supplyOf = (id: CommandId) => useSupplies.getState().findLast((each) => each.id === id);

export const runCommand = (id: CommandId) => supplyOf(id)?.run();

/** In the table's order. */
export const availableCommands = () => COMMAND_IDS.filter(supplyOf);

export function useAvailableCommands() {
  const supplies = useSupplies();
  return COMMAND_IDS.filter((id) => supplies.some((each) => each.id === id));
}

function runByKey(event: KeyboardEvent) {
  for (const id of availableCommands()) {
    const { keys = [], whileTyping, notInForms, byClipboardEvent } = COMMANDS[id];
    if (byClipboardEvent || !isForThePage(event, whileTyping)) continue;
    if (notInForms && document.activeElement?.closest("[role=tabpanel]")) continue;
    // On a Mac, Option changes the letter that a key gives.
    const usePhysicalKeys = event.altKey;
    getHotkeyHandler(keys.map((each) => [each, () => runCommand(id), { usePhysicalKeys }]))(event);
  }
}
