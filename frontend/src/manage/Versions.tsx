import { Badge, Button, Table } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { may } from "../people/me";
import { DifferenceList } from "../publishing/DifferenceList";
import { askToPublish } from "../publishing/PublishDialog";
import { notePublished, PUBLISHING, useUnpublished } from "../publishing/queries";
import { counted } from "../ui/figures";
import { notify } from "../ui/notify";
import { Pending } from "../ui/Pending";
import { Actions, confirm, Listing, RowButton, Section, When } from "./parts";

function askToRollBack(number: number) {
  const consequence =
    "It is published again under a new number, and new runs use it. Drafts and runs under way stay as they are.";
  confirm(`Roll back to version ${number}?`, consequence, "Roll back", async () => {
    const params = { path: { number } };
    const { version } = await body(api.POST("/api/publish/versions/{number}/roll-back/", { params }));
    await notePublished();
    notify(`Version ${version} is in force`, `It is the same as version ${number}.`);
  });
}

const showChanges = (number: number) =>
  modals.open({ title: `What version ${number} changed`, size: "lg", children: <Changes number={number} /> });

function Changes({ number }: { number: number }) {
  const { data, error } = useQuery({
    queryKey: ["published version", number],
    queryFn: () => body(api.GET("/api/publish/versions/{number}/", { params: { path: { number } } })),
  });
  return data ? <DifferenceList changes={data.changes} /> : <Pending error={error} />;
}

export function Versions() {
  const unpublished = useUnpublished().data?.changes.length ?? 0;
  const query = useQuery({
    queryKey: [...PUBLISHING, "versions"],
    queryFn: () => body(api.GET("/api/publish/versions/")),
  });
  const inForce = query.data?.[0]?.version;
  return (
    <Section
      title="Published versions"
      purpose="Triggers and Trigger now run the version in force. Edits reach them only when they are published."
      action={
        may("author") &&
        unpublished > 0 && <Button onClick={askToPublish}>Publish {counted(unpublished, "change")}</Button>
      }
    >
      <Listing
        label="Versions"
        columns={["Version", "Published", "By", "Note", ""]}
        query={query}
        empty="Nothing has been published yet."
      >
        {({ version, created, by, note, restores }) => (
          <Table.Tr key={version}>
            <Table.Td w={130}>
              <b>{version}</b>
              {version === inForce && (
                <Badge ml="xs" size="sm" variant="light" tt="none">
                  In force
                </Badge>
              )}
            </Table.Td>
            <When at={created} />
            <Table.Td>{by}</Table.Td>
            <Table.Td>{restores ? `Rolled back to version ${restores}` : note}</Table.Td>
            <Actions>
              {may("author") && version !== inForce && (
                <RowButton onClick={() => askToRollBack(version)}>Roll back</RowButton>
              )}
              <RowButton onClick={() => showChanges(version)}>Changes</RowButton>
            </Actions>
          </Table.Tr>
        )}
      </Listing>
    </Section>
  );
}
