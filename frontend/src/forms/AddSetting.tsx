import { Button, Group, NativeSelect, TextInput } from "@mantine/core";
import { type FormEvent, useState } from "react";
import { at, isObject, type Json } from "../json/json";
import { adjustPlace } from "../pipeline/place";
import { kindOf } from "../resources/kinds";
import { FormRow } from "./FormRow";
import { expressionOf } from "./values";
import type { Subject } from "./widget";

/** Its row, which keeps its tab in a form that has nothing else there. */
export const ADD_SETTING = { path: ["another setting"] };

const referenceTo = (kind: string) => ({ referenceName: "", type: kindOf(kind).referenceType });

/** A setting's control is inferred from its value, so each starts with one of its kind. */
const FIRST_VALUES: Record<string, Json> = {
  "Text or expression": "",
  Number: 0,
  "On or off": true,
  List: [],
  Dataset: referenceTo("dataset"),
  "Linked service": referenceTo("linkedService"),
};

/** Adds a setting that the type does not declare to the group at `within`, and goes to its field. */
export function AddSetting({ subject, within }: { subject: Subject; within: string[] }) {
  const [key, setKey] = useState("");
  const [kind, setKind] = useState("Text or expression");
  const [refusal, setRefusal] = useState<string>();

  function add(event: FormEvent) {
    event.preventDefault();
    const path = [...within, ...key.split(".").map((step) => step.trim())];
    if (path.includes("")) return setRefusal("Give its name, such as source.queryTimeout.");
    const taken = path.slice(0, -1).find((_, depth) => {
      const group = at(subject.definition, path.slice(0, depth + 1));
      return group != null && (!isObject(group) || expressionOf(group) !== undefined);
    });
    if (taken) return setRefusal(`"${taken}" has a value of its own, so it cannot hold settings.`);
    const hasField = subject.fields.some((field) => `${field.path}` === `${path}`);
    if (!hasField && at(subject.definition, path) === undefined) subject.set(path, FIRST_VALUES[kind]);
    setKey("");
    adjustPlace({ field: path.join(".") });
  }

  return (
    <FormRow
      id={ADD_SETTING.path.join()}
      label="Another setting"
      help="One that Azure knows and this form lacks. Name it as ADF's JSON does, with dots between levels."
    >
      <Group component="form" gap="xs" wrap="nowrap" align="start" onSubmit={add}>
        <TextInput
          flex={1}
          aria-label="Another setting"
          spellCheck={false}
          error={refusal}
          value={key}
          onChange={(event) => {
            setKey(event.currentTarget.value);
            setRefusal(undefined);
          }}
        />
        <NativeSelect
          aria-label="Kind of value"
          data={Object.keys(FIRST_VALUES)}
          value={kind}
          onChange={(event) => setKind(event.currentTarget.value)}
        />
        <Button type="submit" variant="default">
          Add setting
        </Button>
      </Group>
    </FormRow>
  );
}
