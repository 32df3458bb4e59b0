import type { Mark, Marks } from "../canvas/marks";
import { childrenOf, withDescendants } from "../pipeline/graph";
import type { ChangeKind, PipelineComparison } from "./types";

export const MARKS: Record<ChangeKind, Mark> = {
  added: { label: "Added", color: "var(--good)" },
  removed: { label: "Removed", color: "var(--bad)", faded: true },
  changed: { label: "Changed", color: "var(--caution)" },
};

const CHANGED_INSIDE: Mark = { ...MARKS.changed, label: "Changed inside" };

export function marksOf({ activities, edges }: PipelineComparison): Marks {
  const nodes = new Map(activities.map(({ name, change }) => [name, MARKS[change]]));
  const lineKey = (...parts: string[]) => JSON.stringify(parts);
  const lines = new Map(
    edges.map((edge) => [lineKey(edge.source, edge.target, edge.condition), MARKS[edge.change]]),
  );
  const touched = new Set([...nodes.keys(), ...edges.map((edge) => edge.target)]);
  return {
    node: (activity) => {
      const inner = childrenOf(activity).flatMap(withDescendants);
      return (
        nodes.get(activity.key) ?? (inner.some(({ key }) => touched.has(key)) ? CHANGED_INSIDE : undefined)
      );
    },
    line: ({ link, condition }) => lines.get(lineKey(link.source.key, link.target.key, condition)),
  };
}
