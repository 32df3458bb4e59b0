import { Anchor, Input, PasswordInput, Text } from "@mantine/core";
import { IconKey } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { type ChangeEvent, type ClipboardEvent, useState } from "react";
import { api, body } from "../api/client";
import { FROM_FILES, queryClient } from "../api/queries";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { asText, at, type Json, textAt } from "../json/json";
import { sameName } from "../json/names";
import { may } from "../people/me";
import { attempt } from "../ui/notify";
import { useCommit } from "../ui/useCommit";
import { inTurn } from "../workspace/saving";
import { Pairs } from "./Pairs";
import { expressionOf, isSecure, type Value } from "./values";
import type { WidgetProps } from "./widget";

/** What a file may hold in the place of typed text. It may have had to create a vault's linked service. */
export function conceal(request: Promise<{ value: unknown }>, onChange: (value: Value) => void) {
  return inTurn(async () => {
    onChange(((await request).value ?? undefined) as Value);
    queryClient.invalidateQueries({ queryKey: [FROM_FILES] });
  });
}

/** Nothing typed here is saved until it is whole and the server has taken any secret out of it. */
export function SecretWidget({ field, subject, value, onChange, invalid }: WidgetProps) {
  const [isVisible, setVisible] = useState(!!expressionOf(value));
  const secretName = at(value, ["secretName"]);
  const inFile = secretName ? "" : textOf(isSecure(value) ? at(value, ["value"]) : value);
  const failureTitle = `Cannot store ${field.label}`;
  const { error, ...input } = useCommit(inFile, failureTitle, store);

  function store(text: string) {
    const request = {
      owner: textAt(subject.definition, ["name"]),
      path: field.path,
      text,
      current: value ?? null,
    };
    return conceal(body(api.POST("/api/conceal/", { body: request })), onChange);
  }

  /** An input would drop the line breaks of a private key. */
  function pasteLines(event: ClipboardEvent) {
    const text = event.clipboardData.getData("text");
    if (!text.trim().includes("\n")) return;
    event.preventDefault();
    attempt(failureTitle, () => store(text));
  }

  return (
    <>
      {isVisible && expressionOf(inFile) ? (
        // biome-ignore lint/a11y/noStaticElementInteractions: the events are those of the editor inside
        <div onBlur={input.onBlur}>
          <ExpressionInput
            isSecret
            label={field.label}
            invalid={!!error || invalid}
            text={input.value}
            onChange={(value) =>
              input.onChange({ currentTarget: { value } } as ChangeEvent<HTMLInputElement>)
            }
          />
          {error && <Input.Error>{error}</Input.Error>}
        </div>
      ) : (
        <PasswordInput
          {...input}
          aria-label={field.label}
          onPaste={pasteLines}
          autoComplete="new-password"
          placeholder={secretName ? "Type to replace it" : undefined}
          error={error ?? invalid}
          visible={isVisible}
          onVisibilityChange={setVisible}
          visibilityToggleButtonProps={{ "aria-label": `Show ${field.label}`, tabIndex: 0 }}
        />
      )}
      {secretName !== undefined && <Stored name={textOf(secretName)} onRemove={() => onChange(undefined)} />}
    </>
  );
}

export const SecretsWidget = ({ field, ...props }: WidgetProps) => (
  <Pairs
    open
    value={props.value}
    onChange={props.onChange}
    control={(name, value, onChange) => (
      <div>
        <SecretWidget
          {...props}
          {...{ value, onChange }}
          field={{ ...field, label: `Value of ${name}`, path: [...field.path, name] }}
        />
      </div>
    )}
  />
);

const textOf = (value: Json | undefined) => expressionOf(value) ?? asText(value ?? "");

function Stored({ name, onRemove }: { name: string; onRemove: () => void }) {
  const { data } = useQuery({
    queryKey: [FROM_FILES, "secrets"],
    queryFn: () => body(api.GET("/api/secrets/")),
    enabled: may("author"),
  });
  const isStored = data?.names.some((each) => sameName(each, name)) ?? true;
  return (
    <Text size="xs" c="dimmed">
      <IconKey size={13} style={{ verticalAlign: -2 }} /> The file refers to the secret <b>{name}</b>,{" "}
      {isStored ? "which is stored encrypted." : "which is not in the store here."}{" "}
      <Anchor inherit component="button" type="button" onClick={onRemove}>
        Remove
      </Anchor>
    </Text>
  );
}
