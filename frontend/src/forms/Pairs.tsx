import type { ReactNode } from "react";
import { at, type Json, objectAt, renameKey, setAt } from "../json/json";
import { checkNewName, sameName, unusedName } from "../json/names";
import classes from "./forms.module.css";
import { Part } from "./Part";
import { RowName } from "./RowName";
import { Rows } from "./Rows";
import { ValueInput } from "./ValueInput";
import { isSecure, isTextType, type TextRules, textCodec, type Value } from "./values";

interface Props {
  value: Value;
  onChange: (value: Json) => void;
  /** Parameters that the receiver declares. Each has a row whether or not it is given. */
  declared?: Json;
  /** Whether names can be added besides. */
  open?: boolean;
  caption?: string;
  noun?: string;
  headings?: string[];
  /** How the text of an added entry is read. */
  rules?: TextRules;
  /** Another control for an added entry's value. */
  control?: (name: string, value: Value, onChange: (value: Value) => void) => ReactNode;
}

export function Pairs(props: Props) {
  const {
    value,
    onChange,
    declared,
    open,
    caption,
    noun = "entry",
    headings,
    rules = { dynamic: true },
  } = props;
  const pairs = objectAt(value, []);
  const names = Object.keys(pairs);
  const declarations = Object.entries(objectAt(declared, []));
  const others = names.filter((name) => !declarations.some(([each]) => sameName(each, name)));
  const set = (name: string, item: Value) => onChange(setAt(pairs, [name], item));

  return (
    <>
      {caption && declarations.length > 0 && <div className={classes.headings}>{caption}</div>}
      {declarations.map(([declaredName, declaration]) => {
        const name = names.find((each) => sameName(each, declaredName)) ?? declaredName;
        const fallback = isSecure(declaration)
          ? ""
          : textCodec(null, {}).format(at(declaration, ["defaultValue"]));
        return (
          <div key={name} className={classes.argument}>
            <span title={name}>{name}</span>
            <Part at={[name]}>
              <ValueInput
                dynamic
                typed={!isTextType(declaration)}
                label={`Value of ${name}`}
                placeholder={fallback}
                value={at(pairs, [name])}
                onChange={(item) => set(name, item)}
              />
            </Part>
          </div>
        );
      })}
      <Rows
        noun={noun}
        headings={headings}
        items={others}
        columns="1fr 2fr"
        nameOf={(name) => name}
        onAdd={open ? () => set(unusedName("name", names), "") : undefined}
        onRemove={(name) => set(name, undefined)}
      >
        {(name) => (
          <>
            <RowName
              name={name}
              onRename={(newName) => onChange(renameKey(pairs, name, checkNewName(newName, names)))}
            />
            <Part at={[name]}>
              {props.control?.(name, at(pairs, [name]), (item) => set(name, item ?? "")) ?? (
                <ValueInput
                  {...rules}
                  empty=""
                  label={`Value of ${name}`}
                  value={at(pairs, [name])}
                  onChange={(item) => set(name, item)}
                />
              )}
            </Part>
          </>
        )}
      </Rows>
    </>
  );
}
