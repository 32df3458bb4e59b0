import type { ComponentType } from "react";
import type { FormField } from "../api/types";
import type { Json, Path } from "../json/json";
import type { Value } from "./values";

/** What a form edits: an activity, or a resource's document. */
export interface Subject {
  definition: Json;
  fields: FormField[];
  /** Those of `fields` that only the file has. */
  inferred: FormField[];
  remove: (path: Path) => void;
  set: (path: Path, value: Value) => void;
  /** Also fills in what follows from the resource that is referred to. */
  setReference: (path: Path, value: Value) => void;
}

export interface WidgetProps {
  field: FormField;
  subject: Subject;
  value: Value;
  onChange: (value: Value) => void;
  invalid: boolean;
  /** For a widget that has fields of its own inside. */
  controlFor: (field: FormField, value: Value) => ComponentType<WidgetProps>;
}
