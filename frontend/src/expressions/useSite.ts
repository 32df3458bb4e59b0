import type { Activity } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import { useRun } from "../runs/watching";
import type { Site } from "./site";

/** An activity of the open pipeline, in the run and the iterations that the canvas shows. */
export function useSite(activity: Activity): Site {
  const { name, place } = useView();
  const run = useRun();
  const iterations = Object.fromEntries(place.iterations ?? []);
  return {
    kind: "pipeline",
    name,
    activity: activity.name,
    run: run?.runId,
    progress: run?.status,
    iterations,
  };
}
