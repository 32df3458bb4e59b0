/** What a pipeline returns: a list of `{key, value: {type, content}}`, nested for objects and arrays. */

import { NativeSelect } from "@mantine/core";
import { asText, at, isObject, type Json, listAt, type Path, setAt, textAt } from "../json/json";
import { checkNewName, sameName, unusedName } from "../json/names";
import { NameInput } from "../ui/NameInput";
import classes from "./forms.module.css";
import { Part } from "./Part";
import { Rows } from "./Rows";
import { optionsWith } from "./simpleWidgets";
import { ValueInput } from "./ValueInput";
import { expressionOf, textCodec, type Value } from "./values";

const SCALARS = ["String", "Expression", "Int", "Float", "Boolean"];
const ITEM_TYPES = [...SCALARS, "Array", "Object"];
const TYPES = [...ITEM_TYPES, "Null"];
const BLANK = { type: "String", content: "" };

const is = (typed: Value, ...types: string[]) =>
  types.some((type) => sameName(type, textAt(typed, ["type"])));
const isText = (typed: Value) => is(typed, "String", "Expression");

/** Whether the form can show all of it. */
export const areEntries = (value: Value) =>
  Array.isArray(value) && value.every((entry) => textAt(entry, ["key"]) && isTyped(at(entry, ["value"])));

function isTyped(typed: Value): boolean {
  const content = at(typed, ["content"]);
  if (is(typed, "Object")) return areEntries(content ?? []);
  if (is(typed, "Array")) return content == null || (Array.isArray(content) && content.every(isItem));
  return is(typed, ...TYPES) && !isObject(content) && !Array.isArray(content);
}

const isItem = (item: Json) => typeof item === "string" || isTyped(item);

/** A scalar's text is read again as the new type. Anything else starts afresh. */
function retyped(typed: Json, type: string): Json {
  const changed = setAt(typed, ["type"], type);
  const text = is(typed, ...SCALARS) ? asText(at(typed, ["content"]) ?? "") : "";
  const scalar = textCodec(null, { typed: !isText(changed), empty: "" }).parse(text);
  return setAt(changed, ["content"], is(changed, "Null") ? undefined : is(changed, ...SCALARS) ? scalar : []);
}

interface Props<T> {
  /** The keys that lead here, joined, to tell the controls apart. */
  path: string;
  value: T;
  onChange: (value: Json) => void;
}

export function Entries({ path, value, onChange }: Props<Json[]>) {
  const keys = value.map((entry) => textAt(entry, ["key"]));
  const pathOf = (index: number) => (path ? `${path}.${keys[index]}` : `${keys[index]}`);

  return (
    <Rows
      noun={path ? `${path} key` : "key"}
      items={keys}
      columns="1fr 110px 2fr"
      headings={path ? undefined : ["Name", "Type", "Value"]}
      nameOf={(key) => key}
      onAdd={() => onChange([...value, { key: unusedName("key", keys), value: BLANK }])}
      onRemove={(_, index) => onChange(setAt(value, [index], undefined))}
    >
      {(key, index) => (
        <>
          <NameInput
            aria-label={`Name of ${pathOf(index)}`}
            name={key}
            onRename={(to) => onChange(setAt(value, [index, "key"], checkNewName(to, keys)))}
          />
          <Typed
            steps={[index, "value"]}
            path={pathOf(index)}
            value={at(value, [index, "value"]) ?? BLANK}
            onChange={(typed) => onChange(setAt(value, [index, "value"], typed))}
          />
        </>
      )}
    </Rows>
  );
}

function Items({ path, value, onChange }: Props<Json[]>) {
  return (
    <Rows
      noun={`${path} item`}
      items={value}
      columns="110px 1fr"
      onAdd={() => onChange([...value, BLANK])}
      onRemove={(_, index) => onChange(setAt(value, [index], undefined))}
    >
      {(item, index) => (
        <Typed
          path={`${path}[${index}]`}
          steps={[index]}
          types={ITEM_TYPES}
          value={typeof item === "string" ? { ...BLANK, content: item } : item}
          onChange={(typed) => onChange(setAt(value, [index], typed))}
        />
      )}
    </Rows>
  );
}

/** Two cells of a row: the type and the content. */
function Typed({
  path,
  steps,
  value,
  onChange,
  types = TYPES,
}: Props<Json> & { steps: Path; types?: string[] }) {
  const type = textAt(value, ["type"]);
  const setContent = (content: Value) => onChange(setAt(value, ["content"], content));
  const List = is(value, "Object") ? Entries : Items;

  function setScalar(content: Value) {
    // As in every other text field, an @ is enough to make an expression.
    const isDynamic = is(value, "String") && expressionOf(content) !== undefined;
    onChange(setAt(isDynamic ? setAt(value, ["type"], "Expression") : value, ["content"], content));
  }

  return (
    <>
      <NativeSelect
        aria-label={`Type of ${path}`}
        data={optionsWith(types, [type])}
        value={type}
        onChange={(event) => onChange(retyped(value, event.currentTarget.value))}
      />
      {is(value, "Object", "Array") ? (
        <div className={classes.nested}>
          <Part at={[...steps, "content"]}>
            <List path={path} value={listAt(value, ["content"])} onChange={setContent} />
          </Part>
        </div>
      ) : is(value, "Null") ? (
        <span />
      ) : (
        <Part at={steps}>
          <ValueInput
            takesExpression
            key={`${isText(value)}`}
            label={`Value of ${path}`}
            typed={!isText(value)}
            empty=""
            value={at(value, ["content"])}
            onChange={setScalar}
          />
        </Part>
      )}
    </>
  );
}
