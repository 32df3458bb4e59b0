/** The controls that only triggers' forms have. */

import { Autocomplete, Group, MultiSelect, Select, Text, TextInput } from "@mantine/core";
import { useFactory } from "../api/queries";
import { Part } from "../forms/Part";
import { Rows } from "../forms/Rows";
import { optionsWith } from "../forms/simpleWidgets";
import { ValueInput } from "../forms/ValueInput";
import type { Value } from "../forms/values";
import type { WidgetProps } from "../forms/widget";
import { asText, at, type Json, listAt, setAt, textAt } from "../json/json";
import { sameName } from "../json/names";
import { namesOf } from "../resources/kinds";

const TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(Z|[+-]\d\d:\d\d)?$/;

export const isTime = (value: Value) => TIME.test(asText(value));

/** ADF wants a Z on a time in UTC, and nothing on one in any other zone. */
const suffixIn = (zone: string) => (sameName(zone, "UTC") ? "Z" : "");

export function TimeWidget({ field, subject, value, onChange, invalid }: WidgetProps) {
  const zoneField = subject.fields.find((each) => each.widget === "zone");
  const zone = (zoneField && textAt(subject.definition, zoneField.path)) || "UTC";
  const [, wall = "", written = ""] = TIME.exec(asText(value)) ?? [];
  const suffix = wall ? written : suffixIn(zone);
  return (
    <Group gap="xs" wrap="nowrap">
      <TextInput
        type="datetime-local"
        max="9999-12-31T23:59"
        aria-label={field.label}
        error={invalid}
        value={wall.replace(/(T\d\d:\d\d):00$/, "$1")}
        onChange={({ currentTarget: { value: typed } }) =>
          onChange(typed ? `${typed.padEnd(19, ":00")}${suffix || suffixIn(zone)}` : undefined)
        }
      />
      <Text size="xs" c="dimmed">
        {suffix ? `UTC${suffix.replace("Z", "")}` : zone}
      </Text>
    </Group>
  );
}

/** The times beside it keep their numbers, and come to mean the new zone. */
export function ZoneWidget({ field, subject, value, invalid }: WidgetProps) {
  const chosen = asText(value ?? field.default);
  const home = field.path.slice(0, -1);

  function choose(zone: string) {
    let settings = setAt(at(subject.definition, home), field.path.slice(-1), zone);
    for (const { path } of subject.fields.filter((each) => each.widget === "time")) {
      const wall = TIME.exec(textAt(subject.definition, path))?.[1];
      if (wall) settings = setAt(settings, path.slice(-1), wall + suffixIn(zone));
    }
    subject.set(home, settings);
  }

  return (
    <Select
      searchable
      aria-label={field.label}
      data={optionsWith(field.choices, [chosen])}
      nothingFoundMessage="No zone has this in its Windows name."
      allowDeselect={false}
      error={invalid}
      value={chosen}
      onChange={(zone) => zone && choose(zone)}
    />
  );
}

export function NumbersWidget({ field, value, onChange, invalid }: WidgetProps) {
  const chosen = [value ?? []].flat().map(asText);
  return (
    <MultiSelect
      searchable
      selectFirstOptionOnChange
      aria-label={field.label}
      data={optionsWith(field.choices, chosen)}
      error={invalid}
      value={chosen}
      onChange={(texts) =>
        onChange(texts.length ? texts.map(Number).sort((one, other) => one - other) : undefined)
      }
    />
  );
}

export function StoreWidget({ field, value, onChange, invalid }: WidgetProps) {
  const services = useFactory().resources.filter((each) => each.family === "files");
  return (
    <Autocomplete
      aria-label={field.label}
      data={namesOf(services, "linkedService", "files")}
      filter={({ options }) => options}
      error={invalid}
      value={asText(value ?? "")}
      onChange={(text) => onChange(text || undefined)}
    />
  );
}

const ON_ITSELF = { type: "SelfDependencyTumblingWindowTriggerReference" };

const onAnother = (referenceName: string) => ({
  type: "TumblingWindowTriggerDependencyReference",
  referenceTrigger: { referenceName, type: "TriggerReference" },
});

/** Dependencies on the windows of this trigger, or of others of its type. */
export function WindowsWidget({ subject, value, onChange }: WidgetProps) {
  const rows = listAt(value, []);
  const own = textAt(subject.definition, ["name"]);
  const type = textAt(subject.definition, ["properties", "type"]);
  const others = useFactory()
    .resources.filter((each) => each.kind === "trigger" && sameName(each.type, type) && each.name !== own)
    .map((each) => each.name);

  function retarget(row: Json, name: string): Json {
    const [offset, size] = [at(row, ["offset"]), at(row, ["size"])];
    const target = name === own ? ON_ITSELF : onAnother(name);
    return setAt(setAt(target, ["offset"], offset), ["size"], size);
  }

  return (
    <Rows
      noun="dependency"
      headings={["On the trigger", "Offset", "Size"]}
      columns="2fr 1fr 1fr"
      items={rows}
      onAdd={() => onChange([...rows, retarget({}, others[0] ?? own)])}
      onRemove={(_, index) => onChange(setAt(rows, [index], undefined))}
    >
      {(row, index) => {
        const name = textAt(row, ["referenceTrigger", "referenceName"]) || own;
        const span = (key: string, label: string, placeholder: string) => (
          <Part at={[index, key]}>
            <ValueInput
              label={`${label} of dependency ${index + 1}`}
              placeholder={placeholder}
              value={at(row, [key])}
              onChange={(text) => onChange(setAt(rows, [index, key], text))}
            />
          </Part>
        );
        return (
          <>
            <Select
              aria-label={`Trigger of dependency ${index + 1}`}
              data={optionsWith([own, ...others], [name]).map((each) => ({
                value: each,
                label: each === own ? `${own} (itself)` : each,
              }))}
              allowDeselect={false}
              value={name}
              onChange={(chosen) => chosen && onChange(setAt(rows, [index], retarget(row, chosen)))}
            />
            {span("offset", "Offset", "00:00:00")}
            {span("size", "Size", "One window")}
          </>
        );
      }}
    </Rows>
  );
}
