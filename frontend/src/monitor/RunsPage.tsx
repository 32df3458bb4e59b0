import { Anchor, Button, EmptyState, Select, Table, Text } from "@mantine/core";
import { IconActivity } from "@tabler/icons-react";
import { useInfiniteQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { useFactory } from "../api/queries";
import type { Run } from "../api/types";
import { Status } from "../runs/Status";
import { Duration, formatDateTime } from "../runs/time";
import { navigate, runUrl, useQueryString } from "../shell/routes";
import layout from "../ui/layout.module.css";
import { Pending } from "../ui/Pending";

const REFRESH_MS = 2000;
const COLUMNS = ["Pipeline", "Status", "Started", "Duration", "Started by", "Message"];

export function RunsPage() {
  const pipeline = new URLSearchParams(useQueryString()).get("pipeline") ?? undefined;
  const pipelines = useFactory().resources.flatMap(({ kind, name }) => (kind === "pipeline" ? name : []));
  const pages = useInfiniteQuery({
    queryKey: ["runs", pipeline],
    initialPageParam: {},
    queryFn: ({ pageParam }) =>
      body(api.GET("/api/runs/", { params: { query: { ...pageParam, pipeline } } })),
    getNextPageParam: ({ next }) =>
      next ? Object.fromEntries(new URL(next, location.href).searchParams) : undefined,
    refetchInterval: REFRESH_MS,
  });
  const runs = pages.data?.pages.flatMap((page) => page.results);

  return (
    <div className={layout.column}>
      <title>Runs · Pipeyard</title>
      <div className={layout.toolbar}>
        <h1>Runs</h1>
        <Select
          searchable
          clearable
          ml="md"
          w={260}
          aria-label="Pipeline"
          placeholder="All pipelines"
          data={pipelines}
          value={pipeline ?? null}
          onChange={(name) => navigate(name ? `/runs?${new URLSearchParams({ pipeline: name })}` : "/runs")}
        />
      </div>
      {!runs && <Pending error={pages.error} />}
      {runs?.length === 0 && (
        <EmptyState
          mt={80}
          icon={<IconActivity />}
          title="No runs yet"
          description="Open a pipeline and press Debug. Every run is kept here."
        />
      )}
      {!!runs?.length && (
        <div style={{ overflow: "auto" }}>
          <Table stickyHeader highlightOnHover horizontalSpacing="md" style={{ whiteSpace: "nowrap" }}>
            <Table.Thead>
              <Table.Tr>
                {COLUMNS.map((column) => (
                  <Table.Th key={column}>{column}</Table.Th>
                ))}
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {runs.map((run) => (
                <RunRow key={run.runId} run={run} />
              ))}
            </Table.Tbody>
          </Table>
          {pages.hasNextPage && (
            <Button
              m="md"
              variant="default"
              loading={pages.isFetchingNextPage}
              onClick={() => pages.fetchNextPage()}
            >
              Show older runs
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

function RunRow({ run }: { run: Run }) {
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor component={Link} size="sm" fw={500} href={runUrl(run.runId)}>
          {run.pipelineName}
        </Anchor>
      </Table.Td>
      <Table.Td>
        <Status status={run.status} />
      </Table.Td>
      <Table.Td>{formatDateTime(run.runStart)}</Table.Td>
      <Table.Td>
        <Duration start={run.runStart} end={run.runEnd} milliseconds={run.durationInMs} />
      </Table.Td>
      <Table.Td>{run.invokedBy.pipelineName ?? run.invokedBy.name}</Table.Td>
      <Table.Td w="45%" maw={0}>
        <Text size="xs" c="dimmed" truncate title={run.message}>
          {run.message}
        </Text>
      </Table.Td>
    </Table.Tr>
  );
}
