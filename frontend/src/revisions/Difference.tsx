import { SegmentedControl } from "@mantine/core";
import { lazy, type ReactNode, Suspense, useMemo, useState } from "react";
import type { Problem } from "../api/types";
import { MarksContext } from "../canvas/marks";
import type { Json } from "../json/json";
import { usePipelineView, ViewContext } from "../pipeline/view";
import { Workbench } from "../pipeline/Workbench";
import layout from "../ui/layout.module.css";
import { ChangeList } from "./ChangeList";
import { marksOf } from "./marks";
import classes from "./revisions.module.css";
import type { Comparison, PipelineComparison } from "./types";

const TextDifference = lazy(() => import("./TextDifference"));
const NO_PROBLEMS: Problem[] = [];

interface Props {
  name: string;
  comparison: Comparison;
  actions: ReactNode;
}

export function Difference(props: Props) {
  const { name, comparison, actions } = props;
  if (comparison.pipeline) return <OnCanvas {...props} pipeline={comparison.pipeline} />;
  return (
    <div className={layout.column}>
      <div className={layout.toolbar}>
        <h1 className={classes.name}>{name}</h1>
        {actions}
      </div>
      <AsText {...comparison} />
    </div>
  );
}

function OnCanvas({ name, comparison, pipeline, actions }: Props & { pipeline: PipelineComparison }) {
  const [shown, show] = useState("Canvas");
  const view = usePipelineView(name, pipeline.document as Json, pipeline.positions, NO_PROBLEMS);
  const marks = useMemo(() => marksOf(pipeline), [pipeline]);
  return (
    <ViewContext value={view}>
      <MarksContext value={marks}>
        <Workbench
          actions={
            <>
              <SegmentedControl
                size="xs"
                aria-label="Show as"
                value={shown}
                onChange={show}
                data={["Canvas", "JSON"]}
              />
              {actions}
            </>
          }
          panel={<ChangeList pipeline={pipeline} comparison={comparison} />}
          cover={shown === "JSON" && <AsText {...comparison} />}
        />
      </MarksContext>
    </ViewContext>
  );
}

function AsText({ before, after }: Comparison) {
  return (
    <>
      <div className={classes.sides}>
        <span>{before ? "Before" : "Before: no earlier version"}</span>
        <span>{after ? `After${before === after ? ": no difference" : ""}` : "After: deleted"}</span>
      </div>
      <Suspense>
        <TextDifference before={before} after={after} />
      </Suspense>
    </>
  );
}
