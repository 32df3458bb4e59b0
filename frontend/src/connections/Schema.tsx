import { Button, Group, Text, TextInput } from "@mantine/core";
import { useCatalog } from "../api/queries";
import classes from "../forms/forms.module.css";
import { Part, useSought } from "../forms/Part";
import { Rows } from "../forms/Rows";
import { Suggested } from "../forms/Suggested";
import { JsonEditor } from "../json/JsonEditor";
import { at, isObject, listAt, textAt } from "../json/json";
import { editorOf } from "../workspace/editing";
import type { OpenFile } from "../workspace/store";

const PATH = ["properties", "schema"];

/** A dataset's columns. One of JSON has a JSON Schema in their place. */
export function Schema({ file, onImport }: { file: OpenFile; onImport: () => void }) {
  const { set } = editorOf(file);
  const { columnTypes } = useCatalog();
  const schema = at(file.draft, PATH);
  const form = useSought(PATH.join("."));
  const columns = listAt(schema, []);

  return (
    <div ref={form} className={classes.form}>
      <Group gap="xs">
        <Button variant="default" onClick={onImport}>
          Import schema
        </Button>
        {!!schema && Object.keys(schema).length > 0 && (
          <Button variant="subtle" onClick={() => set(PATH, undefined)}>
            Clear
          </Button>
        )}
        <Text size="xs" c="dimmed">
          A run takes its columns from the data. These describe it, for readers and for mappings.
        </Text>
      </Group>
      {isObject(schema) ? (
        <JsonEditor label="Schema" value={schema} onChange={(changed) => set(PATH, changed)} />
      ) : (
        <Rows
          noun="column"
          items={columns}
          columns="3fr 2fr"
          headings={["Name", "Type"]}
          onAdd={() => set(PATH, [...columns, { name: "", type: "String" }])}
          onRemove={(_, index) => set(PATH, columns.toSpliced(index, 1))}
        >
          {(column, index) => (
            <Part at={[...PATH, index]}>
              <TextInput
                aria-label={`Name of column ${index + 1}`}
                value={textAt(column, ["name"])}
                onChange={(event) => set([...PATH, index, "name"], event.currentTarget.value)}
              />
              <Suggested
                aria-label={`Type of column ${index + 1}`}
                data={columnTypes}
                value={textAt(column, ["type"])}
                onChange={(type) => set([...PATH, index, "type"], type || undefined)}
              />
            </Part>
          )}
        </Rows>
      )}
    </div>
  );
}
