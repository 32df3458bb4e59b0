/** This browser's breakpoints. Runs that are under way are told of each change. */

import { create } from "zustand";
import { persist } from "zustand/middleware";
import { ApiError, api } from "../api/client";
import { notifyFailure } from "../ui/notify";
import { liveRunIds, noteEnded } from "./shownRuns";
import type { Anchor, Relocation } from "./types";

export interface Breakpoint extends Anchor {
  condition: string;
  isOn: boolean;
}

interface State {
  breakpoints: Record<string, Breakpoint>;
  pauseOnFailure: boolean;
}

export const useHalts = create(
  persist((): State => ({ breakpoints: {}, pauseOnFailure: false }), { name: "breakpoints" }),
);

export const anchorOf = (pipeline: string, activity: string): Anchor => ({ pipeline, activity, shelf: "" });

export const anchorKey = ({ pipeline, activity, shelf }: Anchor) =>
  JSON.stringify([pipeline.toLowerCase(), activity.toLowerCase(), shelf]);

export const breakpointAt = (anchor: Anchor) => useHalts.getState().breakpoints[anchorKey(anchor)];

export const inForce = ({ breakpoints }: State) => Object.values(breakpoints).filter(({ shelf }) => !shelf);

export function setBreakpoint(anchor: Anchor, change: Partial<Pick<Breakpoint, "condition" | "isOn">> = {}) {
  const breakpoint = { condition: "", isOn: true, ...breakpointAt(anchor), ...anchor, ...change };
  useHalts.setState(({ breakpoints }) => ({
    breakpoints: { ...breakpoints, [anchorKey(anchor)]: breakpoint },
  }));
}

export function removeBreakpoints(anchors: Anchor[]) {
  const keys = new Set(anchors.map(anchorKey));
  const kept = Object.entries(useHalts.getState().breakpoints).filter(([key]) => !keys.has(key));
  useHalts.setState({ breakpoints: Object.fromEntries(kept) });
}

export function toggleBreakpoints(anchors: Anchor[]) {
  if (anchors.every(breakpointAt)) removeBreakpoints(anchors);
  else for (const anchor of anchors) setBreakpoint(anchor);
}

export function relocateBreakpoints(relocations: Relocation[] = []) {
  for (const { source, target } of relocations) {
    const moved = breakpointAt(source);
    if (!moved) continue;
    removeBreakpoints([source]);
    setBreakpoint(target, { condition: moved.condition, isOn: moved.isOn });
  }
}

/** As a request has them. */
export function halts() {
  const state = useHalts.getState();
  const breakpoints = inForce(state)
    .filter(({ isOn }) => isOn)
    .map(({ pipeline, activity, condition }) => ({ pipeline, activity, condition }));
  return { breakpoints, pauseOnFailure: state.pauseOnFailure };
}

let delivery = Promise.resolve();

/** A run must have the breakpoints before it is told to go on. */
export const haltsDelivered = () => delivery;

async function deliver() {
  for (const id of liveRunIds()) {
    await api.PUT("/api/runs/{id}/debugger/", { params: { path: { id } }, body: halts() }).catch((error) => {
      if (error instanceof ApiError && [404, 409].includes(error.status)) noteEnded(id);
      else notifyFailure("The run did not get the breakpoints", error);
    });
  }
}

useHalts.subscribe(() => {
  delivery = delivery.then(deliver);
});

addEventListener("storage", ({ key }) => key === "breakpoints" && useHalts.persist.rehydrate());
