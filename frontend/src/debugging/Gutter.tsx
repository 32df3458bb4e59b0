import { IconPin } from "@tabler/icons-react";
import { type CSSProperties, createContext, use } from "react";
import { NODE_WIDTH } from "../canvas/geometry";
import { titleOf } from "../commands/keys";
import { type Activity, withDescendants } from "../pipeline/graph";
import { entryOf, useWatched } from "../runs/watching";
import { anchorKey, anchorOf, type Breakpoint, toggleBreakpoints, useHalts } from "./breakpoints";
import classes from "./debugging.module.css";
import { cannotRunHere } from "./PinAttempt";
import { askToPin } from "./PinForm";
import { pinAmong } from "./pins";
import type { Pin } from "./types";

/** Apart from the view, which changes with each selection and would draw every node again. */
export const BadgeContext = createContext({ pipeline: "", pins: [] as Pin[] });

function lookOf(breakpoint: Breakpoint | undefined, hasOneInside: boolean) {
  if (!breakpoint) {
    return hasOneInside ? ["inside", "There is a breakpoint inside"] : [undefined, titleOf("breakpoint")];
  }
  if (!breakpoint.isOn) return ["off", "This breakpoint is switched off"];
  return breakpoint.condition
    ? ["conditional", `Pauses when ${breakpoint.condition}`]
    : ["on", "Pauses before this activity"];
}

/** The breakpoint at a node's top left corner. The keyboard has a command for it. */
export function Gutter({ activity }: { activity: Activity }) {
  const { pipeline } = use(BadgeContext);
  const anchor = anchorOf(pipeline, activity.name);
  const breakpoint = useHalts(({ breakpoints }) => breakpoints[anchorKey(anchor)]);
  const hasAny = useHalts(({ breakpoints }) =>
    withDescendants(activity).some(({ name }) => breakpoints[anchorKey(anchorOf(pipeline, name))]?.isOn),
  );
  const [look, title] = lookOf(breakpoint, hasAny);

  return (
    <button
      type="button"
      tabIndex={-1}
      className={`nodrag nokey ${classes.gutter}`}
      style={{ "--node-width": `${NODE_WIDTH}px` } as CSSProperties}
      data-breakpoint={look}
      aria-label="Breakpoint"
      aria-pressed={!!breakpoint}
      title={title}
      onDoubleClick={(event) => event.stopPropagation()}
      onClick={(event) => {
        event.stopPropagation();
        toggleBreakpoints([anchor]);
      }}
    />
  );
}

export function PinBadge({ activity }: { activity: Activity }) {
  const { pipeline, pins } = use(BadgeContext);
  const couldNotRun = useWatched(({ nodes }) => cannotRunHere(entryOf(nodes, activity)?.errorCode));
  const cannotRun = couldNotRun || (!activity.declaration && !activity.isInactive);
  if (!cannotRun || pinAmong(pins, pipeline, activity.name)) return null;
  return (
    <button
      type="button"
      className={`nodrag nokey ${classes.offer}`}
      title="It cannot run here. Give it an output, so that the rest can."
      onClick={() => askToPin({ pipeline, activity: activity.name })}
    >
      <IconPin size={12} /> Pin an output
    </button>
  );
}
