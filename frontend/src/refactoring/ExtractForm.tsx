import { Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { useFactory } from "../api/queries";
import type { JsonObject } from "../json/json";
import { unusedName } from "../json/names";
import { RefactorForm } from "./RefactorForm";
import type { Subject } from "./subject";

interface Props {
  subject: Subject;
  /** The activities are not in the branch, which may not hold them. `properties` has those that are new. */
  misfit?: { properties?: JsonObject; reason: string };
}

export function ExtractForm({ subject, misfit }: Props) {
  const taken = useFactory().resources.map((resource) => resource.name);
  const [name, setName] = useState(() => unusedName(`${subject.selected.pipeline}_part`, taken));
  const added = misfit && { new: misfit.properties, into: [...subject.branch.path] };
  return (
    <RefactorForm
      action="Extract"
      subject={subject}
      request={{ name: name.trim(), ...added }}
      missing={!name.trim() && "Name the new pipeline."}
      send={(body) => api.POST("/api/refactor/extract/", { body })}
    >
      {misfit && (
        <Text size="sm">
          {misfit.reason}
          {!misfit.properties && " Edges to what stays behind are removed."}
        </Text>
      )}
      <TextInput
        data-autofocus
        label="Name of the new pipeline"
        spellCheck={false}
        value={name}
        onFocus={(event) => event.currentTarget.select()}
        onChange={(event) => setName(event.currentTarget.value)}
      />
    </RefactorForm>
  );
}
