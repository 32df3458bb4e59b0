import type { FormField, ResourceSummary } from "../api/types";
import { asText, at, isObject, type Json, textAt } from "../json/json";
import { sameName } from "../json/names";
import { keyOf } from "../workspace/store";
import { expressionOf, type Value } from "./values";

/** Older files give a bare name, or `{name}`. */
export const referencedName = (reference: Value) =>
  textAt(reference, ["referenceName"]) || textAt(reference, ["name"]) || textAt(reference, []);

/** What a field of either reference widget holds. */
export function referenceAt(definition: Json, path: string[]) {
  const value = at(definition, path);
  return Array.isArray(value) ? value[0] : value;
}

export function findReferenced(resources: ResourceSummary[], kind: string, reference: Value) {
  const key = keyOf({ kind, name: referencedName(reference) });
  return resources.find((resource) => keyOf(resource) === key);
}

export function suitsDataset(field: FormField, definition: Json, resources: ResourceSummary[]) {
  if (!field.dataset) return true;
  const dataset = findReferenced(resources, "dataset", referenceAt(definition, field.dataset));
  if (!dataset || (field.family && dataset.family !== field.family)) return false;
  const isOf = (type: string) => sameName(type, dataset.type) || sameName(type, dataset.serviceType);
  return (!field.types.length || field.types.some(isOf)) && !field.notFor.some(isOf);
}

/** An expression may give any value. */
function holds({ when }: FormField, definition: Json) {
  if (!when) return true;
  const value = at(definition, when.path);
  return expressionOf(value) !== undefined || when.values.some((each) => sameName(each, asText(value)));
}

/** The fields to draw. One that does not suit still shows if it has a value, so that nothing acts unseen. */
export function shownFields(fields: FormField[], definition: Json, suits: (field: FormField) => boolean) {
  const shown = fields
    .filter(
      (field) => (suits(field) && holds(field, definition)) || (at(definition, field.path) ?? "") !== "",
    )
    .map((field) => reachable(field, definition));
  return [...new Map(shown.map((field) => [field.path.join(), field])).values()];
}

/** Where an expression stands for a whole group of settings, such as a translator, it is the one field. */
function reachable(field: FormField, definition: Json): FormField {
  for (const [depth, key] of field.path.slice(0, -1).entries()) {
    const path = field.path.slice(0, depth + 1);
    const group = at(definition, path);
    if (group != null && (!isObject(group) || expressionOf(group) !== undefined)) {
      const help = "Clear this to set its parts one by one.";
      return {
        ...field,
        path,
        label: key,
        help,
        widget: "json",
        required: false,
        dynamic: true,
        default: null,
      };
    }
  }
  return field;
}

/** A field that the catalog does not give: text that takes an expression, unless told otherwise. */
export function plainField(path: string[], label: string, hints: Partial<FormField> = {}): FormField {
  const unconditional = {
    referenceKind: null,
    family: null,
    types: [],
    notFor: [],
    dataset: null,
    when: null,
  };
  const bare = { help: "", tab: "", required: false, default: null, choices: [], columns: [] };
  return { path, label, widget: "text", dynamic: true, ...unconditional, ...bare, ...hints };
}
