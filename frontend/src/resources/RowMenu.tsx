import { Menu } from "@mantine/core";
import { modals } from "@mantine/modals";
import {
  type Icon,
  IconCopy,
  IconCursorText,
  IconFolderMinus,
  IconFolderPlus,
  IconFolderShare,
  IconHistory,
  IconListSearch,
  IconPlus,
  IconTrash,
} from "@tabler/icons-react";
import { may } from "../people/me";
import { showUsages } from "../shell/panes";
import { historyUrl, navigate } from "../shell/routes";
import { NameForm } from "../ui/NameForm";
import { attempt } from "../ui/notify";
import { askToCreate, askToDelete, askToDuplicate, askToRename, CREATABLE } from "./dialogs";
import { createFolder, moveFolder } from "./folders";
import { kindOf } from "./kinds";
import { askToMove } from "./moving";
import classes from "./resources.module.css";
import { type Folder, joinPath, nameOf, parentOf, type TreeRow } from "./tree";

type Item = [label: string, icon: Icon, run: () => unknown, isOffered?: boolean];

const FOR_READERS = ["Where is this used?", "History"];

function askForFolderName(title: string, action: string, initial: string, onName: (name: string) => unknown) {
  async function submit(name: string) {
    if (!joinPath(name)) throw new Error("A folder needs a name.");
    await onName(name);
  }
  modals.open({ title, children: <NameForm action={action} initial={initial} onSubmit={submit} /> });
}

const askToCreateFolder = ({ kind, path }: Folder) =>
  askForFolderName("New folder", "Create", "", (name) => createFolder({ kind, path: joinPath(path, name) }));

const askToRenameFolder = (folder: Folder) =>
  askForFolderName(`Rename ${nameOf(folder)}`, "Rename", nameOf(folder), (name) =>
    moveFolder(folder, joinPath(parentOf(folder), name)),
  );

export function itemsOf(row: TreeRow, hasFolders: boolean) {
  const { resource, folder } = row;
  const { kind, path } = folder;
  const dissolve = () => attempt("Cannot remove the folder", () => moveFolder(folder, parentOf(folder)));
  const items: Item[] = resource
    ? [
        ["Rename", IconCursorText, () => askToRename(resource)],
        ["Duplicate", IconCopy, () => askToDuplicate(resource), kind !== "factory"],
        ["Move to a folder", IconFolderShare, () => askToMove(row), hasFolders],
        ["Where is this used?", IconListSearch, () => showUsages(resource), kind !== "factory"],
        ["History", IconHistory, () => navigate(historyUrl(resource))],
        ["Delete", IconTrash, () => askToDelete(resource)],
      ]
    : [
        [
          `New ${kindOf(kind).noun}`,
          IconPlus,
          () => askToCreate(kind, { folder: path }),
          CREATABLE.includes(kind),
        ],
        ["New folder", IconFolderPlus, () => askToCreateFolder(folder), hasFolders],
        ["Rename", IconCursorText, () => askToRenameFolder(folder), hasFolders && !!path],
        ["Move to a folder", IconFolderShare, () => askToMove(row), hasFolders && !!path],
        ["Remove, keeping its contents", IconFolderMinus, dissolve, hasFolders && !!path],
      ];
  return items.filter(
    ([label, , , isOffered = true]) => isOffered && (may("author") || FOR_READERS.includes(label)),
  );
}

export function RowMenu({ items, onClose }: { items: Item[]; onClose: () => void }) {
  return (
    <Menu opened onClose={onClose} position="bottom-end">
      <Menu.Target>
        <div aria-hidden className={classes.menuAnchor} />
      </Menu.Target>
      <Menu.Dropdown>
        {items.map(([label, Glyph, run]) => (
          <Menu.Item key={label} leftSection={<Glyph size={14} />} onClick={run}>
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
