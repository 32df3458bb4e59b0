/** Folders: which are open, those that are still empty, and moving things between them. */

import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { api, body } from "../api/client";
import type { ResourceId } from "../api/types";
import { perform } from "../workspace/history";
import { type Folder, folderKey, isInside, joinPath, lineage } from "./tree";

interface Folders {
  isOpen: Record<string, boolean>;
  /** ADF's files know a folder only through what is in it, so until then it lives in the browser. */
  empty: Folder[];
}

export const useFolders = create(
  persist<Folders>(() => ({ isOpen: {}, empty: [] }), {
    name: "folders",
    storage: createJSONStorage(() => sessionStorage),
  }),
);

export const setOpen = (folders: Folder[], open: boolean) =>
  useFolders.setState(({ isOpen }) => ({
    isOpen: { ...isOpen, ...Object.fromEntries(folders.map((folder) => [folderKey(folder), open])) },
  }));

export const reveal = (folder: Folder) => setOpen(lineage(folder), true);

export function createFolder(folder: Folder) {
  useFolders.setState(({ empty }) => ({ empty: [...empty, folder] }));
  reveal(folder);
}

export async function moveResource({ kind, name }: ResourceId, folder: string) {
  await perform(() => body(api.POST("/api/move/", { body: { kind, name, folder } })));
  const target = { kind, path: joinPath(folder) };
  useFolders.setState(({ empty }) => ({ empty: empty.filter((each) => !isInside(target, each)) }));
  reveal(target);
}

export async function moveFolder(folder: Folder, to: string) {
  const { kind, path } = folder;
  await perform(() => body(api.POST("/api/move-folder/", { body: { kind, folder: path, to } })));
  const moved = (each: Folder) =>
    isInside(each, folder) ? { kind, path: joinPath(to, each.path.slice(path.length)) } : each;
  useFolders.setState(({ empty }) => ({ empty: empty.map(moved).filter((each) => each.path) }));
  reveal({ kind, path: to });
}
