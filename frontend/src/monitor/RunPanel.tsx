import { SegmentedControl } from "@mantine/core";
import { useState } from "react";
import { AttemptList } from "../runs/AttemptList";
import { Output } from "../runs/Output";
import { Gantt } from "./Gantt";

const VIEWS = { Table: AttemptList, Gantt };
type View = keyof typeof VIEWS;

/** Below a run's graph: its attempts, in either view, under the same filters. */
export function RunPanel() {
  const [view, setView] = useState<View>("Table");
  const switcher = (
    <SegmentedControl
      size="xs"
      aria-label="View"
      data={Object.keys(VIEWS) as View[]}
      value={view}
      onChange={setView}
    />
  );
  return <Output tools={switcher} Attempts={VIEWS[view]} />;
}
