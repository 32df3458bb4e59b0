import { Button, Checkbox, Switch } from "@mantine/core";
import { IconPencil, IconX } from "@tabler/icons-react";
import { useShallow } from "zustand/shallow";
import { shortcutOf } from "../commands/keys";
import { IconButton } from "../ui/IconButton";
import { anchorKey, inForce, removeBreakpoints, setBreakpoint, useHalts } from "./breakpoints";
import { askForCondition } from "./ConditionForm";
import classes from "./debugging.module.css";
import { Entry } from "./Entry";
import { Hint, Section } from "./Section";

export function BreakpointList() {
  const breakpoints = useHalts(useShallow(inForce));
  const pauseOnFailure = useHalts((state) => state.pauseOnFailure);
  const removeAll = breakpoints.length > 1 && (
    <Button size="compact-xs" variant="subtle" onClick={() => removeBreakpoints(breakpoints)}>
      Remove all
    </Button>
  );
  return (
    <Section title="Breakpoints" action={removeAll}>
      <Switch
        size="xs"
        my={2}
        label="Pause on failure"
        checked={pauseOnFailure}
        onChange={(event) => useHalts.setState({ pauseOnFailure: event.currentTarget.checked })}
      />
      {breakpoints.map((breakpoint) => {
        const { pipeline, activity, condition, isOn } = breakpoint;
        return (
          <div key={anchorKey(breakpoint)} className={classes.row}>
            <Checkbox
              color="red.8"
              aria-label={`Pause before ${activity}`}
              checked={isOn}
              onChange={() => setBreakpoint(breakpoint, { isOn: !isOn })}
            />
            <Entry pipeline={pipeline} activity={activity} detail={condition} />
            <IconButton
              size="sm"
              label={`Edit the condition of ${activity}`}
              icon={IconPencil}
              onClick={() => askForCondition({ pipeline, activity, shelf: "" })}
            />
            <IconButton
              size="sm"
              label={`Remove the breakpoint of ${activity}`}
              icon={IconX}
              onClick={() => removeBreakpoints([breakpoint])}
            />
          </div>
        );
      })}
      {!breakpoints.length && (
        <Hint>Click an activity's top left corner, or select it and press {shortcutOf("breakpoint")}.</Hint>
      )}
    </Section>
  );
}
