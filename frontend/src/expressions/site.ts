import { createContext } from "react";
import type { Path } from "../json/json";

/** Where an expression stands, which decides what it can read. */
export interface Site {
  kind: string;
  name: string;
  activity?: string;
  /** From the root of the activity, or else of the document. */
  field?: Path;
  /** The field holds a credential, so its value is never previewed. */
  secure?: boolean;
  /** The run to preview against. Without it, the pipeline's latest. */
  run?: string;
  /** The iteration of each loop, by its name, from 0. */
  iterations?: Record<string, number>;
  /** Changes whenever the run has something new to read. */
  progress?: string;
}

export const SiteContext = createContext<Site | undefined>(undefined);

/** What validation already says beside the field, and so need not be said again. */
export const ReportedContext = createContext<string[]>([]);

/** The path of the field that is being drawn. */
export const FieldContext = createContext<Path>([]);

export const isDynamicText = (text: string) => /^@(?!@)|@\{/.test(text);
