import { useCatalog, useFactory } from "../api/queries";
import type { Problem } from "../api/types";
import { SiteContext } from "../expressions/site";
import { useSite } from "../expressions/useSite";
import { JsonEditor } from "../json/JsonEditor";
import { useEditor } from "../pipeline/editor";
import type { Activity } from "../pipeline/graph";
import { PanelTabs } from "../pipeline/PanelTabs";
import { useView } from "../pipeline/view";
import { isError } from "../problems/ProblemIcon";
import { Output } from "../runs/Output";
import { useHasRun } from "../runs/watching";
import { NameInput } from "../ui/NameInput";
import { useSteady } from "../ui/steady";
import { ADD_SETTING, AddSetting } from "./AddSetting";
import { Dependencies } from "./Dependencies";
import { Field } from "./Field";
import { FormRow, Messages } from "./FormRow";
import { type Row, useFormTabs } from "./FormTabs";
import { plainField, shownFields, suitsDataset } from "./fields";
import classes from "./forms.module.css";
import { emptyAt, inferredFields } from "./inferring";
import { Retyping } from "./Retyping";
import { RETURN_FLAG } from "./variableWidgets";
import type { Subject } from "./widget";

const GENERAL = "General";
const NAME: Row = { path: ["name"], tab: GENERAL };
const DEPENDS_ON: Row = { path: ["dependsOn"], tab: GENERAL };
const USER_PROPERTIES = plainField(["userProperties"], "User properties", {
  tab: "User properties",
  widget: "table",
  dynamic: false,
  help: "Labels that Azure's monitor shows beside each run of this activity. It takes five.",
  columns: [
    plainField(["name"], "Name", { required: true, dynamic: false }),
    plainField(["value"], "Value", { required: true }),
  ],
});

interface Props {
  activity: Activity;
  /** The tab that was last chosen, on this activity or another. */
  preferredTab: string;
  onTabChange: (tab: string) => void;
}

export function ActivityForm({ activity, preferredTab, onTabChange }: Props) {
  const view = useView();
  const editor = useEditor();
  const hasRun = useHasRun();
  const { resources } = useFactory();
  const { definition, declaration } = activity;
  // The name has a row of its own, since changing it is a refactoring.
  const common = useCatalog().commonFields.filter((field) => field.path[0] !== "name");
  const declared = shownFields([...common, ...(declaration?.fields ?? [])], definition, (field) =>
    suitsDataset(field, definition, resources),
  );
  const covered = [...[DEPENDS_ON, USER_PROPERTIES, ...declared].map((row) => row.path), RETURN_FLAG];
  const more = declaration ? "More" : "Settings";
  const inferred = inferredFields(definition, covered, more, resources);
  const fields = [...declared, ...inferred, USER_PROPERTIES];
  const problems = view.problems.filter((problem) => problem.activity === activity.name);
  const site = useSteady(useSite(activity));
  const subject: Subject = {
    definition,
    fields,
    inferred,
    remove: (path) => editor.setField(activity, path, undefined),
    set: (path, value) => editor.setField(activity, path, value ?? emptyAt(path, inferred)),
    setReference: (path, value) => editor.setReference(activity, path, value),
  };
  const { tab, tabs, choose, problemsIn } = useFormTabs(
    [NAME, DEPENDS_ON, ...declared, ...inferred, { ...ADD_SETTING, tab: more }, USER_PROPERTIES],
    hasRun ? ["JSON", "Output"] : ["JSON"],
    problems,
    preferredTab,
  );

  function chooseTab(chosen: string) {
    choose(chosen);
    onTabChange(chosen);
  }

  function content() {
    if (tab === "Output") return <Output />;
    if (tab === "JSON") {
      return (
        <JsonEditor
          isActivity
          problems={problems}
          label="Activity JSON"
          documentId={`${view.name}/${activity.key}`}
          value={activity.definition}
          onChange={(definition) => editor.set(activity.path, definition)}
        />
      );
    }
    return (
      <div className={classes.form}>
        <Messages problems={problemsIn(undefined)} />
        {fields.some((field) => field.tab === tab && field.referenceKind === "dataset") && (
          <Retyping subject={subject} />
        )}
        {tab === GENERAL && <NameRow activity={activity} problems={problemsIn(NAME)} />}
        {fields
          .filter((field) => field.tab === tab)
          .map((field) => (
            <Field key={field.path.join()} subject={subject} field={field} problems={problemsIn(field)} />
          ))}
        {tab === more && <AddSetting subject={subject} within={["typeProperties"]} />}
        {tab === GENERAL && (
          <FormRow id="dependsOn" label="Runs after" problems={problemsIn(DEPENDS_ON)}>
            <Dependencies activity={activity} />
          </FormRow>
        )}
      </div>
    );
  }

  return (
    <PanelTabs label={`Settings of ${activity.key}`} value={tab} onChange={chooseTab} tabs={tabs}>
      <SiteContext value={site}>{content()}</SiteContext>
    </PanelTabs>
  );
}

function NameRow({ activity, problems }: { activity: Activity; problems: Problem[] }) {
  const editor = useEditor();
  const help =
    activity.declaration?.description ??
    "This type does not run here. The form has the settings that its file has.";
  return (
    <FormRow required id="name" label="Name" help={help} problems={problems}>
      <NameInput
        aria-label="Name"
        name={activity.name}
        error={problems.some(isError)}
        onRename={(newName) => editor.renameActivity(activity, newName)}
      />
    </FormRow>
  );
}
