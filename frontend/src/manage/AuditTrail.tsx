import { Button, Group, NativeSelect, Table, Text } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconAlertTriangle, IconBan, IconCheck } from "@tabler/icons-react";
import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { SearchInput } from "../ui/SearchInput";
import { Listing, Section, When } from "./parts";

const TYPING_PAUSE_MS = 200;
const OUTCOMES = {
  done: { label: "Done", sign: <IconCheck size={14} color="var(--good)" /> },
  failed: { label: "Failed", sign: <IconAlertTriangle size={14} color="var(--caution)" /> },
  refused: { label: "Refused", sign: <IconBan size={14} color="var(--bad)" /> },
};
const CHOICES = Object.entries(OUTCOMES).map(([value, { label }]) => ({ value, label }));

export function AuditTrail() {
  const [typed, setTyped] = useState("");
  const [text] = useDebouncedValue(typed, TYPING_PAUSE_MS);
  const [outcome, setOutcome] = useState<string>();
  const query = useInfiniteQuery({
    queryKey: ["audit", text, outcome],
    queryFn: ({ pageParam: cursor }) =>
      body(api.GET("/api/audit/", { params: { query: { text, outcome, cursor } } })),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next, results }) => (next ? String(results.at(-1)?.id) : undefined),
    select: ({ pages }) => pages.flatMap(({ results }) => results),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  return (
    <Section
      title="Audit trail"
      purpose="Who did what, newest first. It holds names, and never contents or secrets."
    >
      <Group gap="xs">
        <SearchInput
          w={320}
          maxLength={200}
          label="Search by user, action or subject"
          value={typed}
          onChange={setTyped}
        />
        <NativeSelect
          aria-label="Outcome"
          data={[{ value: "", label: "Any outcome" }, ...CHOICES]}
          onChange={(event) => setOutcome(event.currentTarget.value || undefined)}
        />
      </Group>
      <Listing
        label="Audit trail"
        columns={["When", "Who", "Action", "Subject", "Outcome", "From"]}
        query={query}
        empty="No entry matches."
      >
        {(entry) => (
          <Table.Tr key={entry.id}>
            <When at={entry.at} />
            <Table.Td>
              {entry.who}
              <Text span inherit c="dimmed">
                {entry.who ? entry.apiToken && ` (token ${entry.apiToken})` : "Not signed in"}
              </Text>
            </Table.Td>
            <Table.Td maw={240}>{entry.action}</Table.Td>
            <Table.Td maw={340}>{entry.subject}</Table.Td>
            <Table.Td>
              <Group gap={4} wrap="nowrap">
                {OUTCOMES[entry.outcome].sign} {OUTCOMES[entry.outcome].label}
              </Group>
            </Table.Td>
            <Table.Td>{entry.address}</Table.Td>
          </Table.Tr>
        )}
      </Listing>
      {query.hasNextPage && (
        <Button
          variant="default"
          mr="auto"
          loading={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          Older entries
        </Button>
      )}
    </Section>
  );
}
