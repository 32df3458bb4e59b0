import { useEffect } from "react";
import { adjustPlace, usePlace } from "../pipeline/place";
import { isWithin } from "./Part";

const TABS = {
  "properties.parameters": "Parameters",
  "properties.variables": "Variables",
  "properties.concurrency": "Settings",
  "properties.policy.elapsedTimeMetric.duration": "Settings",
};

/** The pipeline's own tab that a link leads to. A place that is on none opens the JSON view. */
export function useSoughtTab() {
  const { field, selected, view } = usePlace();
  const sought = selected?.length ? undefined : field;
  const tab = Object.entries(TABS).find(([id]) => isWithin(sought, id))?.[1];
  useEffect(() => {
    if (sought && !tab && !view) adjustPlace({ field: sought, view: "json" });
  }, [sought, tab, view]);
  return tab;
}
