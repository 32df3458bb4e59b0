import { Button, Group } from "@mantine/core";
import { IconEye, IconPlugConnected } from "@tabler/icons-react";
import { Fragment } from "react";
import { useFactory, useResourceType } from "../api/queries";
import type { FormField } from "../api/types";
import { BrowseButton } from "../exploring/Browser";
import { Findings, useFindings } from "../exploring/Findings";
import { SiteContext } from "../expressions/site";
import { ADD_SETTING, AddSetting } from "../forms/AddSetting";
import { Declarations } from "../forms/Declarations";
import { Field } from "../forms/Field";
import { FormRow, Messages } from "../forms/FormRow";
import { type Row, useFormTabs } from "../forms/FormTabs";
import { findReferenced, shownFields } from "../forms/fields";
import classes from "../forms/forms.module.css";
import { emptyAt, inferredFields } from "../forms/inferring";
import type { Subject } from "../forms/widget";
import { at, textAt } from "../json/json";
import { may } from "../people/me";
import { PanelTabs } from "../pipeline/PanelTabs";
import { problemsOf } from "../problems/ProblemList";
import { useProblems } from "../problems/useProblems";
import { ResourceFrame, ResourceJson } from "../resources/ResourceFrame";
import { useSteady } from "../ui/steady";
import { editorOf } from "../workspace/editing";
import type { OpenFile } from "../workspace/store";
import { completed } from "./completing";
import { Schema } from "./Schema";
import { StandInNote } from "./StandInNote";

const SCHEMA: Row = { path: ["properties", "schema"], tab: "Schema" };
const PARAMETERS: Row = { path: ["properties", "parameters"], tab: "Parameters" };
const NOT_SETTINGS = [
  ["properties", "annotations"],
  ["properties", "folder"],
];

const isLink = (field: FormField) => field.path.join() === "properties,linkedServiceName";

/** The editor of a dataset or a linked service. The form of a type that is not known here is inferred. */
export function ConnectionPage({ file }: { file: OpenFile }) {
  const { kind, draft } = file;
  const typeName = textAt(draft, ["properties", "type"]);
  const type = useResourceType(kind, typeName) ?? { label: typeName, family: null, fields: [], hides: [] };
  const isDataset = kind === "dataset";
  const link = type.fields.find(isLink);
  const { resources } = useFactory();
  const service = findReferenced(resources, "linkedService", link && at(draft, link.path));
  const hidden = useResourceType("linkedService", service?.type ?? "")?.hides ?? type.hides;
  const declared = shownFields(
    type.fields,
    draft,
    ({ path }) => !hidden.some((each) => `${each}` === `${path}`),
  );
  const tabbed = isDataset ? [SCHEMA, PARAMETERS] : [PARAMETERS];
  const covered = [...[...declared, ...tabbed].map((row) => row.path), ...NOT_SETTINGS];
  const more = declared.length ? "More" : "Connection";
  const inferred = inferredFields(draft, covered, more, resources);
  const fields = [...declared, ...inferred];

  const { set, setAndFollow } = editorOf(file);
  const subject: Subject = {
    definition: draft,
    fields,
    inferred,
    remove: (path) => set(path, undefined),
    set: (path, value) => set(path, value ?? emptyAt(path, inferred)),
    setReference: (path, value) => setAndFollow({ path: [], definition: draft }, path, value, completed),
  };
  const { tab, tabs, choose, problemsIn } = useFormTabs(
    [...fields, { ...ADD_SETTING, tab: more }, ...tabbed],
    ["JSON"],
    problemsOf(file, useProblems().data),
  );
  const site = useSteady({ kind, name: file.name });
  const findings = useFindings(file);

  function content() {
    if (tab === "JSON") return <ResourceJson file={file} />;
    if (tab === "Schema") return <Schema file={file} onImport={findings.importSchema} />;
    if (tab === "Parameters") {
      const purpose = `A parameter is given wherever this is used. Read one with @${kind}().name`;
      return <Declarations kind="parameter" owner={file} document={draft} purpose={purpose} />;
    }
    return (
      <div className={classes.form}>
        <StandInNote service={isDataset ? service?.name : file.name} />
        <Messages problems={problemsIn(undefined)} />
        {fields
          .filter((field) => field.tab === tab)
          .map((field) => (
            <Fragment key={field.path.join()}>
              <Field subject={subject} field={field} problems={problemsIn(field)} />
              {isLink(field) && may("author") && service && type.family !== "web" && (
                <FormRow id="explore" label="">
                  <Group gap="xs">
                    <BrowseButton dataset={file} noun={type.family === "files" ? "files" : "tables"} />
                    {type.family === "files" && (
                      <Button variant="default" onClick={findings.detect}>
                        Detect format
                      </Button>
                    )}
                  </Group>
                </FormRow>
              )}
            </Fragment>
          ))}
        {tab === more && <AddSetting subject={subject} within={["properties", "typeProperties"]} />}
      </div>
    );
  }

  const actions = (
    <>
      <Button
        variant={isDataset ? "default" : "filled"}
        leftSection={<IconPlugConnected size={15} />}
        onClick={findings.test}
      >
        Test connection
      </Button>
      {isDataset && (
        <Button leftSection={<IconEye size={15} />} onClick={findings.preview}>
          Preview data
        </Button>
      )}
    </>
  );
  return (
    <ResourceFrame
      file={file}
      label={type.label}
      actions={may("author") && actions}
      below={<Findings {...findings} />}
    >
      <PanelTabs label={`Settings of ${file.name}`} value={tab} onChange={choose} tabs={tabs}>
        <SiteContext value={site}>{content()}</SiteContext>
      </PanelTabs>
    </ResourceFrame>
  );
}
