import { use } from "react";
import { useCommand } from "../commands/useCommand";
import { useSite } from "../expressions/useSite";
import type { Activity } from "../pipeline/graph";
import { useView } from "../pipeline/view";
import { anchorOf, toggleBreakpoints, useHalts } from "./breakpoints";
import { askForCondition } from "./ConditionForm";
import { BadgeContext } from "./Gutter";
import { askToPin } from "./PinForm";
import { setPaneOpen, useIsPaneOpen } from "./pane";
import { pinAmong, unpin } from "./pins";

/** Supplies the commands that set breakpoints and pins. */
export function MarkingCommands() {
  const { name, selected } = useView();
  const isPaneOpen = useIsPaneOpen();
  const anchors = selected.map((activity) => anchorOf(name, activity.name));
  useCommand("breakpoint", () => toggleBreakpoints(anchors), anchors.length > 0);
  useCommand("pauseOnFailure", () => {
    useHalts.setState(({ pauseOnFailure }) => ({ pauseOnFailure: !pauseOnFailure }));
    setPaneOpen(true);
  });
  useCommand("debugger", () => setPaneOpen(!isPaneOpen));
  return selected.length === 1 && <OfOne activity={selected[0] as Activity} />;
}

function OfOne({ activity }: { activity: Activity }) {
  const { pipeline, pins } = use(BadgeContext);
  const site = useSite(activity);
  const key = { pipeline, activity: activity.name };
  useCommand("breakWhen", () => askForCondition(anchorOf(pipeline, activity.name), site));
  useCommand("pin", () => askToPin(key));
  useCommand("pinFailure", () => askToPin(key, "Fail"));
  useCommand("unpin", () => unpin(key), !!pinAmong(pins, pipeline, activity.name));
  return null;
}
