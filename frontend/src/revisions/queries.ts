import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { FROM_FILES } from "../api/queries";
import type { ResourceId } from "../api/types";
import { resourceUrl } from "../shell/routes";
import { perform } from "../workspace/history";
import { allSaved } from "../workspace/saving";

/** The versions that are the last git commit and what is published. Any other is a revision's number. */
export const HEAD = "head";
export const PUBLISHED = "published";

export type Against = "current" | "previous";

export const useHistory = ({ kind, name }: ResourceId) =>
  useQuery({
    queryKey: [FROM_FILES, "history", kind, name],
    queryFn: async () => {
      // What cannot be saved has no revision, but the others are still worth seeing.
      await allSaved().catch(() => {});
      return body(api.GET("/api/revisions/{kind}/{name}/", { params: { path: { kind, name } } }));
    },
    // A later save may replace the newest revision, so an old list would name one that is gone.
    gcTime: 0,
  });

/** `listed` stands for the history that the version was chosen from: when that changes, so may the answer. */
export const useComparison = (
  { kind, name }: ResourceId,
  version: string,
  against: Against,
  listed: unknown,
) =>
  useQuery({
    queryKey: ["comparison", kind, name, version, against, listed],
    queryFn: () =>
      body(
        api.GET("/api/revisions/{kind}/{name}/{version}/", {
          params: { path: { kind, name, version }, query: { against } },
        }),
      ),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    gcTime: 0,
  });

export const restore = ({ kind, name }: ResourceId, version: string, etag: string | null) =>
  perform(
    () =>
      body(
        api.POST("/api/revisions/{kind}/{name}/{version}/restore/", {
          params: { path: { kind, name, version } },
          body: { etag },
        }),
      ),
    () => resourceUrl({ kind, name }),
  );
