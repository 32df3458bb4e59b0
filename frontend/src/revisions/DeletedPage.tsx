import { Anchor, EmptyState, Table } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "wouter";
import { api, body } from "../api/client";
import { FROM_FILES } from "../api/queries";
import { kindOf } from "../resources/kinds";
import { formatDateTime } from "../runs/time";
import { historyUrl } from "../shell/routes";
import layout from "../ui/layout.module.css";
import { Pending } from "../ui/Pending";
import { keyOf } from "../workspace/store";
import classes from "./revisions.module.css";

export function DeletedPage() {
  const { data, error } = useQuery({
    queryKey: [FROM_FILES, "deleted"],
    queryFn: () => body(api.GET("/api/revisions/deleted/")),
  });
  if (!data) return <Pending error={error} />;
  return (
    <div className={layout.column}>
      <title>Deleted resources · Pipeyard</title>
      <div className={layout.toolbar}>
        <h1>Deleted resources</h1>
      </div>
      {data.length ? (
        <div className={classes.deleted}>
          <p>Open one to see its history and restore it.</p>
          <Table maw={720}>
            <Table.Thead>
              <Table.Tr>
                <Table.Th>Name</Table.Th>
                <Table.Th>Kind</Table.Th>
                <Table.Th>Deleted</Table.Th>
              </Table.Tr>
            </Table.Thead>
            <Table.Tbody>
              {data.map((resource) => (
                <Table.Tr key={keyOf(resource)}>
                  <Table.Td>
                    <Anchor component={Link} href={historyUrl(resource)} inherit>
                      {resource.name}
                    </Anchor>
                  </Table.Td>
                  <Table.Td>{kindOf(resource.kind).noun}</Table.Td>
                  <Table.Td>{formatDateTime(resource.deleted)}</Table.Td>
                </Table.Tr>
              ))}
            </Table.Tbody>
          </Table>
        </div>
      ) : (
        <EmptyState
          mt={120}
          icon={<IconTrash />}
          title="Nothing has been deleted"
          description="A resource that you delete is listed here, and can be restored."
        />
      )}
    </div>
  );
}
