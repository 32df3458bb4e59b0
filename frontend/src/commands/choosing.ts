import { spotlight } from "@mantine/spotlight";
import type { ReactNode } from "react";
import { create } from "zustand";

export interface Choice {
  label: string;
  description?: string;
  group?: string;
  icon?: ReactNode;
  shortcut?: string;
  run: () => unknown;
}

export const useQuestion = create(() => ({ prompt: "", choices: [] as Choice[] }));

/** Opens the palette on a list of choices, which typing narrows. */
export function choose(prompt: string, choices: Choice[]) {
  useQuestion.setState({ prompt, choices });
  spotlight.open();
}
