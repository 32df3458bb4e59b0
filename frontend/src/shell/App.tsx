import { Splitter } from "@mantine/core";
import { CommandPalette } from "../commands/CommandPalette";
import { PausedRuns } from "../debugging/PausedRuns";
import { EnvironmentSwitcher } from "../environments/EnvironmentSwitcher";
import { GlobalParametersPage } from "../globals/GlobalParametersPage";
import { ManagePage } from "../manage/ManagePage";
import { RunPage } from "../monitor/RunPage";
import { RunsPage } from "../monitor/RunsPage";
import { may } from "../people/me";
import { ReadOnlyNote } from "../people/ReadOnlyNote";
import { PublishButton } from "../publishing/PublishButton";
import { ResourcePage } from "../resources/ResourcePage";
import { DeletedPage } from "../revisions/DeletedPage";
import { HistoryPage } from "../revisions/HistoryPage";
import { ImportAnywhere } from "../transfer/ImportAnywhere";
import { TriggerRunsPage } from "../triggers/TriggerRunsPage";
import { TriggersPage } from "../triggers/TriggersPage";
import layout from "../ui/layout.module.css";
import { SaveControls } from "../workspace/SaveControls";
import { keyOf } from "../workspace/store";
import { UnsavedGuard } from "../workspace/UnsavedGuard";
import { useLiveFolder } from "../workspace/useLiveFolder";
import { Boundary } from "./Boundary";
import { OpenTabs } from "./OpenTabs";
import { Rail } from "./Rail";
import { areaOf, type Route, resourceAt, useRoute } from "./routes";
import { Sidebar } from "./Sidebar";
import { StartPage } from "./StartPage";
import classes from "./shell.module.css";
import { useFactoryCommands } from "./useFactoryCommands";

export function App() {
  const route = useRoute();
  useFactoryCommands(route);
  useLiveFolder();
  const area = areaOf(route);
  return (
    <div className={layout.column}>
      <UnsavedGuard />
      {may("author") && <PausedRuns />}
      <div className={layout.row}>
        <Rail area={area} />
        <Boundary>
          {area === "author" && <Authoring route={route} />}
          {area === "monitor" && <Page route={route} />}
          {route.page === "manage" && <ManagePage topic={route.topic} />}
        </Boundary>
      </div>
      {may("author") && <ImportAnywhere />}
      <CommandPalette />
    </div>
  );
}

function Authoring({ route }: { route: Route }) {
  return (
    <Splitter flex={1} miw={0} h="100%" lineSize={1} withHandle={false} handleColor="var(--border)">
      <Splitter.Pane defaultSize="248px" min="180px" max="640px">
        <Sidebar />
      </Splitter.Pane>
      <Splitter.Pane defaultSize={100} className={layout.column}>
        <div className={classes.tabBar}>
          <OpenTabs current={resourceAt(route)} />
          {may("author") ? (
            <>
              <EnvironmentSwitcher />
              <SaveControls />
              <PublishButton />
            </>
          ) : (
            <ReadOnlyNote />
          )}
        </div>
        <Page route={route} />
      </Splitter.Pane>
    </Splitter>
  );
}

function Page({ route }: { route: Route }) {
  const key = route.page === "resource" ? keyOf(route.resource) : JSON.stringify(route);
  return (
    <main className={layout.column}>
      <Boundary key={key}>
        {route.page === "resource" && <ResourcePage resource={route.resource} />}
        {route.page === "history" && <HistoryPage resource={route.resource} />}
        {route.page === "deleted" && <DeletedPage />}
        {route.page === "globalParameters" && <GlobalParametersPage />}
        {route.page === "run" && <RunPage runId={route.runId} />}
        {route.page === "runs" && <RunsPage />}
        {route.page === "triggers" && <TriggersPage />}
        {route.page === "triggerRuns" && <TriggerRunsPage />}
        {route.page === "start" && <StartPage />}
      </Boundary>
    </main>
  );
}
