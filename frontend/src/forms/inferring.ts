/** Fields for the settings that a file has and no declaration covers, so that each can be edited in the form. */

import type { FormField, ResourceSummary } from "../api/types";
import { at, isObject, type Json, objectAt, type Path, textAt } from "../json/json";
import { sameName } from "../json/names";
import { kindOf, MAIN_KINDS } from "../resources/kinds";
import { plainField } from "./fields";
import { areNamedRows, areTexts } from "./tableWidgets";
import { expressionOf, isSecure, isText } from "./values";

const CREDENTIAL =
  /password|secret|token|credential|connectionString|(account|access|api|private|principal)key/i;
const TYPED_VALUE = [
  plainField(["type"], "Type", { default: "string", choices: ["string", "int", "float", "bool"] }),
  plainField(["value"], "Value"),
];

function inWords(key: string) {
  const words = key.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** `covered` are the paths that have a place elsewhere in the form. */
export function inferredFields(
  definition: Json,
  covered: string[][],
  tab: string,
  resources: ResourceSummary[],
) {
  const kinds = [...new Set([...MAIN_KINDS.keys(), ...resources.map((resource) => resource.kind)])];
  const startsWith = (path: string[], start: string[]) => start.every((step, index) => step === path[index]);

  function widgetOf(key: string, value: Json): Partial<FormField> | undefined {
    const type = textAt(value, ["type"]);
    const referenceKind = kinds.find((kind) => sameName(kindOf(kind).referenceType, type));
    if (referenceKind && typeof at(value, ["referenceName"]) === "string") {
      return { widget: "reference", referenceKind, required: true, dynamic: false };
    }
    if (typeof value === "boolean") return { widget: "switch", dynamic: false };
    const isStoredSecret = isSecure(value) || sameName(type, "AzureKeyVaultSecret");
    if (isStoredSecret || (isText(value) && CREDENTIAL.test(key))) return { widget: "secret" };
    if (isText(value)) return {};
    if (Array.isArray(value)) return { widget: areTexts(value) ? "texts" : "json", dynamic: false };
    if (!/parameters$/i.test(key)) return undefined;
    const rows = Object.values(value as object);
    if (rows.every(isText))
      return rows.length || key !== "parameters" ? { widget: "pairs", dynamic: false } : typedValues;
    return areNamedRows(value) && rows.every((row) => at(row, ["value"]) !== undefined)
      ? typedValues
      : undefined;
  }

  function within(group: string[], skipped: string[]): FormField[] {
    return Object.entries(objectAt(definition, group)).flatMap(([key, value]) => {
      const path = [...group, key];
      if (skipped.includes(key) || covered.some((each) => startsWith(path, each))) return [];
      const isGroup = isObject(value) && expressionOf(value) === undefined;
      if (covered.some((each) => startsWith(each, path))) return isGroup ? within(path, ["type"]) : [];
      const hints = widgetOf(key, value);
      if (!hints) return within(path, ["type"]);
      const label =
        path
          .filter((step) => !/^((type)?properties|policy)$/i.test(step))
          .map(inWords)
          .join(" › ") || key;
      const rest = hints.widget === "reference" ? within(path, ["type", "referenceName", "parameters"]) : [];
      return [plainField(path, label, { tab: path[0] === "policy" ? "General" : tab, ...hints }), ...rest];
    });
  }

  return within([], ["name", "type"]);
}

const typedValues = { widget: "entries", dynamic: false, columns: TYPED_VALUE } satisfies Partial<FormField>;

/** An inferred field that is cleared keeps its key, or it would vanish from under the cursor. */
export const emptyAt = (path: Path, inferred: FormField[]) =>
  inferred.some((field) => `${field.path}` === `${path}`) ? null : undefined;
