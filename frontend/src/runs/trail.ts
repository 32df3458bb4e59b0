import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import type { Run } from "../api/types";
import { formatPlace } from "../pipeline/place";
import { runUrl } from "../shell/routes";
import type { Brief } from "./types";

export const trailQuery = ({ runId, status }: Pick<Run, "runId" | "status">, number?: number) => ({
  queryKey: ["trail", runId, status, number],
  queryFn: () =>
    body(api.GET("/api/runs/{id}/trail/", { params: { path: { id: runId }, query: { number } } })),
  staleTime: Number.POSITIVE_INFINITY,
});

export const useTrail = (run: Run, enabled: boolean, number?: number) =>
  useQuery({ ...trailQuery(run, number), enabled }).data;

export const iterationsOf = ({ iterations }: Brief) =>
  new Map(iterations.map(({ loop, index }) => [loop, index]));

/** The part of an address that opens an attempt's container and iteration, and selects it. */
export const placeOfAttempt = (attempt: Brief) =>
  formatPlace({ selected: [attempt.activityName], iterations: iterationsOf(attempt) });

export const attemptUrl = (attempt: Brief) => runUrl(attempt.pipelineRunId) + placeOfAttempt(attempt);

/** Such as "Each order #37 › Load". */
export const describePlace = ({ activityName, iterations }: Brief) =>
  [...iterations.map(({ loop, index }) => `${loop} #${index + 1}`), activityName].join(" › ");
