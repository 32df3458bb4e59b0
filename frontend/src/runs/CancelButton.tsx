import { Button } from "@mantine/core";
import { IconPlayerStopFilled } from "@tabler/icons-react";
import { api } from "../api/client";
import { maySteer } from "../people/me";
import { attempt } from "../ui/notify";
import { isActive, useRun } from "./watching";

export const cancelRun = (id: string) =>
  attempt("Cannot cancel the run", () => api.POST("/api/runs/{id}/cancel/", { params: { path: { id } } }));

export function CancelButton() {
  const run = useRun();
  if (!run || !isActive(run) || !maySteer(run)) return null;
  return (
    <Button
      color="red"
      variant="light"
      leftSection={<IconPlayerStopFilled size={14} />}
      disabled={run.status === "Canceling"}
      onClick={() => cancelRun(run.runId)}
    >
      Cancel
    </Button>
  );
}
