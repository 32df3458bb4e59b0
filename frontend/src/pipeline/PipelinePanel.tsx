import { EmptyState, Tabs } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { useState } from "react";
import { useSession } from "../debugging/session";
import { ActivityForm } from "../forms/ActivityForm";
import { Declarations } from "../forms/Declarations";
import { PipelineSettings } from "../forms/PipelineSettings";
import { useSoughtTab } from "../forms/useSoughtTab";
import { Output } from "../runs/Output";
import { TestsTab } from "../testing/TestsTab";
import type { Activity } from "./graph";
import { PanelTabs } from "./PanelTabs";
import { adjustPlace } from "./place";
import { SelectionPanel } from "./SelectionPanel";
import { useView } from "./view";

const TABS = ["Parameters", "Variables", "Settings", "Output", "Tests"];

/** Lasts through a rename, which keeps the path, and through a removal further up, which keeps the name. */
function useFormKey(activity?: Activity) {
  const now = { name: activity?.key, path: activity?.path.join() };
  const [last, setLast] = useState({ ...now, key: 0 });
  const [sameName, samePath] = [last.name === now.name, last.path === now.path];
  if (!sameName || !samePath) setLast({ ...now, key: sameName || samePath ? last.key : last.key + 1 });
  return last.key;
}

/** The selected activity's form, or else the pipeline's own tabs. A new run brings Output forward. */
export function PipelinePanel() {
  const { runId } = useSession();
  const { name, document, selected } = useView();
  const declared = { owner: { kind: "pipeline", name }, document };
  const [choice, setChoice] = useState({ tab: runId ? "Output" : "Parameters", runId });
  const [activityTab, setActivityTab] = useState("");
  const tab = runId && runId !== choice.runId ? "Output" : choice.tab;

  const [activity, ...others] = selected;
  const formKey = useFormKey(activity);
  const soughtTab = useSoughtTab();
  if (soughtTab && soughtTab !== tab) setChoice({ tab: soughtTab, runId });

  if (others.length) return <SelectionPanel />;
  if (activity) {
    return (
      <ActivityForm
        key={formKey}
        activity={activity}
        preferredTab={activityTab}
        onTabChange={setActivityTab}
      />
    );
  }
  return (
    <PanelTabs
      label="Pipeline"
      value={tab}
      onChange={(chosen) => {
        adjustPlace({ field: undefined });
        setChoice({ tab: chosen, runId });
      }}
      tabs={TABS.map((each) => (
        <Tabs.Tab key={each} value={each}>
          {each}
        </Tabs.Tab>
      ))}
    >
      {tab === "Parameters" && (
        <Declarations
          {...declared}
          kind="parameter"
          purpose="A parameter is given when a run starts. Read one with @pipeline().parameters.name"
        />
      )}
      {tab === "Variables" && (
        <Declarations
          {...declared}
          kind="variable"
          purpose="A variable changes during a run. Read one with @variables('name')"
        />
      )}
      {tab === "Settings" && <PipelineSettings />}
      {tab === "Tests" && <TestsTab />}
      {tab === "Output" &&
        (runId ? (
          <Output key={runId} />
        ) : (
          <EmptyState
            p="lg"
            size="sm"
            icon={<IconPlayerPlay />}
            title="No run yet"
            description="Press Debug to run this pipeline and see what each activity was given and gave back."
          />
        ))}
    </PanelTabs>
  );
}
