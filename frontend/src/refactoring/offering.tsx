import type { XYPosition } from "@xyflow/react";
import type { Positions } from "../canvas/positions";
import { type JsonObject, textAt } from "../json/json";
import type { Branch } from "../pipeline/graph";
import { openDialog } from "./dialog";
import { ExtractForm } from "./ExtractForm";
import { subjectOf } from "./subject";

/** Activities that were dropped or pasted where ADF does not allow them, and so have not been put there. */
interface Misfit {
  pipeline: string;
  into: Branch;
  activities: JsonObject[];
  /** They are elsewhere in the pipeline, and leave that place. Otherwise their names are not taken in it. */
  areMoved?: boolean;
  /** The parameters and variables that they need and the pipeline lacks, by section. */
  declared?: Record<string, unknown>;
  position?: XYPosition;
  /** Of the nodes on the canvas. */
  positions: Positions;
  reason: string;
}

/** Offers to put them in a new child pipeline, which the branch then runs. */
export function offerExtraction({
  pipeline,
  into,
  activities,
  areMoved,
  declared,
  position,
  positions,
  reason,
}: Misfit) {
  const names = activities.map((activity) => textAt(activity, ["name"]));
  const placed = new Map(positions);
  if (position && names[0]) placed.set(names[0], position);
  const subject = subjectOf(pipeline, into, names, placed);
  const misfit = { properties: areMoved ? undefined : { ...(declared as JsonObject), activities }, reason };
  openDialog("Put it in a new pipeline?", <ExtractForm subject={subject} misfit={misfit} />);
}
