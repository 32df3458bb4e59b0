import { Menu, Tabs } from "@mantine/core";
import { IconFileExport, IconFileImport, IconPlus, IconUpload } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import { Link } from "wouter";
import { useFactory } from "../api/queries";
import { runCommand } from "../commands/useCommand";
import { askToUpload } from "../exploring/uploading";
import { may } from "../people/me";
import { AllProblems } from "../problems/AllProblems";
import { askToCreate, CREATABLE } from "../resources/dialogs";
import { kindOf } from "../resources/kinds";
import { ResourceList } from "../resources/ResourceList";
import { SearchPane } from "../search/SearchPane";
import { IconButton } from "../ui/IconButton";
import layout from "../ui/layout.module.css";
import { PANES, type Pane, useSidebar } from "./panes";
import classes from "./shell.module.css";

const CONTENTS = { Resources: ResourceList, Search: SearchPane, Problems: AllProblems };

export function Sidebar() {
  const { name } = useFactory();
  const pane = useSidebar((state) => state.pane);
  const summons = useSidebar((state) => state.summons);
  const panel = useRef<HTMLDivElement>(null);
  const answered = useRef(summons);
  const Content = CONTENTS[pane];

  useEffect(() => {
    if (answered.current === summons) return;
    answered.current = summons;
    const control = panel.current?.querySelector<HTMLElement>("input, button");
    control?.focus();
    if (control instanceof HTMLInputElement) control.select();
  }, [summons]);

  return (
    <aside className={classes.sidebar} aria-label="Factory">
      <header>
        <Link href="/" title={name}>
          {name}
        </Link>
        {may("author") && (
          <>
            <IconButton label="Import" icon={IconFileImport} onClick={() => runCommand("import")} />
            <IconButton
              label="Export the factory"
              icon={IconFileExport}
              onClick={() => runCommand("export")}
            />
            <NewMenu />
          </>
        )}
      </header>
      <Tabs
        className={layout.column}
        value={pane}
        onChange={(chosen) => useSidebar.setState({ pane: chosen as Pane })}
      >
        <Tabs.List grow>
          {PANES.map((each) => (
            <Tabs.Tab key={each} value={each} className={classes.paneTab}>
              {each}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel ref={panel} value={pane} className={layout.column}>
          <Content />
        </Tabs.Panel>
      </Tabs>
    </aside>
  );
}

function NewMenu() {
  return (
    <Menu position="bottom-start">
      <Menu.Target>
        <IconButton label="New" icon={IconPlus} />
      </Menu.Target>
      <Menu.Dropdown>
        {CREATABLE.map((kind) => {
          const { noun, icon: Glyph } = kindOf(kind);
          return (
            <Menu.Item key={kind} leftSection={<Glyph size={15} />} onClick={() => askToCreate(kind)}>
              New {noun}
            </Menu.Item>
          );
        })}
        <Menu.Divider />
        <Menu.Item leftSection={<IconUpload size={15} />} onClick={askToUpload}>
          Upload data files
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
