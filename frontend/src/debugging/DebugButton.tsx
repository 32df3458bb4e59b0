import { Button, Menu } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconBug, IconChevronDown, IconPinFilled, IconPlayerPlayFilled } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { ApiError, api, body } from "../api/client";
import { CommandItems } from "../commands/CommandItems";
import { shortcutOf } from "../commands/keys";
import { runCommand, useCommand } from "../commands/useCommand";
import { useEnvironment } from "../environments/choice";
import { ParametersForm } from "../forms/ParametersForm";
import { listAt, objectAt } from "../json/json";
import { adjustPlace, placeOf } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { CancelButton } from "../runs/CancelButton";
import { RunContext } from "../runs/watching";
import { showCoverage } from "../testing/coverage";
import { counted } from "../ui/figures";
import { IconButton } from "../ui/IconButton";
import { notifyFailure } from "../ui/notify";
import { afterSaving } from "../workspace/saving";
import { halts } from "./breakpoints";
import { useRunAlone } from "./LoneRun";
import { showStarted } from "./opening";
import { setPaneOpen, useIsPaneOpen } from "./pane";
import { usePins } from "./pins";
import { useSession } from "./session";

/** `onInvalid` is called when validation errors keep the run from starting. */
export function DebugButton({ onInvalid }: { onInvalid: () => void }) {
  const { name, document, branch, selected } = useView();
  const environment = useEnvironment();
  const { liveId, liveFeed } = useSession();
  const isPaneOpen = useIsPaneOpen();
  const declarations = objectAt(document, ["properties", "parameters"]);

  const start = useMutation({
    mutationFn: (choices: { parameters: Record<string, string>; until?: string }) => {
      const request = { pipeline: name, environment, pins: true, ...choices };
      return afterSaving(() => body(api.POST("/api/debug-runs/", { body: { ...request, ...halts() } })));
    },
    onSuccess: (run) => {
      showStarted(run);
      showCoverage(false);
      adjustPlace({ ...placeOf(branch), selected: [], view: undefined });
    },
    onError: (error) => error instanceof ApiError && listAt(error.body, ["problems"]).length && onInvalid(),
  });

  function debug(until?: string) {
    if (liveId || start.isPending) return;
    if (!Object.keys(declarations).length) {
      const onError = (error: Error) => notifyFailure("The run did not start", error);
      return start.mutate({ parameters: {}, until }, { onError });
    }
    modals.open({
      title: until ? `Debug ${name} until ${until}` : `Debug ${name}`,
      children: (
        <ParametersForm
          action="Run"
          owner={{ kind: "pipeline", name }}
          declarations={declarations}
          onSubmit={(parameters) => start.mutateAsync({ parameters, until })}
        />
      ),
    });
  }

  useCommand("debug", () => debug());
  useCommand(
    "debugUntil",
    () => debug(selected[0]?.name),
    selected.length === 1 && !branch.container && !liveId,
  );
  useRunAlone();

  return (
    <>
      <PinsInForce />
      {liveId ? (
        <RunContext value={liveFeed}>
          <CancelButton />
        </RunContext>
      ) : (
        <Button.Group flex="none">
          <Button
            leftSection={<IconPlayerPlayFilled size={14} />}
            title={shortcutOf("debug")}
            loading={start.isPending}
            onClick={() => debug()}
          >
            Debug
          </Button>
          <Menu position="bottom-end" width={270}>
            <Menu.Target>
              <Button px={5} ml={1} aria-label="More ways to run">
                <IconChevronDown size={14} />
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              <CommandItems menu="debug" />
              {!selected.length && (
                <Menu.Label>Select an activity to break on it, pin it or run it.</Menu.Label>
              )}
            </Menu.Dropdown>
          </Menu>
        </Button.Group>
      )}
      <IconButton
        label="Breakpoints and pins"
        icon={IconBug}
        pressed={isPaneOpen}
        shortcut={shortcutOf("debugger")}
        onClick={() => runCommand("debugger")}
      />
    </>
  );
}

function PinsInForce() {
  const pins = usePins(useView().name);
  if (!pins.length) return null;
  return (
    <Button
      variant="light"
      color="grape"
      leftSection={<IconPinFilled size={14} />}
      title={`These will not run: ${pins.map((pin) => pin.activityName).join(", ")}`}
      onClick={() => setPaneOpen(true)}
    >
      {counted(pins.length, "pin")}
    </Button>
  );
}
