import { Button, type ButtonProps, Menu } from "@mantine/core";
import { IconChevronDown, IconReload } from "@tabler/icons-react";
import type { Run } from "../api/types";
import { maySteer } from "../people/me";
import type { Activity } from "../pipeline/graph";
import { isActive } from "../runs/watching";
import { navigate, runUrl } from "../shell/routes";
import { attempt } from "../ui/notify";
import { rerun } from "./rerunning";

interface Props extends ButtonProps {
  run: Pick<Run, "runId" | "status" | "mode">;
  /** What is selected on the canvas, where there is one. */
  selected?: Activity[];
}

export function RerunMenu({ run, selected, ...look }: Props) {
  if (isActive(run) || !maySteer(run)) return null;
  const activity = selected?.length === 1 ? selected[0]?.name : undefined;
  const start = (request: Parameters<typeof rerun>[1]) =>
    attempt("The rerun did not start", () =>
      rerun(run.runId, request, ({ runId }) => navigate(runUrl(runId))),
    );

  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button
          variant="default"
          leftSection={<IconReload size={14} />}
          rightSection={<IconChevronDown size={13} />}
          {...look}
        >
          Rerun
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {run.mode === "published" ? "On the latest published version" : "On the files as they are now"}
        </Menu.Label>
        <Menu.Item onClick={() => start({ from: "start" })}>The whole pipeline</Menu.Item>
        <Menu.Item disabled={run.status === "Succeeded"} onClick={() => start({ from: "failure" })}>
          From failure
        </Menu.Item>
        {selected && (
          <Menu.Item disabled={!activity} onClick={() => start({ from: "activity", activity })}>
            From {activity ?? "the selected activity"}
          </Menu.Item>
        )}
      </Menu.Dropdown>
    </Menu>
  );
}
