import { COMMANDS, type CommandId } from "./table";

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.userAgent);
const KEY_NAMES: Record<string, string> = {
  mod: IS_MAC ? "Cmd" : "Ctrl",
  alt: IS_MAC ? "Option" : "Alt",
  shift: "Shift",
  Escape: "Esc",
  "[plus]": "+",
};

const TEXT_ENTRY =
  "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio], [readonly])";

/** A command's keys as a person reads them. A sign is shown without the Shift that it takes to type. */
export function shortcutsOf(id: CommandId): string[] {
  const shown = (COMMANDS[id].keys ?? []).map((keys) =>
    keys
      .replace(/^shift\+(?=\W)/, "")
      .split("+")
      .map((key) => KEY_NAMES[key] ?? key)
      .join("+"),
  );
  return [...new Set(shown)];
}

export const shortcutOf = (id: CommandId) => shortcutsOf(id)[0];

/** Keys rest while a dialog or menu is open and, unless told otherwise, in text fields. */
export function isForThePage({ target, defaultPrevented }: Event, whileTyping = false) {
  if (defaultPrevented) return false;
  if (!(target instanceof Element)) return true;
  return !target.closest("[role=dialog], [role=menu]") && (whileTyping || !target.closest(TEXT_ENTRY));
}

/** For a tooltip. */
export const titleOf = (id: CommandId) => COMMANDS[id].label + (shortcutOf(id) ? ` (${shortcutOf(id)})` : "");
