import { useView } from "../pipeline/view";
import { SidePane } from "../ui/SidePane";
import { BreakpointList } from "./BreakpointList";
import classes from "./debugging.module.css";
import { LoneRun } from "./LoneRun";
import { PinList } from "./PinList";
import { setPaneOpen, useIsPaneOpen } from "./pane";
import { StopDetails } from "./StopDetails";
import { useSession } from "./session";
import { useLoneRunId } from "./shownRuns";

export function DebuggerPane() {
  const { stop } = useSession();
  const loneRunId = useLoneRunId(useView().name);
  if (!useIsPaneOpen()) return null;
  return (
    <div className={classes.pane}>
      <SidePane title="Debugger" onClose={() => setPaneOpen(false)}>
        {stop ? <StopDetails stop={stop} /> : loneRunId && <LoneRun runId={loneRunId} />}
        <BreakpointList />
        <PinList />
      </SidePane>
    </div>
  );
}
