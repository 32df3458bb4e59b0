import { useState } from "react";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { useDraft } from "../json/useDraft";
import { steady } from "../ui/steady";
import { TextBox } from "./TextBox";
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
export const ValueInput = steady(function ValueInput({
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

  const Box = rules.dynamic || takesExpression ? ExpressionInput : TextBox;
  return <Box {...{ label, text, placeholder, invalid }} onChange={setText} />;
});
