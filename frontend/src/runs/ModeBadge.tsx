import { Badge } from "@mantine/core";
import type { Run } from "../api/types";

/** Whether a run is of the draft, or else of which published version. */
export function ModeBadge({ run }: { run: Pick<Run, "version"> }) {
  return (
    <Badge size="sm" tt="none" flex="none" miw="max-content" variant={run.version ? "light" : "default"}>
      {run.version ? `Published v${run.version}` : "Debug"}
    </Badge>
  );
}
