import { create } from "zustand";
import type { Change, ResourceId, Side } from "../api/types";
import type { Json } from "../json/json";

export interface OpenFile extends ResourceId {
  etag: string | null;
  /** What the server had when the unsaved edits began. Null when there is no such file. */
  saved: Json;
  /** `saved` with the unsaved edits: what the user sees. */
  draft: Json;
}

/** An edit is a function, so that it can be made again on what a rename left in the meantime. */
export interface Edit extends ResourceId {
  update: (document: Json) => Json;
}

/** What one undo takes back, while it waits to be saved. */
interface UnsavedStep {
  edits: Edit[];
  url: string;
  /** Further edits of the same gesture, such as typing in one field, join the step. */
  gesture?: string;
}

export interface HistoryStep {
  changes: Change[];
  /** Where the user is taken when the step is applied, and when it is reversed. */
  url: string;
  reverseUrl: string;
}

interface Workspace {
  files: Map<string, OpenFile>;
  unsaved: UnsavedStep[];
  /** How many changes are under way besides, such as a rename, an undo or the filling in of settings. */
  underWay: number;
  /** Why the unsaved steps could not be saved. */
  failure: Error | null;
  /** How the user has settled the clashes that kept them from being saved, by id. */
  choices: Record<string, Side>;
  /** How many editors show text that does not parse, and so cannot be saved. */
  unparsed: number;
  undo: HistoryStep[];
  redo: HistoryStep[];
}

export const useWorkspace = create<Workspace>(() => ({
  files: new Map(),
  unsaved: [],
  underWay: 0,
  failure: null,
  choices: {},
  unparsed: 0,
  undo: [],
  redo: [],
}));

export const isSaving = ({ unsaved, underWay }: Workspace) => unsaved.length + underWay > 0;

/** The page does not say "Saved" until the change has ended. */
export function whileUnderWay<T>(change: Promise<T>): Promise<T> {
  const count = (step: number) => useWorkspace.setState(({ underWay }) => ({ underWay: underWay + step }));
  count(1);
  return change.finally(() => count(-1));
}

export const keyOf = ({ kind, name }: ResourceId) => `${kind}/${name.toLowerCase()}`;

/** True once a file is known to have been deleted or renamed, when there is no use in asking about it. */
export const isGone = (resource: ResourceId) =>
  useWorkspace.getState().files.get(keyOf(resource))?.etag === null;

export const applyEdits = (file: ResourceId, document: Json, edits: Edit[]) =>
  edits.filter((edit) => keyOf(edit) === keyOf(file)).reduce((result, edit) => edit.update(result), document);
