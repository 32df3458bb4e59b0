import { createContext } from "react";
import type { Path } from "../json/json";

/** Where an expression stands, which decides what it can read. */
export interface Site {
  kind: string;
  name: string;
  activity?: string;
  /** From the root of the activity, or else of the document. */
  field?: Path;
  /** The run to preview against. Without it, the pipeline's latest. */
  run?: string;
  /** The iteration of each loop, by its name, from 0. */
  iterations?: Record<string, number>;
}

export const SiteContext = createContext<Site | undefined>(undefined);
