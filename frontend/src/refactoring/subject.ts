import type { Positions } from "../canvas/positions";
import type { Branch } from "../pipeline/graph";

export type Subject = ReturnType<typeof subjectOf>;

/** What a dialog refactors. The positions go along so that an automatic layout is kept as it is shown. */
export function subjectOf(pipeline: string, branch: Branch, activities: string[], positions: Positions) {
  return {
    branch,
    selected: { pipeline, activities, positions: Object.fromEntries(positions) },
    site: { kind: "pipeline", name: pipeline, activity: activities[0] },
  };
}
