import {
  type Icon,
  IconBolt,
  IconFile,
  IconPlug,
  IconSitemap,
  IconStack2,
  IconTable,
  IconTransform,
  IconWorld,
} from "@tabler/icons-react";
import type { Family, ResourceSummary } from "../api/types";

export interface Kind {
  noun: string;
  heading: string;
  icon: Icon;
  referenceType: string;
}

/** The kinds that lead the resource list, in its order. */
export const MAIN_KINDS = new Map<string, Partial<Kind>>([
  ["pipeline", { icon: IconSitemap }],
  ["dataset", { icon: IconTable }],
  ["linkedService", { icon: IconPlug }],
  [
    "dataflow",
    { icon: IconTransform, noun: "data flow", heading: "Data flows", referenceType: "DataFlowReference" },
  ],
  ["trigger", { icon: IconBolt }],
  ["environment", { icon: IconStack2 }],
  ["factory", { heading: "Factory", icon: IconWorld }],
]);

const capitalise = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

export function kindOf(kind: string): Kind {
  const noun = kind.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  const derived = {
    noun,
    heading: `${capitalise(noun)}s`,
    icon: IconFile,
    referenceType: `${capitalise(kind)}Reference`,
  };
  return { ...derived, ...MAIN_KINDS.get(kind) };
}

/** Those that a reference may name. A type that is not known here may be of any family. */
export const namesOf = (resources: ResourceSummary[], kind: string, family: Family | null | undefined) =>
  resources
    .filter((each) => each.kind === kind && (!family || !each.family || each.family === family))
    .map((each) => each.name);
