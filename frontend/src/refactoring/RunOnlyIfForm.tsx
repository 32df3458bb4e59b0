import { Input } from "@mantine/core";
import { useState } from "react";
import { api } from "../api/client";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { RefactorForm } from "./RefactorForm";
import type { Subject } from "./subject";

export function RunOnlyIfForm({ subject }: { subject: Subject }) {
  const [condition, setCondition] = useState("");
  return (
    <RefactorForm
      action="Add the gate"
      subject={subject}
      request={{ condition }}
      missing={!condition.trim() && "Write an expression that gives true or false."}
      send={(body) => api.POST("/api/refactor/run-only-if/", { body })}
    >
      <Input.Wrapper label="Condition" labelElement="div">
        <ExpressionInput
          label="Condition"
          placeholder="@equals(pipeline().parameters.mode, 'full')"
          site={subject.site}
          text={condition}
          onChange={setCondition}
        />
      </Input.Wrapper>
    </RefactorForm>
  );
}
