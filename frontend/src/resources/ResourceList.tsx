import { Menu, Text } from "@mantine/core";
import {
  IconAlertTriangleFilled,
  IconFileExport,
  IconFileImport,
  IconPlus,
  IconUpload,
} from "@tabler/icons-react";
import { useRef, useState } from "react";
import { Link } from "wouter";
import { useFactory } from "../api/queries";
import { askToUpload } from "../exploring/uploading";
import { matches, sameName } from "../json/names";
import { navigate, resourceUrl } from "../shell/routes";
import { download } from "../transfer/ExportMenu";
import { askToImport } from "../transfer/importing";
import { IconButton } from "../ui/IconButton";
import { SearchInput } from "../ui/SearchInput";
import { askToCreate } from "./dialogs";
import { kindOf, MAIN_KINDS } from "./kinds";
import { ResourceGroup } from "./ResourceGroup";
import classes from "./resources.module.css";

const CREATABLE = ["pipeline", "dataset", "linkedService"];

export function ResourceList() {
  const { name, resources, broken } = useFactory();
  const [search, setSearch] = useState("");
  const input = useRef<HTMLInputElement>(null);

  const found = resources.filter((resource) => matches(search, resource.name, resource.folder));
  const byKind = Map.groupBy(found, (resource) => resource.kind);
  const kinds = [...new Set([...MAIN_KINDS.keys(), ...byKind.keys()])].filter((kind) => byKind.has(kind));

  function openFirst() {
    const first = kinds.flatMap((kind) => byKind.get(kind) ?? [])[0];
    if (!search || !first) return;
    navigate(resourceUrl(found.find((resource) => sameName(resource.name, search)) ?? first));
    setSearch("");
    input.current?.blur();
  }

  return (
    <nav className={classes.list} aria-label="Resources">
      <header>
        <Link href="/" title={name}>
          {name}
        </Link>
        <IconButton label="Import" icon={IconFileImport} onClick={askToImport} />
        <IconButton label="Export the factory" icon={IconFileExport} onClick={() => download({})} />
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
      </header>
      <SearchInput
        ref={input}
        m={8}
        label="Search resources"
        value={search}
        onChange={setSearch}
        onKeyDown={({ key }) => key === "Enter" && openFirst()}
      />
      <div className={classes.groups}>
        {kinds.map((kind) => (
          <ResourceGroup
            key={kind}
            title={kindOf(kind).heading}
            resources={byKind.get(kind) ?? []}
            expanded={!!search}
          />
        ))}
        {!found.length && (
          <Text size="xs" c="dimmed" p={6}>
            {search ? "Nothing has that name." : "Nothing here yet. Press + to make a pipeline."}
          </Text>
        )}
      </div>
      {broken.length > 0 && (
        <Link href="/" className={classes.link}>
          <IconAlertTriangleFilled size={15} color="var(--caution)" />
          <span>{broken.length === 1 ? "1 file" : `${broken.length} files`} cannot be read</span>
        </Link>
      )}
    </nav>
  );
}
