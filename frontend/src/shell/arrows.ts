import type { KeyboardEvent } from "react";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

/** Up and Down go through the rows of a list. A row has `data-index`, and starts with its link or button. */
export function moveFocusByArrow(event: KeyboardEvent) {
  const step = STEPS[event.key];
  const row = (event.target as Element).closest<HTMLElement>("[data-index]");
  if (!step || !row) return;
  event.preventDefault();
  focusRow(event.currentTarget, Number(row.dataset.index) + step);
}

export const focusRow = (list: Element | null | undefined, index: number) =>
  list?.querySelector<HTMLElement>(`[data-index="${index}"] > :first-child`)?.focus();

/** Down leads from a pane's search field into its list. */
export function enterListByArrow(event: KeyboardEvent) {
  if (event.key !== "ArrowDown") return;
  event.preventDefault();
  focusRow(event.currentTarget.closest("[role=tabpanel]"), 0);
}
