import { Text } from "@mantine/core";
import { OpenInEditor } from "../debugging/OpenInEditor";
import { may } from "../people/me";
import { useView } from "../pipeline/view";
import { CancelButton } from "../runs/CancelButton";
import { ModeBadge } from "../runs/ModeBadge";
import { formatDateTime } from "../runs/time";
import { useRun } from "../runs/watching";
import { SaveAsTest } from "../testing/SaveAsTest";
import { RerunMenu } from "./RerunMenu";

/** The toolbar of a run's page. */
export function RunActions() {
  const run = useRun();
  const { selected } = useView();
  if (!run) return null;
  return (
    <>
      <ModeBadge run={run} />
      <Text size="xs" c="dimmed" mr={6} truncate>
        {formatDateTime(run.runStart)}
      </Text>
      <CancelButton />
      <RerunMenu run={run} selected={selected} />
      {may("author") && (
        <>
          <SaveAsTest run={run} />
          <OpenInEditor run={run} />
        </>
      )}
    </>
  );
}
