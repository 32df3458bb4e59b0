/** Gives the keyboard to the selection, where arrows move it, or else to the canvas, where Tab leads to the nodes. */
export function focusCanvas() {
  if (document.activeElement?.closest("[role=dialog]")) return;
  const target = document.querySelector<HTMLElement>(".react-flow__node.selected");
  (target ?? document.querySelector<HTMLElement>(".react-flow"))?.focus({ preventScroll: true });
}

export const focusPanel = () =>
  document.querySelector<HTMLElement>("[data-panel] [role=tab][aria-selected=true]")?.focus();
