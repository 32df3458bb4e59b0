import { MultiSelect, Select, Switch } from "@mantine/core";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { JsonEditor } from "../json/JsonEditor";
import { asText, listAt } from "../json/json";
import { sameName } from "../json/names";
import { type Codec, useDraft } from "../json/useDraft";
import { Suggested } from "./Suggested";
import { ValueInput } from "./ValueInput";
import { charactersCodec, isPlain, isText, type TextRules, textCodec, type Value } from "./values";
import type { WidgetProps } from "./widget";

const defaultText = ({ field }: WidgetProps) =>
  isPlain(field.default as never) ? asText(field.default ?? "") : "";

export function TypedText({ placeholder, ...props }: WidgetProps & TextRules & { placeholder?: string }) {
  const { field, value, onChange, invalid, typed, empty } = props;
  const hint = defaultText(props) || placeholder;
  const rules = { dynamic: field.dynamic, typed, empty };
  return <ValueInput label={field.label} {...{ value, onChange, invalid }} placeholder={hint} {...rules} />;
}

export const TextWidget = (props: WidgetProps) =>
  props.field.choices.length && isText(props.value) ? (
    <Suggesting {...props} codec={textCodec(props.value, { dynamic: props.field.dynamic })} />
  ) : (
    <TypedText {...props} />
  );

export const CharactersWidget = (props: WidgetProps) => (
  <Suggesting
    {...props}
    field={{ ...props.field, choices: [...props.field.choices, ""] }}
    codec={charactersCodec(props.value)}
  />
);

export const NumberWidget = (props: WidgetProps) => <TypedText {...props} typed />;

export const ExpressionWidget = (props: WidgetProps) => (
  <TypedText {...props} placeholder="An expression starts with @" />
);

function Suggesting({ field, value, onChange, invalid, codec }: WidgetProps & { codec: Codec<Value> }) {
  const { text, setText } = useDraft(value, onChange, codec);
  const input = (
    <Suggested
      aria-label={field.label}
      data={[...new Set(field.choices.map(codec.format))]}
      placeholder={field.default ? codec.format(field.default as string) : ""}
      error={invalid}
      value={text}
      onChange={setText}
    />
  );
  if (!field.dynamic) return input;
  return (
    <ExpressionInput label={field.label} invalid={invalid} text={text} onChange={setText}>
      {input}
    </ExpressionInput>
  );
}

export function SwitchWidget({ field, value, onChange }: WidgetProps) {
  return (
    <Switch
      mt={5}
      withThumbIndicator={false}
      aria-label={field.label}
      checked={sameName(asText(value ?? field.default), "true")}
      onChange={(event) => onChange(event.currentTarget.checked)}
    />
  );
}

/** The options, spelt as the file spells them, with any that the file has besides. */
export function optionsWith(options: readonly string[], chosen: string[]) {
  const spelt = options.map((option) => chosen.find((each) => sameName(each, option)) ?? option);
  return [...new Set([...spelt, ...chosen])].filter(Boolean);
}

export function ChoiceWidget(props: WidgetProps & { nothingFound?: string }) {
  const { field, value, onChange, invalid } = props;
  const chosen = asText(value ?? defaultText(props));
  return (
    <Select
      aria-label={field.label}
      data={optionsWith(field.choices, [chosen])}
      placeholder="Choose"
      nothingFoundMessage={props.nothingFound}
      allowDeselect={false}
      clearable={!field.required && value != null}
      error={invalid}
      value={chosen || null}
      onChange={(choice) => onChange(choice ?? undefined)}
    />
  );
}

export function ChoicesWidget({ field, value, onChange, invalid }: WidgetProps) {
  const chosen = listAt(value, []).map(asText);
  const data = optionsWith(field.choices, chosen);
  return (
    <MultiSelect aria-label={field.label} data={data} error={invalid} value={chosen} onChange={onChange} />
  );
}

export function CodeWidget(props: WidgetProps) {
  const { field, value, onChange } = props;
  const { text, setText } = useDraft(value, onChange, textCodec(value, { dynamic: field.dynamic }));
  if (!isText(value)) return <JsonWidget {...props} />;
  return (
    <ExpressionInput isCode label={field.label} invalid={props.invalid} text={text} onChange={setText} />
  );
}

export function JsonWidget({ field, value, onChange }: WidgetProps) {
  return <JsonEditor label={field.label} value={value} onChange={onChange} />;
}
