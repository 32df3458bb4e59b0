import { Button, type ButtonProps, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconFlask } from "@tabler/icons-react";
import { api, body } from "../api/client";
import type { Run } from "../api/types";
import { useCommand } from "../commands/useCommand";
import { unusedName } from "../json/names";
import { NameForm } from "../ui/NameForm";
import { attempt, notify, notifyFailure } from "../ui/notify";
import { perform } from "../workspace/history";

async function save(runId: string, name: string) {
  const { outcome } = await perform(() => body(api.POST("/api/tests/", { body: { name, runId } })));
  if (outcome.passed)
    notify(`Saved the test ${name}`, `It passes. Find it under Tests in ${outcome.pipeline}.`);
  else notifyFailure(`Saved the test ${name}, but it fails`, outcome.error ?? outcome.failures[0]);
}

async function askToSave({ runId, pipelineName, status }: Run) {
  const taken = (await body(api.GET("/api/tests/"))).map(({ name }) => name);
  modals.open({
    title: `Save this run of ${pipelineName} as a test`,
    children: (
      <NameForm
        action="Save"
        initial={unusedName(`${pipelineName} `, taken)}
        onSubmit={(name) => save(runId, name)}
      >
        <Text size="xs" c="dimmed">
          {status === "Failed" && "The run failed, so the test will expect that. "}
          It pins what came from outside and expects the same results. Secure values are left out, but other
          outputs go into its file, so read that before you commit it.
        </Text>
      </NameForm>
    ),
  });
}

export function SaveAsTest({ run, ...look }: { run: Run } & ButtonProps) {
  const isPossible = !run.part && ["Succeeded", "Failed"].includes(run.status);
  const ask = () => attempt("Cannot save a test", () => askToSave(run));
  useCommand("saveAsTest", ask, isPossible);
  if (!isPossible) return null;
  return (
    <Button variant="default" leftSection={<IconFlask size={14} />} onClick={ask} {...look}>
      Save as test
    </Button>
  );
}
