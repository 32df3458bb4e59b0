import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { CONDITION_LOOKS } from "../canvas/conditions";
import { type Condition, containersOf, withDescendants } from "../pipeline/graph";
import { openBranch, select } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { MARKS } from "./marks";
import classes from "./revisions.module.css";
import type { ChangeKind, Comparison, FieldChange, PipelineComparison } from "./types";

/** All that differs, or what does in the selected activities and inside them. */
export function ChangeList({
  pipeline,
  comparison,
}: {
  pipeline: PipelineComparison;
  comparison: Comparison;
}) {
  const { branch, selected } = useView();
  const names = new Set(selected.flatMap(withDescendants).map(({ key }) => key));
  const isShown = (name: string) => !selected.length || names.has(name);
  const activities = pipeline.activities.filter(({ name }) => isShown(name));
  const edges = pipeline.edges.filter(({ source, target }) => isShown(source) || isShown(target));
  const sections = Object.entries({
    Parameters: pipeline.parameters,
    Variables: pipeline.variables,
    Settings: pipeline.settings,
  }).filter(([, fields]) => fields.length && !selected.length);
  const isEmpty = !(activities.length || edges.length || sections.length);

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and may hold nothing else to focus
    <section className={classes.changes} aria-label="Changes" tabIndex={0}>
      <header>
        <h2>{selected.length ? `Changes in ${selected.map(({ key }) => key).join(", ")}` : "All changes"}</h2>
        {selected.length > 0 && (
          <Button variant="default" size="compact-xs" onClick={() => select(branch, [])}>
            Show all
          </Button>
        )}
      </header>
      {isEmpty && <p>{whyEmpty(comparison, selected.length > 0)}</p>}
      {activities.map(({ name, change, fields }) => (
        <div key={name}>
          <Entry change={change}>
            <ActivityName name={name} withPlace />
          </Entry>
          {(change === "changed" || selected.length > 0) && <Fields of={name} fields={fields} />}
        </div>
      ))}
      {edges.map(({ source, target, condition, change }) => (
        <Entry key={[source, target, condition].join("/")} change={change}>
          Edge from <ActivityName name={source} /> to <ActivityName name={target} /> on{" "}
          {(CONDITION_LOOKS[condition as Condition]?.label ?? condition).toLowerCase()}
        </Entry>
      ))}
      {sections.map(([title, fields]) => (
        <div key={title}>
          <Entry change="changed">
            <b>{title}</b>
          </Entry>
          <Fields of={title} fields={fields} />
        </div>
      ))}
    </section>
  );
}

function whyEmpty({ before, after, layoutChanged }: Comparison, hasSelection: boolean) {
  if (!after) return "The pipeline is deleted. This is the version that Restore brings back.";
  if (!before) return "This is the earliest revision, so there is nothing to compare it with.";
  return layoutChanged && !hasSelection ? "Only the layout differs." : "Nothing differs.";
}

function Entry({ change, children }: { change: ChangeKind; children: ReactNode }) {
  return (
    <div className={classes.entry}>
      <span style={{ borderColor: MARKS[change].color }}>{MARKS[change].label}</span> <span>{children}</span>
    </div>
  );
}

function ActivityName({ name, withPlace }: { name: string; withPlace?: boolean }) {
  const activity = useView().graph.activities.get(name);
  if (!activity) return <b>{name}</b>;
  const place = withPlace ? containersOf(activity.parent).map(({ key }) => key) : [];
  return (
    <>
      <button type="button" onClick={() => openBranch(activity.parent, [name])}>
        {name}
      </button>
      {place.length > 0 && ` in ${place.join(" › ")}`}
    </>
  );
}

function Fields({ of, fields }: { of: string; fields: FieldChange[] }) {
  return (
    <table className={classes.fields} aria-label={`Fields of ${of}`}>
      <thead>
        <tr>
          <th>Field</th>
          <th>Before</th>
          <th>After</th>
        </tr>
      </thead>
      <tbody>
        {fields.map(({ label, before, after }) => (
          <tr key={[label, before, after].join()}>
            <th scope="row">{label}</th>
            <td>{before === null ? <i>not set</i> : <del>{before}</del>}</td>
            <td>{after === null ? <i>not set</i> : <ins>{after}</ins>}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
