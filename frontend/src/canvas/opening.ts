/** What an activity leads to: its branches, or the pipeline that it runs. */

import { choose } from "../commands/choosing";
import { textAt } from "../json/json";
import type { Activity } from "../pipeline/graph";
import { openBranch } from "../pipeline/place";
import { navigate, resourceUrl } from "../shell/routes";

export function childPipelineOf({ declaration, definition }: Activity) {
  const field = declaration?.fields.find((each) => each.referenceKind === "pipeline");
  return field ? textAt(definition, [...field.path, "referenceName"]) : "";
}

export const canOpen = (activity: Activity) => activity.branches.length > 0 || !!childPipelineOf(activity);

export function open(activity: Activity) {
  const child = childPipelineOf(activity);
  const choices = activity.branches.map((branch) => ({ label: branch.label, run: () => openBranch(branch) }));
  if (child) navigate(resourceUrl({ kind: "pipeline", name: child }));
  else if (choices.length > 1) choose(`Open which branch of ${activity.key}?`, choices);
  else choices[0]?.run();
}
