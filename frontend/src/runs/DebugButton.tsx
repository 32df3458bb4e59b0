import { Button } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconPlayerPlayFilled } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { ApiError, api, body } from "../api/client";
import { shortcutOf } from "../commands/keys";
import { useCommand } from "../commands/useCommand";
import { useEnvironment } from "../environments/choice";
import { ParametersForm } from "../forms/ParametersForm";
import { listAt, objectAt } from "../json/json";
import { useView } from "../pipeline/view";
import { notifyFailure } from "../ui/notify";
import { afterSaving } from "../workspace/saving";
import { CancelButton } from "./CancelButton";
import { isActive, useWatched } from "./watching";

interface Props {
  onStarted: (runId: string) => void;
  /** Called when validation errors keep the run from starting. */
  onInvalid: () => void;
}

export function DebugButton({ onStarted, onInvalid }: Props) {
  const { name, document } = useView();
  const environment = useEnvironment();
  const isRunning = useWatched(({ run }) => isActive(run));
  const declarations = objectAt(document, ["properties", "parameters"]);

  const start = useMutation({
    mutationFn: (parameters: Record<string, string>) =>
      afterSaving(() => body(api.POST("/api/runs/", { body: { pipeline: name, parameters, environment } }))),
    onSuccess: (run) => onStarted(run.runId),
    onError: (error) => error instanceof ApiError && listAt(error.body, ["problems"]).length && onInvalid(),
  });

  function debug() {
    if (isRunning || start.isPending) return;
    if (!Object.keys(declarations).length) {
      return start.mutate({}, { onError: (error) => notifyFailure("The run did not start", error) });
    }
    modals.open({
      title: `Debug ${name}`,
      children: (
        <ParametersForm
          action="Run"
          owner={{ kind: "pipeline", name }}
          declarations={declarations}
          onSubmit={start.mutateAsync}
        />
      ),
    });
  }

  useCommand("debug", debug);

  if (isRunning) return <CancelButton />;
  return (
    <Button
      leftSection={<IconPlayerPlayFilled size={14} />}
      title={shortcutOf("debug")}
      loading={start.isPending}
      onClick={debug}
    >
      Debug
    </Button>
  );
}
