import { Button } from "@mantine/core";
import {
  IconPlayerPauseFilled,
  IconPlayerPlayFilled,
  IconReload,
  IconStepInto,
  IconStepOut,
  IconArrowForwardUp as IconStepOver,
} from "@tabler/icons-react";
import { api } from "../api/client";
import { shortcutOf } from "../commands/keys";
import { COMMANDS } from "../commands/table";
import { useCommand } from "../commands/useCommand";
import { IconButton } from "../ui/IconButton";
import { attempt } from "../ui/notify";
import { haltsDelivered } from "./breakpoints";
import { refreshStop, useSession } from "./session";
import type { DebuggerCommand } from "./types";
import { useOneAtATime } from "./useOneAtATime";

const STEPS = [
  ["stepOver", IconStepOver],
  ["stepInto", IconStepInto],
  ["stepOut", IconStepOut],
] as const;

export function StepControls({ runId }: { runId: string }) {
  const { stop, isPaused } = useSession();
  const params = { path: { id: runId } };
  const send = useOneAtATime("The debugger cannot do that", async (command: DebuggerCommand) => {
    await haltsDelivered();
    await api.POST("/api/runs/{id}/debugger/", { params, body: { command } });
    await refreshStop();
  });
  // The keys stay taken between two stops, or the browser would act on them.
  const move = (command: DebuggerCommand) => () => isPaused && send(command);
  const hasFailed = stop?.reason === "failure";

  useCommand("continue", move("continue"), !!stop);
  useCommand("pause", () => send("pause"), !stop);
  useCommand("stepOver", move("stepOver"));
  useCommand("stepInto", move("stepInto"));
  useCommand("stepOut", move("stepOut"));
  useCommand("retry", move("retry"), hasFailed);
  useCommand("cancelRun", () =>
    attempt("Cannot cancel the run", () => api.POST("/api/runs/{id}/cancel/", { params })),
  );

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
