import { Anchor, Code, Group, Paper, Select, Text } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { Link } from "wouter";
import { useFactory } from "../api/queries";
import type { Problem } from "../api/types";
import { Messages } from "../forms/FormRow";
import { referencedName } from "../forms/fields";
import classes from "../forms/forms.module.css";
import { Pairs } from "../forms/Pairs";
import { Part, useSought } from "../forms/Part";
import { useDeclaredParameters } from "../forms/referenceWidgets";
import { optionsWith } from "../forms/simpleWidgets";
import { expressionOf } from "../forms/values";
import { at, type Json, listAt, objectAt, type Path, setAt } from "../json/json";
import { namesOf } from "../resources/kinds";
import { resourceUrl } from "../shell/routes";
import { IconButton } from "../ui/IconButton";
import { editorOf } from "../workspace/editing";
import type { OpenFile } from "../workspace/store";
import type { TriggerType } from "./queries";

export const targetsPath = (type: TriggerType) => [
  "properties",
  type.hasOnePipeline ? "pipeline" : "pipelines",
];

function targetPaths(document: Json, type: TriggerType): Path[] {
  const path = targetsPath(type);
  if (type.hasOnePipeline) return at(document, path) ? [path] : [];
  return listAt(document, path).map((_, index) => [...path, index]);
}

const referenceTo = (referenceName: string) => ({ referenceName, type: "PipelineReference" });

export function withTarget(document: Json, type: TriggerType, pipeline: string) {
  const path = [...targetsPath(type), ...(type.hasOnePipeline ? [] : [targetPaths(document, type).length])];
  return setAt(document, path, { pipelineReference: referenceTo(pipeline), parameters: {} });
}

/** ADF writes a trigger's expressions as bare text. */
const bare = (values: Json) =>
  Object.fromEntries(
    Object.entries(objectAt(values, [])).map(([name, each]) => [name, expressionOf(each) ?? each]),
  );

/** The pipelines that a trigger runs, with the values of their parameters. */
export function Targets({
  file,
  type,
  problems,
}: {
  file: OpenFile;
  type: TriggerType;
  problems: Problem[];
}) {
  const pipelines = namesOf(useFactory().resources, "pipeline", null);
  const paths = targetPaths(file.draft, type);
  const sought = useSought(targetsPath(type).join("."));
  return (
    <div ref={sought} className={classes.form}>
      <Messages problems={problems} />
      {paths.map((path) => (
        <Target key={`${paths.length} ${path}`} {...{ file, path, pipelines }} />
      ))}
      {!(type.hasOnePipeline && paths.length) && (
        <Select
          key={paths.length}
          searchable
          maw={360}
          aria-label="Add a pipeline"
          placeholder="Add a pipeline"
          nothingFoundMessage="No pipeline fits."
          data={pipelines}
          value={null}
          onChange={(name) => name && editorOf(file).update((document) => withTarget(document, type, name))}
        />
      )}
      <Text size="xs" c="dimmed" lh={2}>
        A parameter takes a value, or an expression that is evaluated at each firing:
        {type.gives.map((text) => (
          <Code key={text} ml={6}>
            {text}
          </Code>
        ))}
      </Text>
    </div>
  );
}

function Target({ file, path, pipelines }: { file: OpenFile; path: Path; pipelines: string[] }) {
  const { set } = editorOf(file);
  const reference = at(file.draft, [...path, "pipelineReference"]);
  const name = referencedName(reference);
  const declared = useDeclaredParameters("pipeline", reference);
  return (
    <Paper withBorder p="xs" role="group" aria-label={`Pipeline ${name}`} className={classes.control}>
      <Group gap="xs" wrap="nowrap">
        <Select
          searchable
          flex={1}
          aria-label="Pipeline"
          data={optionsWith(pipelines, [name])}
          allowDeselect={false}
          value={name || null}
          onChange={(chosen) => chosen && set([...path, "pipelineReference"], referenceTo(chosen))}
        />
        <Anchor component={Link} size="xs" href={resourceUrl({ kind: "pipeline", name })}>
          Open
        </Anchor>
        <IconButton label={`Remove ${name}`} icon={IconTrash} onClick={() => set(path, undefined)} />
      </Group>
      <Part at={[...path, "parameters"]}>
        <Pairs
          caption="Parameters"
          declared={declared}
          value={at(file.draft, [...path, "parameters"])}
          onChange={(values) => set([...path, "parameters"], bare(values))}
        />
      </Part>
    </Paper>
  );
}
