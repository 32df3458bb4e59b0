import { Button } from "@mantine/core";
import { Link } from "wouter";
import { useCatalog } from "../api/queries";
import { SiteContext } from "../expressions/site";
import { Field } from "../forms/Field";
import { Messages } from "../forms/FormRow";
import { useFormTabs } from "../forms/FormTabs";
import { shownFields } from "../forms/fields";
import classes from "../forms/forms.module.css";
import type { Subject } from "../forms/widget";
import { textAt } from "../json/json";
import { sameName } from "../json/names";
import { PanelTabs } from "../pipeline/PanelTabs";
import { isError } from "../problems/ProblemIcon";
import { problemsOf } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { ResourceFrame, ResourceJson } from "../resources/ResourceFrame";
import { triggerRunsUrl } from "../shell/routes";
import { editorOf } from "../workspace/editing";
import type { OpenFile } from "../workspace/store";
import { NextFirings } from "./NextFirings";
import { type TriggerType, useTrigger } from "./queries";
import { StartOrStop, StateBadge } from "./State";
import { Targets, targetsPath } from "./Targets";

/** A type that cannot fire here is edited as JSON. */
export function TriggerPage({ file }: { file: OpenFile }) {
  const typeName = textAt(file.draft, ["properties", "type"]);
  const type = useCatalog().triggers.find((each) => sameName(each.type, typeName));
  return type ? <Editor file={file} type={type} /> : <ResourceFrame file={file} label={typeName} />;
}

function Editor({ file, type }: { file: OpenFile; type: TriggerType }) {
  const { draft, name } = file;
  const trigger = useTrigger(name);
  const problems = problemsOf(file, useProblems().data);
  const fields = shownFields(type.fields, draft, () => true);
  const targets = { path: targetsPath(type), tab: type.hasOnePipeline ? "Pipeline" : "Pipelines" };
  const { tab, tabs, choose, problemsIn } = useFormTabs([...fields, targets], ["JSON"], problems);
  const { set } = editorOf(file);
  const subject: Subject = {
    definition: draft,
    fields,
    // A list that is emptied goes, and with it a field that does not suit the frequency.
    set: (path, value) => set(path, Array.isArray(value) && !value.length ? undefined : value),
    setReference: set,
    inferred: [],
    remove: (path) => set(path, undefined),
  };

  function content() {
    if (tab === "JSON") return <ResourceJson file={file} />;
    if (tab === targets.tab) return <Targets file={file} type={type} problems={problemsIn(targets)} />;
    return (
      <div className={classes.form}>
        <Messages problems={problemsIn(undefined)} />
        {fields.map((field) => (
          <Field key={field.path.join()} subject={subject} field={field} problems={problemsIn(field)} />
        ))}
      </div>
    );
  }

  const actions = trigger && (
    <>
      <StateBadge trigger={trigger} />
      <StartOrStop trigger={trigger} />
      <Button component={Link} variant="default" flex="none" href={triggerRunsUrl({ trigger: name })}>
        Its runs
      </Button>
    </>
  );
  const aside = <NextFirings draft={draft} trigger={trigger} hasErrors={problems.some(isError)} />;
  return (
    <ResourceFrame file={file} label={type.label} actions={actions} aside={aside}>
      <PanelTabs label={`Settings of ${name}`} value={tab} onChange={choose} tabs={tabs}>
        <SiteContext value={{ kind: file.kind, name }}>{content()}</SiteContext>
      </PanelTabs>
    </ResourceFrame>
  );
}
