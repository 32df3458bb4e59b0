import { spotlight } from "@mantine/spotlight";
import type { ReactNode } from "react";
import { flushSync } from "react-dom";
import { create } from "zustand";

export interface Choice {
  label: string;
  description?: string;
  group?: string;
  icon?: ReactNode;
  shortcut?: string;
  run: () => unknown;
}

export const useQuestion = create(() => ({
  prompt: "",
  choices: [] as Choice[],
  query: "",
  opener: null as HTMLElement | null,
}));

/** Opens the palette on a list of choices, which typing narrows. */
export function choose(prompt: string, choices: Choice[]) {
  useQuestion.setState({ prompt, choices, query: "", opener: document.activeElement as HTMLElement | null });
  spotlight.open();
}

/** Mantine would give the focus back a moment later, and so take it from wherever a choice has put it. */
export function returnFocus() {
  const { opener } = useQuestion.getState();
  useQuestion.setState({ opener: null });
  opener?.focus({ preventScroll: true });
}

export function answer(choice: Choice) {
  flushSync(spotlight.close);
  returnFocus();
  choice.run();
}
