import { TextInput } from "@mantine/core";
import { api } from "../api/client";
import { useCommit } from "../ui/useCommit";
import classes from "./debugging.module.css";
import { goToStop, iterationsAt } from "./opening";
import { Fault, Hint, Section, Value, ValueSection } from "./Section";
import { refreshStop, useSession } from "./session";
import type { Stop } from "./types";
import { Watches } from "./Watches";

export function StopDetails({ stop }: { stop: Stop }) {
  const { variableTexts = {} } = useSession();
  const { attempt, reason, note, parameters } = stop;
  const hasFailed = reason === "failure";
  return (
    <>
      <p role="status" aria-label="Stop" className={classes.stop}>
        Paused {hasFailed ? "on the failure of" : "before"} <b>{attempt.activityName}</b>
      </p>
      {(note || attempt.error) && (
        <Section title="Error">
          <Fault>{attempt.error?.message ?? note}</Fault>
          <Hint>
            This run keeps the files and pins that it began with. After an edit, let it end and rerun from
            failure.
          </Hint>
        </Section>
      )}
      <ValueSection title="Input" value={attempt.input} />
      <ValueSection title="Output" value={attempt.output} />
      {stop.hasItem && (
        <Section title="Item">
          <Value value={stop.item} />
        </Section>
      )}
      {Object.keys(variableTexts).length > 0 && (
        <Section title="Variables">
          {Object.entries(variableTexts).map(([name, text]) => (
            <Variable key={`${attempt.pipelineRunId} ${name}`} {...{ stop, name, text }} />
          ))}
        </Section>
      )}
      {Object.keys(parameters).length > 0 && (
        <Section title="Parameters">
          {Object.entries(parameters).map(([name, text]) => (
            <div key={name} className={classes.pair}>
              <span title={name}>{name}</span>
              <code title={text}>{text}</code>
            </div>
          ))}
        </Section>
      )}
      <Watches stop={stop} />
      <Stack stop={stop} />
    </>
  );
}

function Variable({ stop, name, text }: { stop: Stop; name: string; text: string | null }) {
  const input = useCommit(text ?? "", "Cannot change the variable", async (value) => {
    const params = { path: { id: stop.attempt.pipelineRunId } };
    await api.POST("/api/runs/{id}/debugger/variable/", { params, body: { name, value } });
    await refreshStop();
  });
  return (
    <div className={classes.pair}>
      <span title={name}>{name}</span>
      <TextInput
        {...input}
        aria-label={`Value of ${name}`}
        placeholder={text === null ? "Not shown. Type to replace it" : undefined}
      />
    </div>
  );
}

function Stack({ stop }: { stop: Stop }) {
  return (
    <Section title="Stack">
      {stop.stack.map(({ runId, pipelineName, activityName }, depth) => {
        const index = depth ? iterationsAt(stop.stack, depth - 1).get(activityName) : undefined;
        return (
          <button
            key={`${runId} ${activityName}`}
            type="button"
            className={classes.entry}
            onClick={() => goToStop(stop, depth)}
          >
            <b>
              {activityName}
              {index !== undefined && ` #${index + 1}`}
            </b>{" "}
            <span className={classes.faint}>in {pipelineName}</span>
          </button>
        );
      })}
    </Section>
  );
}
