import { SegmentedControl } from "@mantine/core";
import { asText, at, type Json, listAt, objectAt, type Path, setAt, textAt } from "../json/json";
import { sameName } from "../json/names";
import { useEditor } from "../pipeline/editor";
import type { Activity } from "../pipeline/graph";
import { useSelected, useView } from "../pipeline/view";
import { areEntries, Entries } from "./ReturnValue";
import { ChoiceWidget, JsonWidget, TypedText } from "./simpleWidgets";
import { isTextType, type Value } from "./values";
import type { WidgetProps } from "./widget";

const VARIABLE = "Pipeline variable";
const RETURN_VALUE = "Pipeline return value";
export const RETURN_FLAG = ["typeProperties", "setSystemVariable"];

const useVariables = () => objectAt(useView().document, ["properties", "variables"]);

const pathOf = (activity: Activity, widget: "variable" | "value") =>
  activity.declaration?.fields.find((field) => field.widget === widget)?.path;

const returns = ({ definition }: Activity) => sameName(asText(at(definition, RETURN_FLAG)), "true");

/** An activity that also has a `value` field may set the pipeline's return value in place of a variable. */
export function VariableWidget(props: WidgetProps) {
  const activity = useSelected();
  const editor = useEditor();
  const field = { ...props.field, choices: Object.keys(useVariables()) };
  const valuePath = pathOf(activity, "value");
  const nothingFound = "No variables yet. Click the empty canvas, then add one under Variables.";

  function aimAt(target: string, valuePath: Path) {
    const isReturn = target === RETURN_VALUE;
    const changes: [Path, Value][] = [
      [field.path, isReturn ? "pipelineReturnValue" : undefined],
      [valuePath, isReturn ? [] : undefined],
      [RETURN_FLAG, isReturn || undefined],
    ];
    editor.update((document) =>
      changes.reduce<Json>((result, [path, to]) => setAt(result, [...activity.path, ...path], to), document),
    );
  }

  return (
    <>
      {valuePath && (
        <SegmentedControl
          size="xs"
          aria-label="What to set"
          style={{ alignSelf: "start" }}
          data={[VARIABLE, RETURN_VALUE]}
          value={returns(activity) ? RETURN_VALUE : VARIABLE}
          onChange={(target) => aimAt(target, valuePath)}
        />
      )}
      {!(valuePath && returns(activity)) && <ChoiceWidget {...props} {...{ field, nothingFound }} />}
    </>
  );
}

/** Text is a string, unless the activity's variable is declared as something else. */
export function ValueWidget(props: WidgetProps) {
  const { value, onChange } = props;
  const activity = useSelected();
  const variables = useVariables();
  if (returns(activity)) {
    if (!areEntries(value ?? [])) return <JsonWidget {...props} />;
    return <Entries path="" value={listAt(value, [])} onChange={onChange} />;
  }
  const chosen = textAt(activity.definition, pathOf(activity, "variable") ?? []);
  const typed = !isTextType(Object.entries(variables).find(([name]) => sameName(name, chosen))?.[1]);
  return (
    <TypedText
      {...props}
      typed={typed}
      empty={typed ? undefined : ""}
      placeholder="A value, or an @expression"
    />
  );
}
