import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { FROM_FILES, queryClient } from "../api/queries";
import type { components } from "../api/schema";
import { allSaved } from "../workspace/saving";

export type Difference = components["schemas"]["Difference"];

export const PUBLISHING = [FROM_FILES, "publishing"];

/** Someone else's publishing changes no file, so no socket tells of it. */
const LOOK_AGAIN_MS = 20_000;

export const useUnpublished = () =>
  useQuery({
    queryKey: [...PUBLISHING, "changes"],
    queryFn: () => body(api.GET("/api/publish/changes/")),
    refetchInterval: LOOK_AGAIN_MS,
  });

/** It is outside FROM_FILES, so that the list holds still while it is reviewed. */
export const useReview = () =>
  useQuery({
    queryKey: ["publishing review"],
    queryFn: () => allSaved().then(() => body(api.GET("/api/publish/"))),
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    gcTime: 0,
  });

export const notePublished = () => queryClient.invalidateQueries({ queryKey: [FROM_FILES] });
