import { Button, Text } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { Link } from "wouter";
import { useView } from "../pipeline/view";
import { CancelButton } from "../runs/CancelButton";
import { formatDateTime } from "../runs/time";
import { useRun } from "../runs/watching";
import { resourceUrl } from "../shell/routes";
import { RerunMenu } from "./RerunMenu";

/** The toolbar of a run's page. */
export function RunActions() {
  const run = useRun();
  const { selected } = useView();
  if (!run) return null;
  return (
    <>
      <Text size="xs" c="dimmed" mr={6} truncate>
        {formatDateTime(run.runStart)}
      </Text>
      <CancelButton />
      <RerunMenu run={run} selected={selected} />
      <Button
        component={Link}
        href={resourceUrl({ kind: "pipeline", name: run.pipelineName })}
        variant="default"
        leftSection={<IconPencil size={14} />}
      >
        Edit pipeline
      </Button>
    </>
  );
}
