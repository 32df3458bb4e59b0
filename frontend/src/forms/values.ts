/** How what is typed in a field becomes JSON, and back. */

import { isDynamicText } from "../expressions/site";
import { asText, at, isObject, type Json, objectAt, textAt, tryParse } from "../json/json";
import { sameName } from "../json/names";
import type { Codec } from "../json/useDraft";

export type Value = Json | undefined;

/** The text of an expression, in either of the ways that ADF writes one. */
export function expressionOf(value: Value): string | undefined {
  if (typeof value === "string") return isDynamicText(value) ? value : undefined;
  const text = at(value, ["value"]);
  return sameName(textAt(value, ["type"]), "Expression") && typeof text === "string" ? text : undefined;
}

function asExpression(text: string, previous: Value): Json {
  const kept = expressionOf(previous) === undefined ? {} : objectAt(previous, []);
  return { ...kept, value: text, type: "Expression" };
}

export const isPlain = (value: Value) => !isObject(value) && !Array.isArray(value);

export const isText = (value: Value) => isPlain(value) || expressionOf(value) !== undefined;

export interface TextRules {
  /** Whether text with an `@` is an expression. */
  dynamic?: boolean;
  /** Whether text that is valid JSON means that JSON, as `5` or `[1]` do, instead of a string. */
  typed?: boolean;
  /** What an empty field stores. Nothing, unless given. */
  empty?: Json;
}

export function textCodec(previous: Value, { dynamic, typed, empty }: TextRules): Codec<Value> {
  return {
    format(value) {
      const looksTyped = typed && typeof value === "string" && tryParse(value) !== undefined;
      return looksTyped ? JSON.stringify(value) : (expressionOf(value) ?? asText(value ?? ""));
    },
    parse(text) {
      if (!text) return empty;
      const json = typed ? tryParse(text) : undefined;
      if (json !== undefined && isExact(json)) return json;
      return dynamic && isDynamicText(text) ? asExpression(text, previous) : text;
    },
  };
}

const NO_CHARACTER = "(none)";

/** For delimiters, where a tab is written \t, and the empty string differs from a key that is left out. */
export function charactersCodec(previous: Value): Codec<Value> {
  const plain = textCodec(previous, { dynamic: true });
  return {
    format(value) {
      if (value === "") return NO_CHARACTER;
      return plain.format(value).replace(/\p{Cc}/gu, (character) => JSON.stringify(character).slice(1, -1));
    },
    parse(text) {
      if (text === NO_CHARACTER) return "";
      return plain.parse(text.replace(/\\([tnr]|u[\da-f]{4})/g, (escaped) => JSON.parse(`"${escaped}"`)));
    },
  };
}

/** A number too long for JavaScript stays text, which the server converts without loss. */
const isExact = (json: Json) => typeof json !== "number" || Math.abs(json) <= Number.MAX_SAFE_INTEGER;

export const isTextType = (declaration: Value) => /^(secure)?(string)?$/i.test(textAt(declaration, ["type"]));

export const isSecure = (declaration: Value) => sameName(textAt(declaration, ["type"]), "SecureString");
