/** Moving a row of the tree into a folder, by a drag or through a dialog. */

import { Autocomplete } from "@mantine/core";
import { modals } from "@mantine/modals";
import { type DragEvent, useState } from "react";
import { useFactory } from "../api/queries";
import { DialogForm } from "../ui/DialogForm";
import { attempt } from "../ui/notify";
import { moveFolder, moveResource, useFolders } from "./folders";
import {
  type Folder,
  folderOf,
  inOrder,
  isInside,
  joinPath,
  lineage,
  nameOf,
  parentOf,
  type TreeRow,
} from "./tree";

const titleOf = (row: TreeRow) => row.resource?.name ?? nameOf(row.folder);

const canHold = (target: Folder, row: TreeRow) =>
  target.kind === row.folder.kind && (!!row.resource || !isInside(target, row.folder));

async function move(row: TreeRow, path: string) {
  if (!canHold({ ...row.folder, path }, row)) throw new Error("A folder cannot go inside itself.");
  await (row.resource
    ? moveResource(row.resource, path)
    : moveFolder(row.folder, joinPath(path, titleOf(row))));
}

export const askToMove = (row: TreeRow) =>
  modals.open({ title: `Move ${titleOf(row)}`, children: <MoveForm row={row} /> });

function MoveForm({ row }: { row: TreeRow }) {
  const [path, setPath] = useState(row.resource ? row.folder.path : parentOf(row.folder));
  const folders = [...useFactory().resources.map(folderOf), ...useFolders().empty].flatMap(lineage);
  const paths = folders.filter((each) => each.path && canHold(each, row)).map((each) => each.path);
  return (
    <DialogForm action="Move" onSubmit={() => move(row, joinPath(path))}>
      <Autocomplete
        data-autofocus
        label="Folder"
        description="Choose one, or type a new path such as Sales/Daily. Leave it empty for the top."
        data={[...new Set(paths)].sort(inOrder)}
        openOnFocus={false}
        value={path}
        onChange={setPath}
        onFocus={(event) => event.currentTarget.select()}
      />
    </DialogForm>
  );
}

/** Gives the props with which a row can be dragged, and dropped on. A resource's row stands for its folder. */
export function useRowDragging() {
  const [dragged, setDragged] = useState<TreeRow>();
  const [target, setTarget] = useState<Folder>();

  function end() {
    setDragged(undefined);
    setTarget(undefined);
  }

  return (row: TreeRow) => ({
    draggable: row.depth > 0,
    "data-drop-target":
      (!row.resource && target?.kind === row.folder.kind && target.path === row.folder.path) || undefined,
    onDragStart(event: DragEvent) {
      event.dataTransfer.clearData();
      event.dataTransfer.setData("application/x-resource", row.key);
      event.dataTransfer.effectAllowed = "move";
      setDragged(row);
    },
    onDragOver(event: DragEvent) {
      if (!dragged || !canHold(row.folder, dragged)) return;
      event.preventDefault();
      setTarget(row.folder);
    },
    onDragLeave: () => setTarget(undefined),
    onDragEnd: end,
    onDrop(event: DragEvent) {
      if (!dragged) return;
      event.preventDefault();
      attempt(`Cannot move ${titleOf(dragged)}`, () => move(dragged, row.folder.path));
      end();
    },
  });
}
