import { Button, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { IconBolt } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { api, body } from "../api/client";
import { useCommand } from "../commands/useCommand";
import { ParametersForm } from "../forms/ParametersForm";
import type { JsonObject } from "../json/json";
import { may } from "../people/me";
import { navigate, runUrl } from "../shell/routes";
import { Pending } from "../ui/Pending";
import { saveNow } from "../workspace/saving";
import { DifferenceList } from "./DifferenceList";
import { askToPublish } from "./PublishDialog";

const close = () => modals.closeAll();

export function TriggerNow({ pipeline }: { pipeline: string }) {
  const ask = () => modals.open({ title: `Trigger ${pipeline} now`, children: <Question name={pipeline} /> });
  useCommand("triggerNow", ask, may("operator"));
  if (!may("operator")) return null;
  return (
    <Button
      variant="default"
      title="Run the published version"
      leftSection={<IconBolt size={15} />}
      onClick={ask}
    >
      Trigger now
    </Button>
  );
}

function Question({ name }: { name: string }) {
  const { data, error } = useQuery({
    queryKey: ["published pipeline", name],
    queryFn: () =>
      saveNow().then(() => body(api.GET("/api/publish/pipelines/{name}/", { params: { path: { name } } }))),
    gcTime: 0,
  });
  if (!data) return <Pending error={error} />;
  if (!data.parameters) return <NotPublished />;

  async function start(parameters: Record<string, string>) {
    const run = await body(
      api.POST("/api/runs/", { body: { pipeline: name, parameters, mode: "published" } }),
    );
    navigate(runUrl(run.runId));
  }

  return (
    <Stack gap="sm">
      <Text size="sm">
        This runs version {data.version}, as published.{" "}
        {data.changes.length > 0 && <b>The draft differs, and the run will not have these changes:</b>}
      </Text>
      {data.changes.length > 0 && <DifferenceList changes={data.changes} onFollow={close} />}
      <ParametersForm
        action="Run"
        owner={{ kind: "pipeline", name }}
        declarations={data.parameters as JsonObject}
        onSubmit={start}
      />
    </Stack>
  );
}

function NotPublished() {
  function publish() {
    close();
    askToPublish();
  }
  return (
    <Stack gap="sm">
      <Text size="sm">
        Trigger now runs the published version, and this pipeline has not been published.
        {!may("author") && " Ask an author to publish it."}
      </Text>
      <Group justify="end" gap="xs">
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        {may("author") && <Button onClick={publish}>Review and publish</Button>}
      </Group>
    </Stack>
  );
}
