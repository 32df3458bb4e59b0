import { Checkbox, MultiSelect } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { ConditionChips } from "../forms/ConditionChips";
import { type Activity, type Condition, linksIn } from "../pipeline/graph";
import { RefactorForm } from "./RefactorForm";
import type { Subject } from "./subject";

export function RunWhenAnyForm({ subject, activity }: { subject: Subject; activity: Activity }) {
  const links = linksIn(activity.parent);
  const [anyOf, setAnyOf] = useState(() => {
    // Skip edges are usually those of an earlier gate.
    const own = links.filter(
      ({ target, conditions }) => target === activity && !conditions.includes("Skipped"),
    );
    return new Map<string, Condition[]>(own.map(({ source, conditions }) => [source.name, conditions]));
  });
  const [keepFailures, setKeepFailures] = useState(true);
  const later = new Set([activity]);
  for (const each of later) for (const { source, target } of links) if (source === each) later.add(target);
  const others = activity.parent.activities.filter((each) => !later.has(each) && each.key === each.name);

  return (
    <RefactorForm
      action="Add the gate"
      subject={subject}
      request={{ anyOf: Object.fromEntries(anyOf), keepFailures }}
      missing={anyOf.size < 2 && "Choose two or more activities."}
      send={(body) => api.POST("/api/refactor/run-when-any/", { body })}
    >
      <MultiSelect
        searchable
        hidePickedOptions
        openOnFocus={false}
        label="Activities"
        description="A dependency that is left out here must still be met."
        nothingFoundMessage="No other activity here"
        data={others.map((each) => each.name)}
        value={[...anyOf.keys()]}
        onChange={(names) => setAnyOf(new Map(names.map((name) => [name, anyOf.get(name) ?? ["Succeeded"]])))}
      />
      {[...anyOf].map(([name, conditions]) => (
        <ConditionChips
          key={name}
          on={name}
          conditions={conditions}
          onChange={(all) => setAnyOf(new Map(anyOf).set(name, all))}
        />
      ))}
      <Checkbox
        label="Fail the run if one of them fails"
        description={`As in SSIS. Otherwise a failure counts as handled once ${activity.name} has run.`}
        checked={keepFailures}
        onChange={(event) => setKeepFailures(event.currentTarget.checked)}
      />
    </RefactorForm>
  );
}
