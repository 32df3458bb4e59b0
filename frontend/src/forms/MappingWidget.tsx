import { Button, Group, Text } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { useCatalog } from "../api/queries";
import { Failure } from "../exploring/Failure";
import { useMappingImport } from "../exploring/useMappingImport";
import { asText, at, type Json, listAt, objectAt, type Path, setAt, textAt } from "../json/json";
import { Part } from "./Part";
import { Rows } from "./Rows";
import { Suggested } from "./Suggested";
import type { WidgetProps } from "./widget";

const NONE: string[] = [];
const SIDES = ["source", "sink"] as const;
const ADDRESSES = ["name", "path", "ordinal"];

const addressOf = (column: Json | undefined) =>
  asText(ADDRESSES.map((key) => at(column, [key])).find((address) => address !== undefined));

/** A column is known by its name, by a path into JSON such as `$.id`, or by its number. */
function withAddress(column: Json | undefined, text: string): Json {
  const key = /^[$[]/.test(text) ? "path" : /^[1-9]\d{0,2}$/.test(text) ? "ordinal" : "name";
  const rest = Object.entries(objectAt(column, [])).filter(([each]) => !ADDRESSES.includes(each));
  return Object.fromEntries([[key, key === "ordinal" ? Number(text) : text], ...rest]);
}

/** The `mappings` of a TabularTranslator. */
export function MappingWidget({ subject, value, onChange }: WidgetProps) {
  const { columnTypes } = useCatalog();
  const { start, data, error, isPending } = useMappingImport(subject, onChange);
  const mappings = listAt(value, []);
  const set = (path: Path, item: Json | undefined) => onChange(setAt(mappings, path, item));

  return (
    <>
      <Group gap="xs" wrap="nowrap">
        <Button flex="none" variant="default" loading={isPending} onClick={start}>
          Import schemas
        </Button>
        {mappings.length > 0 && (
          <Button flex="none" variant="subtle" onClick={() => onChange(undefined)}>
            Clear
          </Button>
        )}
        <Text role="status" size="xs" c="dimmed">
          {data?.summary}
        </Text>
      </Group>
      {error && <Failure error={error} />}
      <Rows
        noun="column"
        items={mappings}
        columns="3fr 2fr 16px 3fr 2fr"
        headings={["Source", "Source type", "", "Sink", "Sink type"]}
        onAdd={() => onChange([...mappings, { source: { name: "" }, sink: { name: "" } }])}
        onRemove={(_, index) => set([index], undefined)}
      >
        {(mapping, index) =>
          SIDES.flatMap((side) => [
            side === "sink" && (
              <IconArrowRight key="arrow" size={16} color="var(--neutral)" style={{ marginTop: 7 }} />
            ),
            <Part key={side} at={[index, side]}>
              <Suggested
                isFiltered
                data={data?.[side] ?? NONE}
                aria-label={`${side} column ${index + 1}`}
                placeholder="Name, number or $.path"
                value={addressOf(at(mapping, [side]))}
                onChange={(text) => set([index, side], withAddress(at(mapping, [side]), text))}
              />
            </Part>,
            <Suggested
              key={`${side} type`}
              aria-label={`${side} type ${index + 1}`}
              data={columnTypes}
              value={textAt(mapping, [side, "type"])}
              onChange={(type) => set([index, side, "type"], type || undefined)}
            />,
          ])
        }
      </Rows>
    </>
  );
}
