import { IconChevronRight, IconPencil } from "@tabler/icons-react";
import { use } from "react";
import { EditorContext } from "../pipeline/editor";
import type { Activity, Branch } from "../pipeline/graph";
import { openBranch } from "../pipeline/place";
import { StatusIcon } from "../runs/Status";
import { useStatus } from "../runs/watching";
import { ActivityIcon } from "./ActivityIcon";
import { dropsInto } from "./dropTargets";
import { BRANCH_HEIGHT } from "./geometry";
import { MarksContext } from "./marks";
import classes from "./node.module.css";

const ROOM = 4;

/** One row of a container's node: what a branch holds, and the way in. It takes drops too. */
export function BranchPreview({ branch }: { branch: Branch }) {
  const editor = use(EditorContext);
  const { activities } = branch;
  const shown = activities.length > ROOM ? activities.slice(0, ROOM - 1) : activities;

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button inside does the same from the keyboard
    <div
      className={classes.branch}
      style={{ height: BRANCH_HEIGHT }}
      data-branch={branch.label}
      onDoubleClick={(event) => {
        event.stopPropagation();
        openBranch(branch);
      }}
      {...dropsInto(branch)}
    >
      <span className={classes.branchLabel} title={branch.label}>
        {branch.label}
      </span>
      {shown.map((activity) => (
        <Miniature key={activity.key} activity={activity} />
      ))}
      {shown.length < activities.length && <span>+{activities.length - shown.length}</span>}
      {!activities.length && <i>empty</i>}
      <button
        type="button"
        className={`nodrag nokey ${classes.open}`}
        aria-label={`Open ${branch.label} of ${branch.container?.key}`}
        onClick={(event) => {
          event.stopPropagation();
          openBranch(branch);
        }}
      >
        {editor ? <IconPencil size={14} /> : <IconChevronRight size={14} />}
      </button>
    </div>
  );
}

function Miniature({ activity }: { activity: Activity }) {
  const status = useStatus(activity);
  const mark = use(MarksContext).node?.(activity);
  return (
    <span
      className={classes.miniature}
      title={mark ? `${activity.key}: ${mark.label}` : activity.key}
      data-preview={activity.key}
      style={mark && { outline: `2px solid ${mark.color}` }}
    >
      <ActivityIcon type={activity.declaration} size={22} />
      {status && <StatusIcon status={status} size={12} />}
    </span>
  );
}
