import { CloseButton, Group, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData, type UseQueryResult, useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { FROM_FILES } from "../api/queries";
import type { Hits } from "../api/types";
import { kindOf } from "../resources/kinds";
import { enterListByArrow } from "../shell/arrows";
import { type Used, useSidebar } from "../shell/panes";
import { Pending } from "../ui/Pending";
import { SearchInput } from "../ui/SearchInput";
import { keyOf } from "../workspace/store";
import { SpotList } from "./SpotList";
import classes from "./search.module.css";

const TYPING_PAUSE_MS = 120;

export function SearchPane() {
  const used = useSidebar((state) => state.used);
  return used ? <Usages used={used} /> : <Search />;
}

function Search() {
  const typed = useSidebar((state) => state.search);
  const [text] = useDebouncedValue(typed.trim(), TYPING_PAUSE_MS);
  const found = useQuery({
    queryKey: [FROM_FILES, "search", text],
    queryFn: ({ signal }) => body(api.GET("/api/search/", { params: { query: { text } }, signal })),
    enabled: !!text,
    placeholderData: keepPreviousData,
  });
  return (
    <>
      <SearchInput
        m={8}
        label="Search everything"
        value={typed}
        onChange={(search) => useSidebar.setState({ search })}
        onKeyDown={enterListByArrow}
      />
      {text ? (
        <Results label="Search results" found={found} nothing="Nothing has that text." />
      ) : (
        <p className={classes.note}>
          Finds names, activities, expressions, queries and descriptions in the whole factory. Secrets are
          left out.
        </p>
      )}
    </>
  );
}

function Usages({ used: { kind, name, owner } }: { used: Used }) {
  const query = { kind, name, owner: owner && keyOf(owner) };
  const found = useQuery({
    queryKey: [FROM_FILES, "usages", query],
    queryFn: () => body(api.GET("/api/usages/", { params: { query } })),
  });
  return (
    <>
      <Group m={8} ml={12} gap={4} wrap="nowrap" align="start" onKeyDown={enterListByArrow}>
        <Text size="xs" flex={1} style={{ overflowWrap: "anywhere" }}>
          Uses of the {kindOf(kind).noun} <b>{name}</b>
          {owner && ` of ${owner.name}`}
        </Text>
        <CloseButton
          size="sm"
          aria-label="Back to search"
          onClick={() => useSidebar.setState({ used: undefined })}
        />
      </Group>
      <Results label="Uses" found={found} nothing="Nothing uses it." />
    </>
  );
}

function Results({ label, found, nothing }: { label: string; found: UseQueryResult<Hits>; nothing: string }) {
  if (!found.data || found.error) return <Pending error={found.error} />;
  const { total, hits } = found.data;
  const counted = total > hits.length ? `The first ${hits.length} of ${total.toLocaleString()}` : total;
  return (
    <>
      <p role="status" className={classes.note}>
        {total ? `${counted} ${total === 1 ? "place" : "places"}` : nothing}
      </p>
      <SpotList label={label} spots={hits}>
        {({ before, match, after }) => (
          <span className={classes.excerpt}>
            {before}
            <mark>{match}</mark>
            {after}
          </span>
        )}
      </SpotList>
    </>
  );
}
