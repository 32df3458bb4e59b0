import type { Activity } from "../pipeline/graph";
import classes from "./runs.module.css";
import { useAttempt, useLoop } from "./watching";

/** The counts on a loop's node. Nothing for other containers. */
export function LoopProgress({ container }: { container: Activity }) {
  const loop = useLoop(container);
  const total = useAttempt(container)?.items;
  if (!loop) return null;
  return (
    <div className={classes.progress} data-progress>
      {total ? `${loop.finished} of ${total}` : `${loop.finished} done`}
      {loop.failed > 0 && <span>, {loop.failed} failed</span>}
    </div>
  );
}
