import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import type { ResourceId } from "../api/types";
import { keyOf } from "../workspace/store";

interface Tab {
  key: string;
  /** Where in the resource the user was, as the address's query. */
  place: string;
}

export const useTabs = create(
  persist(() => ({ tabs: [] as Tab[] }), { name: "tabs", storage: createJSONStorage(() => sessionStorage) }),
);

const change = (update: (tabs: Tab[]) => Tab[]) => useTabs.setState(({ tabs }) => ({ tabs: update(tabs) }));

export const visitTab = (key: string, place: string) =>
  change((tabs) =>
    tabs.some((tab) => tab.key === key)
      ? tabs.map((tab) => (tab.key === key ? { key, place } : tab))
      : [...tabs, { key, place }],
  );

export const closeTabs = (keys: string[]) => change((tabs) => tabs.filter((tab) => !keys.includes(tab.key)));

/** The old name's tab stays beside it, out of sight, for when the rename is undone. */
export function renameTab(resource: ResourceId, name: string) {
  const [old, key] = [keyOf(resource), keyOf({ ...resource, name })];
  if (key === old) return;
  change((tabs) =>
    tabs.flatMap((tab) => (tab.key === old ? [tab, { ...tab, key }] : tab.key === key ? [] : tab)),
  );
}
