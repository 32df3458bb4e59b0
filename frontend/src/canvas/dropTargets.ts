/** What a drag is over: a line to go into, or a branch to move to. */

import type { XYPosition } from "@xyflow/react";
import { allBranches, type Branch, type Link } from "../pipeline/graph";
import type { PipelineView } from "../pipeline/view";
import type { ConditionEdge } from "./elements";

export interface DropTarget {
  element: Element;
  link?: Link;
  branch?: Branch;
}

/** The attribute that makes an element stand for a branch. */
export const dropsInto = (branch: Branch) => ({ "data-drops-into": branch.path.join() });

/** Those at a point of the screen, topmost first. Going by elements finds the breadcrumb as well. */
export function targetsAt({ x, y }: XYPosition, { graph }: PipelineView, edges: ConditionEdge[]) {
  return document.elementsFromPoint(x, y).flatMap((hit): DropTarget[] => {
    const element = hit.closest<HTMLElement>("[data-drops-into], .react-flow__edge");
    if (!element) return [];
    const { id, dropsInto } = element.dataset;
    if (dropsInto)
      return [{ element, branch: allBranches(graph).find(({ path }) => path.join() === dropsInto) }];
    return [{ element, link: edges.find((edge) => edge.id === id)?.data.link }];
  });
}

/** Not through React, which would draw the canvas again in mid-drag. */
export function highlight(target?: DropTarget) {
  document.querySelector("[data-drop-target]")?.removeAttribute("data-drop-target");
  target?.element.setAttribute("data-drop-target", "");
}
