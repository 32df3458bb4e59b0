import { Textarea } from "@mantine/core";
import { useState } from "react";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { useDraft } from "../json/useDraft";
import { expressionOf, type TextRules, textCodec, type Value } from "./values";

interface Props extends TextRules {
  label: string;
  value: Value;
  onChange: (value: Value) => void;
  placeholder?: string;
  invalid?: boolean;
  /** For a value that is evaluated although it is stored as bare text. */
  takesExpression?: boolean;
}

/** One line, or a few, that holds a literal or an expression. */
export function ValueInput({
  label,
  value,
  onChange,
  placeholder,
  invalid,
  takesExpression,
  ...rules
}: Props) {
  const isExpression = expressionOf(value) !== undefined;
  // A number or a list that came with the file does not turn into a string by being edited.
  const [cameTyped] = useState(value != null && typeof value !== "string" && !isExpression);
  const codec = textCodec(value, { ...rules, typed: rules.typed || cameTyped });
  const { text, setText } = useDraft(value, onChange, codec);

  if (rules.dynamic || takesExpression) {
    return <ExpressionInput {...{ label, text, placeholder, invalid }} onChange={setText} />;
  }
  return (
    <Textarea
      autosize
      maxRows={8}
      flex={1}
      spellCheck={false}
      aria-label={label}
      placeholder={placeholder}
      error={invalid}
      value={text}
      onChange={(event) => setText(event.currentTarget.value)}
    />
  );
}
