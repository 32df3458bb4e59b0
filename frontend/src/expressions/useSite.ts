import type { Activity } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import { useRun, useShownIterations } from "../runs/watching";
import type { Site } from "./site";

/** An activity of the open pipeline, in the run and the iterations that the canvas shows. */
export function useSite(activity: Activity): Site {
  const { name } = useView();
  const run = useRun();
  const iterations = useShownIterations(activity.parent);
  return {
    kind: "pipeline",
    name,
    activity: activity.name,
    run: run?.runId,
    progress: run?.status,
    iterations,
  };
}
