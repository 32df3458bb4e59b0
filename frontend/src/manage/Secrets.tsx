import { Button, PasswordInput, Table, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body } from "../api/client";
import { FROM_FILES, queryClient } from "../api/queries";
import { sameName } from "../json/names";
import { DialogForm } from "../ui/DialogForm";
import { Actions, confirm, Listing, RowButton, Section } from "./parts";

const queryKey = [FROM_FILES, "secrets"];
const refresh = () => queryClient.invalidateQueries({ queryKey });

const askToDelete = (name: string) =>
  confirm(`Delete ${name}?`, "Runs that need it will fail, and it cannot be brought back.", "Delete", () =>
    api.DELETE("/api/secrets/{name}/", { params: { path: { name } } }).then(refresh),
  );

export function Secrets() {
  const query = useQuery({
    queryKey,
    queryFn: () => body(api.GET("/api/secrets/")),
    select: ({ names }) => names,
  });
  const askToAdd = () => modals.open({ title: "New secret", children: <SecretForm taken={query.data} /> });
  const askToReplace = (name: string) =>
    modals.open({ title: `New value for ${name}`, children: <SecretForm existing={name} /> });
  return (
    <Section
      title="Secrets"
      purpose="A Key Vault reference with one of these names gets its value. Values are encrypted, and never shown."
      action={<Button onClick={askToAdd}>New secret</Button>}
    >
      <Listing
        label="Secrets"
        columns={["Name", ""]}
        query={query}
        empty="No secrets yet. A password typed into a linked service is kept here too."
      >
        {(name) => (
          <Table.Tr key={name}>
            <Table.Td>{name}</Table.Td>
            <Actions>
              <RowButton onClick={() => askToReplace(name)}>Replace</RowButton>
              <RowButton onClick={() => askToDelete(name)}>Delete</RowButton>
            </Actions>
          </Table.Tr>
        )}
      </Listing>
    </Section>
  );
}

function SecretForm({ existing, taken = [] }: { existing?: string; taken?: string[] }) {
  const [name, setName] = useState(existing ?? "");
  const [value, setValue] = useState("");
  async function save() {
    if (taken.some((each) => sameName(each, name))) throw new Error(`There is already a secret "${name}".`);
    await api.PUT("/api/secrets/{name}/", { params: { path: { name } }, body: { value } });
    await refresh();
  }
  return (
    <DialogForm action="Save" onSubmit={save}>
      {!existing && (
        <TextInput
          data-autofocus
          required
          label="Name"
          description="Letters, digits and hyphens, as in Key Vault."
          pattern="[A-Za-z0-9\-]+"
          value={name}
          onChange={(event) => setName(event.currentTarget.value)}
        />
      )}
      <PasswordInput
        data-autofocus={existing}
        required
        label="Value"
        autoComplete="new-password"
        value={value}
        onChange={(event) => setValue(event.currentTarget.value)}
      />
    </DialogForm>
  );
}
