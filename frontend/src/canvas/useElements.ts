import type { OnEdgesChange, OnNodesChange } from "@xyflow/react";
import { use, useMemo, useState } from "react";
import { EditorContext } from "../pipeline/editor";
import { currentPlace, select } from "../pipeline/place";
import { useView } from "../pipeline/view";
import type { ActivityNodeType } from "./ActivityNode";
import { type ConditionEdge, edgesOf, keyOfNode, nodesOf } from "./elements";
import { MarksContext } from "./marks";
import type { Positions } from "./positions";

/** React Flow's nodes and edges, drawn from the document, and its changes turned into edits of it. */
export function useElements() {
  const view = useView();
  const editor = use(EditorContext);
  const marks = use(MarksContext);
  const [dragged, setDragged] = useState<Positions>();
  const [selectedEdges, setSelectedEdges] = useState<ReadonlySet<string>>(new Set());

  const atRest = useMemo(() => nodesOf(view), [view]);
  const edges = useMemo(() => edgesOf(view, selectedEdges, marks), [view, selectedEdges, marks]);
  const nodes = atRest.map((node) => {
    const position = dragged?.get(node.data.activity.key);
    return position ? { ...node, position } : node;
  });

  const onNodesChange: OnNodesChange<ActivityNodeType> = (changes) => {
    const selections = changes
      .getByType("select")
      .map(({ id, selected }) => ({ id: keyOfNode(id), selected }));
    if (selections.length) {
      const drawn = currentPlace().selected?.filter((key) => view.positions.has(key));
      select(view.branch, [...applySelections(drawn ?? [], selections)]);
    }
    const moves = changes.getByType("position");
    if (!moves.length) return;
    const moved: Positions = new Map(
      moves.flatMap(({ id, position }) => (position ? [[keyOfNode(id), position]] : [])),
    );
    if (moves.some((move) => move.dragging)) return setDragged(moved);
    // Where a drag ends is for `useDrops` to decide.
    if (!dragged) editor?.move(moved, "arrow keys");
    setDragged(undefined);
  };

  const onEdgesChange: OnEdgesChange<ConditionEdge> = (changes) =>
    setSelectedEdges((ids) => applySelections(ids, changes.getByType("select")));

  return { nodes, edges, onNodesChange, onEdgesChange };
}

function applySelections(ids: Iterable<string>, selections: { id: string; selected: boolean }[]) {
  const result = new Set(ids);
  for (const { id, selected } of selections) result[selected ? "add" : "delete"](id);
  return result;
}
