/** Operations that the server carries out, and undo, which sends it their inverse. */

import { api, body } from "../api/client";
import type { Applied, Rename } from "../api/types";
import { currentUrl, navigate } from "../shell/routes";
import { attempt } from "../ui/notify";
import { accept, afterSaving, inverseOf, isStale, postChanges, remember } from "./saving";
import { useWorkspace, whileUnderWay } from "./store";

const { getState, setState } = useWorkspace;

const change = <T>(task: () => Promise<T>) => whileUnderWay(afterSaving(task));

/** Runs an operation as one undo step, then goes to the address that `destination` gives, if any. */
export function perform<T extends Applied>(
  operation: () => Promise<T>,
  destination?: (result: T) => string | undefined,
  how?: { replace: boolean },
) {
  const url = currentUrl();
  return change(async () => {
    const applied = await operation();
    accept(applied);
    goTo(destination?.(applied), how);
    if (applied.inverse.length) remember({ changes: inverseOf(applied), url, reverseUrl: currentUrl() });
    return applied;
  });
}

export function rename(request: Rename, destination?: () => string | undefined) {
  return perform(() => body(api.POST("/api/rename/", { body: request })), destination, { replace: true });
}

export const undo = () => attempt("Cannot undo", () => travel("undo", "redo"));

export const redo = () => attempt("Cannot redo", () => travel("redo", "undo"));

function travel(from: "undo" | "redo", to: "undo" | "redo") {
  return change(async () => {
    const step = getState()[from].at(-1);
    if (!step) return;
    const drop = () => setState((state) => ({ [from]: state[from].slice(0, -1) }));
    const applied = await postChanges(step.changes).catch((error) => {
      // A step that clashes with someone else's change would bar the way to older ones.
      if (isStale(error)) drop();
      throw error;
    });
    if (getState().unsaved.length) {
      // An edit finds its activity by position, which the step may have changed. So the step gives way.
      accept(await postChanges(inverseOf(applied)));
      throw new Error("You made another edit meanwhile, which is kept.");
    }
    drop();
    const reverse = { changes: inverseOf(applied), url: step.reverseUrl, reverseUrl: step.url };
    setState((state) => ({ [to]: [...state[to], reverse] }));
    accept(applied);
    goTo(step.url, { replace: true });
  });
}

function goTo(url: string | undefined, how?: { replace: boolean }) {
  if (url && url !== currentUrl()) navigate(url, how);
}
