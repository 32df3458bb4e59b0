import type { OnEdgesChange } from "@xyflow/react";
import { use, useMemo, useState } from "react";
import { useView } from "../pipeline/view";
import { edgesOf, nodesOf } from "./elements";
import { MarksContext } from "./marks";

/** React Flow's nodes and edges, drawn from the document. A selection leaves the others the same objects. */
export function useElements() {
  const { branch, positions, problems, selected } = useView();
  const marks = use(MarksContext);
  const [selectedEdges, setSelectedEdges] = useState<ReadonlySet<string>>(new Set());

  const unselected = useMemo(() => nodesOf(branch, positions, problems), [branch, positions, problems]);
  const nodes = unselected.map((node) =>
    selected.includes(node.data.activity) ? { ...node, selected: true } : node,
  );
  const edges = useMemo(() => edgesOf(branch, selectedEdges, marks), [branch, selectedEdges, marks]);

  const onEdgesChange: OnEdgesChange = (changes) =>
    setSelectedEdges((ids) => {
      const selections = changes.getByType("select");
      return selections.length ? applySelections(ids, selections) : ids;
    });

  return { nodes, edges, onEdgesChange };
}

export function applySelections(ids: Iterable<string>, selections: { id: string; selected: boolean }[]) {
  const result = new Set(ids);
  for (const { id, selected } of selections) result[selected ? "add" : "delete"](id);
  return result;
}
