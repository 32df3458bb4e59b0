import classes from "./debugging.module.css";
import { openPipeline } from "./opening";

interface Props {
  pipeline: string;
  activity: string;
  detail: string;
  isGone?: boolean;
}

/** An activity in a list, which leads to its node. */
export function Entry({ pipeline, activity, detail, isGone }: Props) {
  return (
    <button
      type="button"
      className={classes.entry}
      disabled={isGone}
      onClick={() => openPipeline(pipeline, { selected: [activity] })}
    >
      <b>{activity}</b> <span className={classes.faint}>in {pipeline}</span>
      {isGone ? <small>Its activity is gone</small> : detail && <code title={detail}>{detail}</code>}
    </button>
  );
}
