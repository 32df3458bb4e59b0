import { Tabs } from "@mantine/core";
import { useState } from "react";
import { Declarations } from "../forms/Declarations";
import { isWithin } from "../forms/Part";
import { PanelTabs } from "../pipeline/PanelTabs";
import { usePlace } from "../pipeline/place";
import { ResourceFrame, ResourceJson } from "../resources/ResourceFrame";
import type { OpenFile } from "../workspace/store";

export const PURPOSE =
  "Every pipeline can read a global parameter, with @pipeline().globalParameters.name. An environment may give it another value.";

const FORM = "Global parameters";

/** The editor of the factory's own file. */
export function GlobalParameters({ file }: { file: OpenFile }) {
  const [tab, setTab] = useState(FORM);
  const { field } = usePlace();
  const soughtTab = field && (isWithin(field, "properties.globalParameters") ? FORM : "JSON");
  if (soughtTab && soughtTab !== tab) setTab(soughtTab);
  return (
    <ResourceFrame file={file} label="">
      <PanelTabs
        label={`Settings of ${file.name}`}
        value={tab}
        onChange={setTab}
        tabs={[FORM, "JSON"].map((each) => (
          <Tabs.Tab key={each} value={each}>
            {each}
          </Tabs.Tab>
        ))}
      >
        {tab === FORM ? (
          <Declarations kind="globalParameter" owner={file} document={file.draft} purpose={PURPOSE} />
        ) : (
          <ResourceJson file={file} />
        )}
      </PanelTabs>
    </ResourceFrame>
  );
}
