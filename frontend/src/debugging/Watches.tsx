import { Button, CloseButton } from "@mantine/core";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import { api, body } from "../api/client";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { isDynamicText } from "../expressions/site";
import classes from "./debugging.module.css";
import { iterationsAt } from "./opening";
import { Fault, Section, Value } from "./Section";
import { stopKey, useSession } from "./session";
import type { Stop } from "./types";

const useWatches = create(persist(() => ({ expressions: [] as string[] }), { name: "watches" }));

export function Watches({ stop }: { stop: Stop }) {
  const { expressions } = useWatches();
  const { isPaused } = useSession();
  const [text, setText] = useState("");
  const { pipelineName, pipelineRunId, activityName } = stop.attempt;
  const { data: results } = useQuery({
    queryKey: ["watches", stopKey(stop), stop.variables, expressions],
    queryFn: async () => {
      const params = { path: { id: pipelineRunId } };
      const found = await body(api.POST("/api/runs/{id}/debugger/watch/", { params, body: { expressions } }));
      return new Map(expressions.map((expression, index) => [expression, found[index]]));
    },
    enabled: isPaused && expressions.length > 0,
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const iterations = Object.fromEntries(iterationsAt(stop.stack, 0));
  const site = {
    kind: "pipeline",
    name: pipelineName,
    activity: activityName,
    run: pipelineRunId,
    iterations,
  };

  function add() {
    const typed = text.trim();
    if (!typed) return;
    useWatches.setState({
      expressions: [...new Set([...expressions, isDynamicText(typed) ? typed : `@${typed}`])],
    });
    setText("");
  }

  return (
    <Section title="Watch">
      {expressions.map((expression) => {
        const result = results?.get(expression);
        const remove = () =>
          useWatches.setState({ expressions: expressions.filter((each) => each !== expression) });
        return (
          <div key={expression} data-watch>
            <div className={classes.heading}>
              <code>{expression}</code>
              <CloseButton size="xs" aria-label={`Stop watching ${expression}`} onClick={remove} />
            </div>
            {result &&
              (result.error === null ? <Value value={result.value} /> : <Fault>{result.error}</Fault>)}
          </div>
        );
      })}
      <div
        className={classes.newWatch}
        onKeyDownCapture={(event) => {
          // While the editor suggests, Enter takes the suggestion.
          if (event.key !== "Enter" || event.currentTarget.querySelector("[aria-activedescendant]")) return;
          if (event.target instanceof HTMLButtonElement) return;
          event.preventDefault();
          event.stopPropagation();
          add();
        }}
      >
        <ExpressionInput
          label="Expression to watch"
          placeholder="@item()"
          {...{ site, text }}
          onChange={setText}
        />
        <Button variant="default" onClick={add}>
          Watch
        </Button>
      </div>
    </Section>
  );
}
