/** How whoever shows a canvas adds to what it draws, such as the differences between two versions. */

import { type ComponentType, createContext } from "react";
import type { Activity } from "../pipeline/graph";
import type { Line } from "./elements";

export interface Mark {
  label: string;
  /** A CSS colour that text can be read in, such as `var(--good)`. */
  color: string;
  faded?: boolean;
}

export interface Marks {
  node?: (activity: Activity) => Mark | undefined;
  line?: (line: Line) => Mark | undefined;
  /** Drawn at each node's top right corner. */
  badges?: ComponentType<{ activity: Activity }>[];
}

/** Every node is drawn again when the value changes, so keep it stable. */
export const MarksContext = createContext<Marks>({});
