import { Badge, Button } from "@mantine/core";
import { IconAdjustmentsHorizontal, IconBraces, IconChecklist, IconHistory } from "@tabler/icons-react";
import { useEffect, useMemo } from "react";
import { create } from "zustand";
import { Palette } from "../canvas/Palette";
import { shortcutOf } from "../commands/keys";
import { runCommand, useCommand } from "../commands/useCommand";
import { DebugButton } from "../debugging/DebugButton";
import { DebuggerPane } from "../debugging/DebuggerPane";
import { Debugging } from "../debugging/Debugging";
import { RunBar } from "../debugging/RunBar";
import { JsonEditor } from "../json/JsonEditor";
import { at } from "../json/json";
import { isError } from "../problems/ProblemIcon";
import { problemsOf } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { Validation } from "../problems/Validation";
import { TriggerNow } from "../publishing/TriggerNow";
import { Refactorings } from "../refactoring/Refactorings";
import { askToRename } from "../resources/dialogs";
import { ExportMenu } from "../transfer/ExportMenu";
import { IconButton } from "../ui/IconButton";
import layouts from "../ui/layout.module.css";
import { Pending } from "../ui/Pending";
import { SidePane } from "../ui/SidePane";
import type { OpenFile } from "../workspace/store";
import { useFile } from "../workspace/useFile";
import { createEditor, EditorContext } from "./editor";
import { PipelinePanel } from "./PipelinePanel";
import { Properties } from "./Properties";
import { adjustPlace } from "./place";
import { usePipelineView, ViewContext } from "./view";
import { Workbench } from "./Workbench";

type Pane = "Validation" | "Properties";

// The pane outlives the page, so that it stays open through a rename or a jump to another pipeline.
const useOpenPane = create<Pane | undefined>(() => undefined);
const setPane = (pane: Pane | undefined) => useOpenPane.setState(pane, true);

export function PipelinePage({ pipeline }: { pipeline: OpenFile }) {
  const { file: layout, error } = useFile({ kind: "layout", name: pipeline.name });
  return layout ? <PipelineEditor pipeline={pipeline} layout={layout} /> : <Pending error={error} />;
}

function PipelineEditor({ pipeline, layout }: { pipeline: OpenFile; layout: OpenFile }) {
  const { name, draft } = pipeline;
  const validation = useProblems(name);
  const problems = useMemo(
    () => problemsOf({ kind: "pipeline", name }, validation.data),
    [name, validation.data],
  );
  const view = usePipelineView(name, draft, at(layout.draft, ["positions"]), problems);
  const editor = useMemo(() => createEditor(view), [view]);
  const pane = useOpenPane();
  const showsJson = view.place.view === "json";
  const toggle = (which: Pane) => setPane(pane === which ? undefined : which);

  useCommand(
    "rename",
    () => (view.selected.length === 1 ? adjustPlace({ field: "name" }) : askToRename(pipeline)),
    view.selected.length < 2,
  );
  useCommand("validate", validate);
  useCommand("json", toggleJson);
  useCommand("properties", () => toggle("Properties"));

  const seeksProperty = /^properties\.(description|folder|annotations)\b/.test(view.place.field ?? "");
  useEffect(() => {
    if (!seeksProperty) return;
    setPane("Properties");
    adjustPlace({ view: undefined });
  }, [seeksProperty]);

  function validate() {
    toggle("Validation");
    validation.refetch();
  }

  function toggleJson() {
    adjustPlace({ view: showsJson ? undefined : "json" });
  }

  const found = validation.data ?? [];
  const actions = (
    <>
      <Button
        variant={pane === "Validation" ? "light" : "default"}
        title={shortcutOf("validate")}
        leftSection={<IconChecklist size={15} />}
        rightSection={
          found.length > 0 && (
            <Badge aria-hidden size="xs" px={5} color={found.some(isError) ? "red.9" : "#b3490a"}>
              {found.length}
            </Badge>
          )
        }
        onClick={validate}
      >
        Validate
      </Button>
      <DebugButton onInvalid={() => setPane("Validation")} />
      <TriggerNow pipeline={name} />
      <IconButton
        label="History"
        icon={IconHistory}
        shortcut={shortcutOf("history")}
        onClick={() => runCommand("history")}
      />
      <ExportMenu pipeline={name} />
      <IconButton
        label="Pipeline JSON"
        icon={IconBraces}
        pressed={showsJson}
        shortcut={shortcutOf("json")}
        onClick={toggleJson}
      />
      <IconButton
        label="Properties"
        shortcut={shortcutOf("properties")}
        icon={IconAdjustmentsHorizontal}
        pressed={pane === "Properties"}
        onClick={() => toggle("Properties")}
      />
    </>
  );
  const sidePane = pane && (
    <SidePane title={pane} onClose={() => setPane(undefined)}>
      {pane === "Properties" ? <Properties /> : <Validation pipeline={name} />}
    </SidePane>
  );
  const json = showsJson && (
    <JsonEditor
      label="Pipeline JSON text"
      documentId={`pipeline/${name}`}
      value={draft}
      problems={problems}
      onChange={(document) => editor.set([], document)}
    />
  );

  return (
    <ViewContext value={view}>
      <EditorContext value={editor}>
        <Debugging>
          <Refactorings />
          <Workbench
            actions={actions}
            left={<Palette />}
            right={
              <>
                {sidePane}
                <DebuggerPane />
              </>
            }
            panel={
              <div className={layouts.column}>
                <RunBar />
                <PipelinePanel />
              </div>
            }
            cover={json}
          />
        </Debugging>
      </EditorContext>
    </ViewContext>
  );
}
