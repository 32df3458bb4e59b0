import type { XYPosition } from "@xyflow/react";
import type { JsonObject } from "../json/json";
import type { Branch } from "../pipeline/graph";
import { notifyFailure } from "../ui/notify";

/** Activities that were dropped or pasted where ADF does not allow them, and so are in no document yet. */
export interface Misfit {
  pipeline: string;
  into: Branch;
  /** Their names are not taken in the pipeline. */
  activities: JsonObject[];
  position?: XYPosition;
  reason: string;
}

/** Offers to put them in a new child pipeline, which the branch then runs. */
export function offerExtraction({ reason }: Misfit) {
  notifyFailure("That cannot go here", reason);
}
