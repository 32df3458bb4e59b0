/** What the list of runs shows. It lives in the address, under the names that the API gives it. */

import { useMemo } from "react";
import { navigate, useQueryString } from "../shell/routes";

const KEYS = ["pipeline", "status", "hours", "since", "until", "text", "topLevel", "cursor"] as const;

export type ListFilter = Partial<Record<(typeof KEYS)[number], string | null>>;

function parse(queryString: string): ListFilter {
  const query = new URLSearchParams(queryString);
  return Object.fromEntries(KEYS.flatMap((key) => (query.get(key) ? [[key, query.get(key)]] : [])));
}

export function useListFilter() {
  const queryString = useQueryString();
  return useMemo(() => parse(queryString), [queryString]);
}

/** The present address with some changes. Unless they give a cursor, it starts from the newest run. */
export function listUrl(change: ListFilter) {
  const entries = Object.entries({ ...parse(location.search), cursor: null, ...change });
  const query = new URLSearchParams(entries.filter((entry): entry is [string, string] => !!entry[1]));
  return query.size ? `/runs?${query}` : "/runs";
}

export const adjustFilter = (change: ListFilter) => navigate(listUrl(change), { replace: true });
