/** What the sidebar shows. It stays as it is while the user goes from one result to the next. */

import { create } from "zustand";
import type { ResourceId } from "../api/types";
import { areaOf, currentUrl, navigate, parseRoute } from "./routes";

export const PANES = ["Resources", "Search", "Problems"] as const;
export type Pane = (typeof PANES)[number];

/** A resource, a global parameter, or an activity, parameter or variable of its owner. */
export interface Used extends ResourceId {
  owner?: ResourceId;
}

interface Sidebar {
  pane: Pane;
  /** How often a command has asked for a pane, which then takes the focus. */
  summons: number;
  search: string;
  /** The search pane lists the uses of this, in the place of a search. */
  used?: Used;
}

export const useSidebar = create<Sidebar>(() => ({ pane: "Resources", summons: 0, search: "" }));

let lastAuthored = "/";

export function rememberAuthoring() {
  lastAuthored = currentUrl();
}

export function returnToAuthoring() {
  if (areaOf(parseRoute(location.pathname)) !== "author") navigate(lastAuthored);
}

export function showPane(pane: Pane, used?: Used) {
  returnToAuthoring();
  useSidebar.setState(({ summons }) => ({ pane, used, summons: summons + 1 }));
}

export const showUsages = ({ kind, name, owner }: Used) =>
  showPane("Search", { kind, name, owner: owner && { kind: owner.kind, name: owner.name } });
