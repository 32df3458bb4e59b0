import { Menu } from "@mantine/core";
import { IconDownload } from "@tabler/icons-react";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/notify";
import { askToExportArm, download } from "./exporting";

export function ExportMenu({ pipeline }: { pipeline: string }) {
  const save = (references: boolean) => attempt("Cannot export", () => download({ pipeline, references }));
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <IconButton label="Export" icon={IconDownload} />
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item onClick={() => save(false)}>This pipeline (JSON)</Menu.Item>
        <Menu.Item onClick={() => save(true)}>With all it refers to (zip)</Menu.Item>
        <Menu.Item onClick={() => askToExportArm(pipeline)}>As an ARM template…</Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
