import { useLocationProperty } from "wouter/use-browser-location";
import type { ResourceId } from "../api/types";
import { keyOf } from "../workspace/store";

export { navigate } from "wouter/use-browser-location";

export type Route =
  | { page: "start" | "runs" | "triggers" | "triggerRuns" | "deleted" | "globalParameters" }
  | { page: "manage"; topic: string | undefined }
  | { page: "run"; runId: string }
  | { page: "resource" | "history"; resource: ResourceId };

export const resourceUrl = ({ kind, name }: ResourceId) =>
  `${kind === "pipeline" ? "/pipelines" : `/resources/${kind}`}/${encodeURIComponent(name)}`;

export const historyUrl = ({ kind, name }: ResourceId) => `/history/${kind}/${encodeURIComponent(name)}`;

export const DELETED_URL = "/history";

export const GLOBAL_PARAMETERS_URL = "/global-parameters";

export const runUrl = (runId: string) => `/runs/${runId}`;

export const TRIGGERS_URL = "/triggers";

export function triggerRunsUrl(filter: Record<string, string | undefined>) {
  const query = new URLSearchParams(
    Object.entries(filter).filter((entry): entry is [string, string] => !!entry[1]),
  );
  return query.size ? `/trigger-runs?${query}` : "/trigger-runs";
}

export const manageUrl = (topic: string) => `/manage/${topic}`;

export const currentUrl = () => location.pathname + location.search;

export function parseRoute(pathname: string): Route {
  const [first, second, third] = pathname.split("/").slice(1).map(decode);
  if (first === "runs") return second ? { page: "run", runId: second } : { page: "runs" };
  if (first === "triggers") return { page: "triggers" };
  if (first === "trigger-runs") return { page: "triggerRuns" };
  if (first === "manage") return { page: "manage", topic: second };
  if (first === "pipelines" && second)
    return { page: "resource", resource: { kind: "pipeline", name: second } };
  if (first === "resources" && second && third)
    return { page: "resource", resource: { kind: second, name: third } };
  if (first === "history")
    return second && third
      ? { page: "history", resource: { kind: second, name: third } }
      : { page: "deleted" };
  return { page: pathname === GLOBAL_PARAMETERS_URL ? "globalParameters" : "start" };
}

/** The resource that a page is about, if it is about one. */
export const resourceAt = (route: Route) => ("resource" in route ? route.resource : undefined);

export type Area = "author" | "monitor" | "manage";

export function areaOf({ page }: Route): Area {
  if (page === "manage") return page;
  return ["runs", "run", "triggers", "triggerRuns"].includes(page) ? "monitor" : "author";
}

export function isOpen(resource: ResourceId) {
  const route = parseRoute(location.pathname);
  return route.page === "resource" && keyOf(route.resource) === keyOf(resource);
}

function decode(segment: string) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

// These read the address as it is: wouter's own hooks half-decode it, which garbles a name with a `%`.
export const useRoute = () => parseRoute(useLocationProperty(() => location.pathname));

export const useQueryString = () => useLocationProperty(() => location.search);
