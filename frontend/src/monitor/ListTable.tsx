import { Table } from "@mantine/core";
import type { ReactNode } from "react";

/** The table of each of the monitor's lists. Its children are the rows. */
export function ListTable(props: { label: string; columns: string[]; children: ReactNode }) {
  return (
    <Table
      stickyHeader
      highlightOnHover
      highlightOnHoverColor="var(--surface-sunken)"
      aria-label={props.label}
      horizontalSpacing="sm"
    >
      <Table.Thead>
        <Table.Tr>
          {props.columns.map((column) => (
            <Table.Th key={column}>{column}</Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>{props.children}</Table.Tbody>
    </Table>
  );
}
