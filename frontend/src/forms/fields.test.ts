import { expect, test } from "vitest";
import type { FormField, ResourceSummary } from "../api/types";
import type { Json } from "../json/json";
import { shownFields, suitsDataset } from "./fields";

const field = (name: string, more: Partial<FormField>) =>
  ({
    path: [name],
    label: name,
    family: null,
    types: [],
    notFor: [],
    dataset: null,
    when: null,
    ...more,
  }) as FormField;

const FIELDS = [
  field("wildcard", { dataset: ["inputs"], family: "files" }),
  field("method", { dataset: ["inputs"], family: "files", types: ["Web"] }),
  field("query", { dataset: ["inputs"], family: "database" }),
  field("password", { when: { path: ["signIn"], values: ["Basic"] } }),
];
const RESOURCES = [
  { kind: "dataset", name: "Local", type: "Text", family: "files", serviceType: "Folder" },
  { kind: "dataset", name: "Remote", type: "Text", family: "files", serviceType: "web" },
] as ResourceSummary[];

const shown = (definition: Json) =>
  shownFields(FIELDS, definition, (each) => suitsDataset(each, definition, RESOURCES)).map(
    (each) => each.label,
  );

test("a field shows for its family of dataset, and for its types", () => {
  expect(shown({})).toEqual([]);
  expect(shown({ inputs: [{ referenceName: "local" }] })).toEqual(["wildcard"]);
  expect(shown({ inputs: [{ referenceName: "Remote" }] })).toEqual(["wildcard", "method"]);
});

test("a field shows while its condition may hold", () => {
  expect(shown({ signIn: "Anonymous" })).toEqual([]);
  expect(shown({ signIn: "basic" })).toEqual(["password"]);
  expect(shown({ signIn: "@dataset().how" })).toEqual(["password"]);
});

test("a field that has a value always shows", () => {
  expect(shown({ inputs: [{ referenceName: "Local" }], query: "select 1" })).toEqual(["wildcard", "query"]);
});
