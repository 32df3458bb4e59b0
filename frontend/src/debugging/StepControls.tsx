import { Button } from "@mantine/core";
import {
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
  IconReload,
  IconStepInto,
  IconStepOut,
  IconArrowForwardUp as IconStepOver,
} from "@tabler/icons-react";
import { useRef } from "react";
import { api } from "../api/client";
import { shortcutOf } from "../commands/keys";
import { COMMANDS } from "../commands/table";
import { useCommand } from "../commands/useCommand";
import { cancelRun } from "../runs/CancelButton";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/notify";
import { haltsDelivered } from "./breakpoints";
import { refreshStop, stopKey, useSession } from "./session";
import type { DebuggerCommand } from "./types";

const STEPS = [
  ["stepOver", IconStepOver],
  ["stepInto", IconStepInto],
  ["stepOut", IconStepOut],
] as const;

export function StepControls({ runId }: { runId: string }) {
  const { stop } = useSession();
  const left = useRef<string>(undefined);
  const params = { path: { id: runId } };
  const send = (command: DebuggerCommand) =>
    attempt("The debugger cannot do that", async () => {
      await haltsDelivered();
      await api.POST("/api/runs/{id}/debugger/", { params, body: { command } });
      await refreshStop();
    });

  /** One move from each stop, so that a double press passes none unseen. */
  const move = (command: DebuggerCommand) => async () => {
    if (!stop || left.current === stopKey(stop)) return;
    left.current = stopKey(stop);
    if (!(await send(command))) left.current = undefined;
  };
  const hasFailed = stop?.reason === "failure";

  useCommand("continue", move("continue"), !!stop);
  useCommand("pause", () => send("pause"), !stop);
  // Their keys stay taken between two stops, or the browser would act on them.
  useCommand("stepOver", move("stepOver"));
  useCommand("stepInto", move("stepInto"));
  useCommand("stepOut", move("stepOut"));
  useCommand("retry", move("retry"), hasFailed);
  useCommand("cancelRun", () => cancelRun(runId));

  return (
    <>
      {hasFailed && (
        <Button
          size="compact-xs"
          variant="default"
          title={shortcutOf("retry")}
          leftSection={<IconReload size={13} />}
          onClick={move("retry")}
        >
          Try again
        </Button>
      )}
      <Button
        size="compact-xs"
        miw={92}
        variant={stop ? "filled" : "default"}
        title={shortcutOf(stop ? "continue" : "pause")}
        leftSection={stop ? <IconPlayerPlayFilled size={12} /> : <IconPlayerPauseFilled size={12} />}
        onClick={stop ? move("continue") : () => send("pause")}
      >
        {stop ? "Continue" : "Pause"}
      </Button>
      {STEPS.map(([step, icon]) => (
        <IconButton
          key={step}
          label={COMMANDS[step].label}
          shortcut={shortcutOf(step)}
          icon={icon}
          disabled={!stop}
          onClick={move(step)}
        />
      ))}
    </>
  );
}
