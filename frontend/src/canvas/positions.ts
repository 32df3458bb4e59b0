import type { XYPosition } from "@xyflow/react";
import { useMemo } from "react";
import { at } from "../json/json";
import type { Activity, Branch, Link } from "../pipeline/graph";
import { arrange } from "./autoLayout";
import { GAP, NODE_WIDTH, nodeHeight } from "./geometry";

/** By activity key. */
export type Positions = Map<string, XYPosition>;

const COLUMN = NODE_WIDTH + GAP.x;

export const rounded = ({ x, y }: XYPosition) => ({ x: Math.round(x), y: Math.round(y) });

/** The stored positions of a branch's activities. Any that have none are laid out below the others. */
export function usePositions(branch: Branch, stored: unknown): Positions {
  return useMemo(() => {
    const known = storedPositions(branch, stored);
    const unplaced = branch.activities.filter((activity) => !known.has(activity.key));
    if (!unplaced.length) return known;
    const placed = boxes(branch, known);
    const origin = placed.length
      ? {
          x: Math.min(...placed.map((box) => box.x)),
          y: Math.max(...placed.map((box) => box.bottom)) + GAP.y,
        }
      : undefined;
    return new Map([...known, ...arrange({ ...branch, activities: unplaced }, origin)]);
  }, [branch, stored]);
}

function storedPositions(branch: Branch, stored: unknown): Positions {
  return new Map(
    branch.activities.flatMap(({ key }) => {
      const [x, y] = [at(stored, [key, "x"]), at(stored, [key, "y"])];
      return typeof x === "number" && typeof y === "number" ? [[key, { x, y }]] : [];
    }),
  );
}

/** Room for a new activity: to the right of `after`, or of the rightmost one. */
export function freeSpot(branch: Branch, positions: Positions, after?: Activity): XYPosition {
  const taken = boxes(branch, positions);
  const anchor = positions.get(after?.key ?? "") ?? taken.toSorted((one, other) => other.x - one.x)[0];
  if (!anchor) return { x: 0, y: 0 };
  const spot = { x: anchor.x + COLUMN, y: anchor.y };
  for (const box of taken.toSorted((one, other) => one.y - other.y)) {
    const overlaps =
      Math.abs(box.x - spot.x) < NODE_WIDTH && box.bottom > spot.y && box.y < spot.y + 2 * nodeHeight();
    if (overlaps) spot.y = box.bottom + GAP.y;
  }
  return spot;
}

/** The same arrangement with its top left corner elsewhere. */
export function moveTo(group: Positions, corner: XYPosition): Positions {
  const all = [...group.values()];
  const [left, top] = [Math.min(...all.map(({ x }) => x)), Math.min(...all.map(({ y }) => y))];
  return shifted(group, corner.x - left, corner.y - top);
}

/** The arrangement of some newcomers, moved down until it covers nothing of the branch. */
export function roomFor(newcomers: Branch, group: Positions, branch: Branch, positions: Positions) {
  const taken = boxes(branch, positions);
  // For each pair in one column, the shifts at which the two would touch.
  const barred = boxes(newcomers, group).flatMap((box) =>
    taken
      .filter((other) => Math.abs(other.x - box.x) < NODE_WIDTH)
      .map((other) => ({ from: other.y - box.bottom - GAP.y, to: other.bottom + GAP.y - box.y })),
  );
  let down = 0;
  for (const { from, to } of barred.sort((one, other) => one.from - other.from)) {
    if (from < down) down = Math.max(down, to);
  }
  return shifted(group, 0, down);
}

/** Where an activity goes that is put into a link. Without room, it takes the target's place and the rest give way. */
export function roomIn({ source, target }: Link, positions: Positions, key: string, dropped?: XYPosition) {
  const [from, to] = [source, target].map((each) => positions.get(each.key)) as [XYPosition, XYPosition];
  if (dropped && Math.abs(to.x - from.x) >= 2 * COLUMN) return new Map([[key, dropped]]);
  const later = new Map([...positions].filter(([each, { x }]) => x >= to.x && each !== source.key));
  return shifted(later, COLUMN, 0).set(key, to);
}

const shifted = (group: Positions, across: number, down: number): Positions =>
  new Map([...group].map(([key, { x, y }]) => [key, { x: x + across, y: y + down }]));

export function boxes(branch: Branch, positions: Positions) {
  return branch.activities.flatMap((activity) => {
    const position = positions.get(activity.key);
    return position ? { ...position, bottom: position.y + nodeHeight(activity) } : [];
  });
}
