import type { Activity } from "../pipeline/graph";
import classes from "./runs.module.css";
import { useSkipReason } from "./watching";

/** Hangs below the node of a skipped activity. */
export function SkipReason({ activity }: { activity: Activity }) {
  const reason = useSkipReason(activity);
  if (!reason) return null;
  return (
    <div className={classes.skipReason} title={reason}>
      {reason}
    </div>
  );
}
