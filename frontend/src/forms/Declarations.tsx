import { NativeSelect, Text, TextInput } from "@mantine/core";
import type { ResourceId } from "../api/types";
import { at, type Json, objectAt, setAt, textAt } from "../json/json";
import { unusedName } from "../json/names";
import { kindOf } from "../resources/kinds";
import { UsagesButton } from "../search/UsagesButton";
import { editorOf } from "../workspace/editing";
import { rename } from "../workspace/history";
import classes from "./forms.module.css";
import { Part, useSought } from "./Part";
import { RowName } from "./RowName";
import { Rows } from "./Rows";
import { optionsWith } from "./simpleWidgets";
import { ValueInput } from "./ValueInput";
import { isSecure, isTextType, textCodec } from "./values";

const WITH_DEFAULT = { valueKey: "defaultValue", heading: "Default", empty: undefined };
const KINDS = {
  parameter: {
    ...WITH_DEFAULT,
    types: ["String", "Int", "Float", "Bool", "Array", "Object", "SecureString"],
  },
  variable: { ...WITH_DEFAULT, types: ["String", "Integer", "Boolean", "Array"] },
  globalParameter: {
    valueKey: "value",
    heading: "Value",
    empty: "",
    types: ["string", "int", "float", "bool", "array", "object"],
  },
};
type Kind = keyof typeof KINDS;

/** The declaration with another type, and its value read again as that type. A secret has no default. */
function retyped(kind: Kind, declaration: Json, type: string): Json {
  const { valueKey, empty } = KINDS[kind];
  const changed = setAt(declaration, ["type"], type);
  const text = textCodec(null, {}).format(at(declaration, [valueKey]));
  const fallback = textCodec(null, { typed: !isTextType(changed), empty }).parse(text);
  return setAt(changed, [valueKey], isSecure(changed) ? undefined : fallback);
}

interface Props {
  kind: Kind;
  owner: ResourceId;
  document: Json;
  purpose: string;
}

export function Declarations({ kind, owner, document, purpose }: Props) {
  const { types, valueKey, heading, empty } = KINDS[kind];
  const editor = editorOf(owner);
  const path = ["properties", `${kind}s`];
  const declarations = objectAt(document, path);
  const form = useSought(path.join("."));

  return (
    <div ref={form} className={classes.form}>
      <Text size="xs" c="dimmed">
        {purpose}
      </Text>
      <Rows
        noun={kindOf(kind).noun}
        items={Object.entries(declarations)}
        columns="1fr 120px 1fr 28px"
        headings={["Name", "Type", heading]}
        nameOf={([name]) => name}
        onAdd={() =>
          editor.set(
            [...path, unusedName(kind === "variable" ? kind : "parameter", Object.keys(declarations))],
            retyped(kind, {}, types[0] as string),
          )
        }
        onRemove={([name]) => editor.update((document) => setAt(document, [...path, name], undefined))}
      >
        {([name, declaration], index) => (
          <Part at={[...path, name]}>
            <RowName
              name={name}
              onRename={(newName) => rename({ kind, [owner.kind]: owner.name, name, newName })}
            />
            <Part at={["type"]}>
              <NativeSelect
                aria-label={`Type of ${name}`}
                data={optionsWith(types, [textAt(declaration, ["type"])])}
                value={textAt(declaration, ["type"])}
                onChange={({ currentTarget: { value } }) =>
                  changeRow(index, (old) => retyped(kind, old, value))
                }
              />
            </Part>
            {isSecure(declaration) ? (
              <TextInput disabled aria-label={`${heading} of ${name}`} placeholder="Asked for at each run" />
            ) : (
              <Part at={[valueKey]}>
                <ValueInput
                  key={textAt(declaration, ["type"])}
                  label={`${heading} of ${name}`}
                  typed={!isTextType(declaration)}
                  empty={empty}
                  value={at(declaration, [valueKey])}
                  onChange={(value) => changeRow(index, (old) => setAt(old, [valueKey], value))}
                />
              </Part>
            )}
            <UsagesButton {...{ kind, name, owner }} />
          </Part>
        )}
      </Rows>
    </div>
  );

  /** By position, since the row's new name may still be on its way to the server. */
  function changeRow(index: number, change: (declaration: Json) => Json) {
    editor.update((document) => {
      const [name, declaration] = Object.entries(objectAt(document, path))[index] ?? [];
      return name === undefined ? document : setAt(document, [...path, name], change(declaration ?? {}));
    }, `${path} ${index}`);
  }
}
