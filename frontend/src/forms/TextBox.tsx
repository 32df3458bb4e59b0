import { Input } from "@mantine/core";
import classes from "./forms.module.css";

export interface TextProps {
  label: string;
  text: string;
  onChange: (text: string) => void;
  placeholder?: string;
  invalid?: boolean;
}

/** It grows with its text by CSS, since measuring each box of a long form is slow. */
export function TextBox({ label, text, onChange, placeholder, invalid }: TextProps) {
  return (
    <Input
      multiline
      component="textarea"
      rows={1}
      flex={1}
      miw={0}
      spellCheck={false}
      classNames={{ input: classes.textBox }}
      aria-label={label}
      aria-invalid={invalid}
      placeholder={placeholder}
      error={invalid}
      value={text}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
