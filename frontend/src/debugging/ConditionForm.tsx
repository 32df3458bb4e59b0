import { Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { ExpressionInput } from "../expressions/ExpressionInput";
import { isDynamicText, type Site } from "../expressions/site";
import { DialogForm } from "../ui/DialogForm";
import { breakpointAt, setBreakpoint } from "./breakpoints";
import type { Anchor } from "./types";

export function askForCondition(anchor: Anchor, site?: Site) {
  const { pipeline, activity } = anchor;
  modals.open({
    title: `Pause before ${activity} when`,
    size: "lg",
    children: <ConditionForm anchor={anchor} site={site ?? { kind: "pipeline", name: pipeline, activity }} />,
  });
}

function ConditionForm({ anchor, site }: { anchor: Anchor; site: Site }) {
  const [text, setText] = useState(breakpointAt(anchor)?.condition ?? "");

  async function save() {
    const condition = text.trim();
    if (condition && !isDynamicText(condition))
      throw new Error("A condition is an expression: begin it with @.");
    setBreakpoint(anchor, { condition, isOn: true });
  }

  return (
    <DialogForm action="Set breakpoint" onSubmit={save}>
      <div ref={(box) => box?.querySelector("textarea")?.setAttribute("data-autofocus", "")}>
        <ExpressionInput
          label="Condition"
          placeholder="@equals(item().name, 'x')"
          site={site}
          text={text}
          onChange={setText}
        />
      </div>
      <Text size="xs" c="dimmed">
        Without a condition, the run pauses here every time.
      </Text>
    </DialogForm>
  );
}
