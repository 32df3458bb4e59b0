import { type ReactNode, useMemo } from "react";
import { type Marks, MarksContext } from "../canvas/marks";
import { useView } from "../pipeline/view";
import { RunContext } from "../runs/watching";
import { useCoverageMarks } from "../testing/coverage";
import { BadgeContext, Gutter, PinBadge } from "./Gutter";
import { MarkingCommands } from "./MarkingCommands";
import { PinnedResult } from "./PinnedResult";
import { pinAmong, pinLabel, usePins } from "./pins";
import { SessionContext, useSessionOf } from "./session";

const BADGES = [Gutter, PinBadge, PinnedResult];

/** Gives the editor its run, and its canvas the marks of the debugger and the tests. */
export function Debugging({ children }: { children: ReactNode }) {
  const { name } = useView();
  const session = useSessionOf(name);
  const pins = usePins();
  const coverage = useCoverageMarks(name);
  const { stop, runId } = session;

  const marks = useMemo((): Marks => {
    const node: Marks["node"] = (activity) => {
      const depth = stop?.stack.findIndex(
        (each) => each.runId === runId && each.activityName === activity.name,
      );
      if (depth !== undefined && depth >= 0) {
        return { label: depth ? "Paused inside" : "Paused", color: "var(--caution)" };
      }
      if (coverage) return coverage.node(activity);
      const pin = pinAmong(pins, name, activity.name);
      return pin && { label: pinLabel(pin), color: "var(--pinned)" };
    };
    return { node, line: coverage?.line, badges: BADGES };
  }, [name, stop, runId, pins, coverage]);
  const forBadges = useMemo(() => ({ pipeline: name, pins }), [name, pins]);

  return (
    <SessionContext value={session}>
      <RunContext value={session.feed}>
        <BadgeContext value={forBadges}>
          <MarkingCommands />
          <MarksContext value={marks}>{children}</MarksContext>
        </BadgeContext>
      </RunContext>
    </SessionContext>
  );
}
