import { Stack, Tabs } from "@mantine/core";
import { IconBraces, IconHistory } from "@tabler/icons-react";
import { useMemo, useState } from "react";
import { runCommand } from "../commands/useCommand";
import { ActivityForm } from "../forms/ActivityForm";
import { Declarations } from "../forms/Declarations";
import { at } from "../json/json";
import { createEditor, EditorContext } from "../pipeline/editor";
import { PanelTabs } from "../pipeline/PanelTabs";
import { Properties } from "../pipeline/Properties";
import { adjustPlace } from "../pipeline/place";
import { usePipelineView, useView, ViewContext } from "../pipeline/view";
import { Workbench } from "../pipeline/Workbench";
import { problemsOf } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { TriggerNow } from "../publishing/TriggerNow";
import { ResourceJson } from "../resources/ResourceFrame";
import { IconButton } from "../ui/IconButton";
import { Pending } from "../ui/Pending";
import type { OpenFile } from "../workspace/store";
import { useFile } from "../workspace/useFile";

/** The pipeline editor, for those who may not edit. */
export function PipelineReader({ pipeline }: { pipeline: OpenFile }) {
  const { file: layout, error } = useFile({ kind: "layout", name: pipeline.name });
  return layout ? <Reader pipeline={pipeline} layout={layout} /> : <Pending error={error} />;
}

function Reader({ pipeline, layout }: { pipeline: OpenFile; layout: OpenFile }) {
  const { name, draft } = pipeline;
  const { data } = useProblems(name);
  const problems = useMemo(() => problemsOf({ kind: "pipeline", name }, data), [name, data]);
  const view = usePipelineView(name, draft, at(layout.draft, ["positions"]), problems);
  // The forms need an editor, though they are locked. The canvas has none, so nothing on it can move.
  const editor = useMemo(() => createEditor(view), [view]);
  const showsJson = view.place.view === "json";
  const actions = (
    <>
      <TriggerNow pipeline={name} />
      <IconButton label="History" icon={IconHistory} onClick={() => runCommand("history")} />
      <IconButton
        label="Pipeline JSON"
        icon={IconBraces}
        pressed={showsJson}
        onClick={() => adjustPlace({ view: showsJson ? undefined : "json" })}
      />
    </>
  );
  const panel = (
    <EditorContext value={editor}>
      <Panel />
    </EditorContext>
  );
  return (
    <ViewContext value={view}>
      <Workbench actions={actions} panel={panel} cover={showsJson && <ResourceJson file={pipeline} />} />
    </ViewContext>
  );
}

function Panel() {
  const { name, document, selected } = useView();
  const [tab, setTab] = useState("Parameters");
  const [activityTab, setActivityTab] = useState("");
  const [activity] = selected;
  if (activity) {
    return (
      <ActivityForm
        key={activity.key}
        activity={activity}
        preferredTab={activityTab}
        onTabChange={setActivityTab}
      />
    );
  }
  const declared = { owner: { kind: "pipeline", name }, document };
  const tabs = ["Parameters", "Variables", "Properties"].map((each) => (
    <Tabs.Tab key={each} value={each}>
      {each}
    </Tabs.Tab>
  ));
  return (
    <PanelTabs label="Pipeline" value={tab} onChange={setTab} tabs={tabs}>
      {tab === "Parameters" && (
        <Declarations {...declared} kind="parameter" purpose="It has no parameters." />
      )}
      {tab === "Variables" && <Declarations {...declared} kind="variable" purpose="It has no variables." />}
      {tab === "Properties" && (
        <Stack p="sm" gap="sm" maw={520}>
          <Properties />
        </Stack>
      )}
    </PanelTabs>
  );
}
