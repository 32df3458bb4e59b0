import { NativeSelect, Tabs, Text } from "@mantine/core";
import { useState } from "react";
import classes from "../forms/forms.module.css";
import { isWithin, Part, useSought } from "../forms/Part";
import { Rows } from "../forms/Rows";
import { optionsWith } from "../forms/simpleWidgets";
import { ValueInput } from "../forms/ValueInput";
import { isTextType, textCodec } from "../forms/values";
import { at, type Json, objectAt, setAt, textAt } from "../json/json";
import { unusedName } from "../json/names";
import { PanelTabs } from "../pipeline/PanelTabs";
import { usePlace } from "../pipeline/place";
import { ResourceFrame, ResourceJson } from "../resources/ResourceFrame";
import { UsagesButton } from "../search/UsagesButton";
import { NameInput } from "../ui/NameInput";
import { editorOf } from "../workspace/editing";
import { rename } from "../workspace/history";
import type { OpenFile } from "../workspace/store";

export const PURPOSE =
  "Every pipeline can read a global parameter, with @pipeline().globalParameters.name. An environment may give it another value.";

const PATH = ["properties", "globalParameters"];
const KIND = "globalParameter";
const TYPES = ["string", "int", "float", "bool", "array", "object"];
const FORM = "Global parameters";

function retyped(declaration: Json, type: string): Json {
  const changed = setAt(declaration, ["type"], type);
  const text = textCodec(null, {}).format(at(declaration, ["value"]));
  return setAt(changed, ["value"], textCodec(null, { typed: !isTextType(changed), empty: "" }).parse(text));
}

/** The editor of the factory's own file. */
export function GlobalParameters({ file }: { file: OpenFile }) {
  const [tab, setTab] = useState(FORM);
  const { field } = usePlace();
  const soughtTab = field && (isWithin(field, PATH.join(".")) ? FORM : "JSON");
  if (soughtTab && soughtTab !== tab) setTab(soughtTab);
  return (
    <ResourceFrame file={file} label="">
      <PanelTabs
        label={`Settings of ${file.name}`}
        value={tab}
        onChange={setTab}
        tabs={[FORM, "JSON"].map((each) => (
          <Tabs.Tab key={each} value={each}>
            {each}
          </Tabs.Tab>
        ))}
      >
        {tab === FORM ? <Form file={file} /> : <ResourceJson file={file} />}
      </PanelTabs>
    </ResourceFrame>
  );
}

function Form({ file }: { file: OpenFile }) {
  const editor = editorOf(file);
  const declarations = objectAt(file.draft, PATH);
  const form = useSought(PATH.join("."));

  /** By position, since the row's new name may still be on its way to the server. */
  function changeRow(index: number, change: (declaration: Json) => Json) {
    editor.update((document) => {
      const [name, declaration] = Object.entries(objectAt(document, PATH))[index] ?? [];
      return name === undefined ? document : setAt(document, [...PATH, name], change(declaration ?? {}));
    }, `${PATH} ${index}`);
  }

  return (
    <div ref={form} className={classes.form}>
      <Text size="xs" c="dimmed">
        {PURPOSE}
      </Text>
      <Rows
        noun="global parameter"
        items={Object.entries(declarations)}
        columns="2fr 110px 3fr 28px"
        headings={["Name", "Type", "Value"]}
        nameOf={([name]) => name}
        onAdd={() =>
          editor.set([...PATH, unusedName("parameter", Object.keys(declarations))], {
            type: "string",
            value: "",
          })
        }
        onRemove={([name]) => editor.update((document) => setAt(document, [...PATH, name], undefined))}
      >
        {([name, declaration], index) => (
          <Part at={[...PATH, name]}>
            <NameInput
              aria-label={`Name of ${name}`}
              name={name}
              onRename={(newName) => rename({ kind: KIND, name, newName })}
            />
            <NativeSelect
              aria-label={`Type of ${name}`}
              data={optionsWith(TYPES, [textAt(declaration, ["type"])])}
              value={textAt(declaration, ["type"])}
              onChange={({ currentTarget: { value } }) => changeRow(index, (old) => retyped(old, value))}
            />
            <ValueInput
              key={textAt(declaration, ["type"])}
              label={`Value of ${name}`}
              typed={!isTextType(declaration)}
              empty=""
              value={at(declaration, ["value"])}
              onChange={(value) => changeRow(index, (old) => setAt(old, ["value"], value))}
            />
            <UsagesButton kind={KIND} name={name} />
          </Part>
        )}
      </Rows>
    </div>
  );
}
