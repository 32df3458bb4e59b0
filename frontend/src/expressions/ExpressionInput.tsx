import { Textarea } from "@mantine/core";
import type { Site } from "./site";

interface Props {
  label: string;
  text: string;
  onChange: (text: string) => void;
  placeholder?: string;
  invalid?: boolean;
  /** Outside a form, which knows its own. */
  site?: Site;
}

export function ExpressionInput({ label, text, onChange, placeholder, invalid }: Props) {
  return (
    <Textarea
      autosize
      spellCheck={false}
      aria-label={label}
      placeholder={placeholder}
      error={invalid}
      value={text}
      onChange={(event) => onChange(event.currentTarget.value)}
    />
  );
}
