import type { XYPosition } from "@xyflow/react";
import { useEffect, useEffectEvent } from "react";
import { useCatalog } from "../api/queries";
import { isForThePage, shortcutOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { type JsonObject, pretty } from "../json/json";
import { copySelection, paste, readCopied } from "../pipeline/clipboard";
import { useEditor } from "../pipeline/editor";
import { readGraph } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import { attempt } from "../ui/notify";
import { arrange } from "./autoLayout";
import { moveTo, type Positions, roomFor } from "./positions";

// ADF's JSON has no place for positions, so the arrangement of the last copy is kept here.
let lastCopy: { text: string; positions: Positions } | undefined;

/** Cut, copy, paste and duplicate. What is pasted goes to `pointed`, or else wherever there is room. */
export function useClipboard(pointed?: XYPosition) {
  const view = useView();
  const editor = useEditor();
  const catalog = useCatalog();
  const { branch, positions, selected } = view;
  const hasSelection = selected.length > 0;

  function copyText() {
    lastCopy = { text: pretty(copySelection(view)), positions };
    return lastCopy.text;
  }

  function pasteArranged(copied: JsonObject, known?: Positions) {
    const { root } = readGraph({ properties: copied }, catalog);
    const arranged = known ?? arrange(root);
    const group = new Map(root.activities.map(({ key }) => [key, arranged.get(key) ?? { x: 0, y: 0 }]));
    const placed = pointed ? moveTo(group, pointed) : roomFor(root, group, branch, positions);
    paste(view, copied, [...placed.values()]);
  }

  function pasteText(text: string) {
    const copied = readCopied(text);
    if (copied) pasteArranged(copied, pretty(copied) === lastCopy?.text ? lastCopy.positions : undefined);
    return !!copied;
  }

  const copy = () => attempt("Cannot copy", async () => systemClipboard("copy").writeText(copyText()));
  useCommand("copy", copy, hasSelection);
  useCommand("cut", async () => (await copy()) && editor.remove(selected), hasSelection);
  useCommand("duplicate", () => pasteArranged(copySelection(view), positions), hasSelection);
  useCommand("paste", () =>
    attempt("Cannot paste", async () => {
      if (!pasteText(await systemClipboard("paste").readText()))
        throw new Error("The clipboard holds no activities.");
    }),
  );

  const onClipboardEvent = useEffectEvent((event: ClipboardEvent) => {
    const { type, clipboardData } = event;
    if (!clipboardData || !isForThePage(event)) return;
    if (type === "paste") {
      if (pasteText(clipboardData.getData("text"))) event.stopPropagation();
    } else if (hasSelection && !getSelection()?.toString()) {
      event.preventDefault();
      clipboardData.setData("text/plain", copyText());
      if (type === "cut") editor.remove(selected);
    }
  });

  // On the document, so that a paste of activities never reaches the window, which would import it.
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["cut", "copy", "paste"] as const)
      document.addEventListener(type, (event) => onClipboardEvent(event), { signal: listening.signal });
    return () => listening.abort();
  }, []);
}

function systemClipboard(command: "copy" | "paste") {
  if (navigator.clipboard) return navigator.clipboard;
  throw new Error(`Without HTTPS, the browser allows this only with ${shortcutOf(command)}.`);
}
