import { Button, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useRunList } from "../monitor/useRunList";
import { cancelRun } from "../runs/CancelButton";
import { StatusIcon } from "../runs/Status";
import { formatDateTime } from "../runs/time";
import { useRoute } from "../shell/routes";
import { attempt } from "../ui/notify";
import classes from "./debugging.module.css";
import { goToStop, readDebugger } from "./opening";
import { useShownRun } from "./shownRuns";

const PAUSED = { status: "Paused" };

/** On every page, the paused runs that it does not show. A pause has no time limit. */
export function PausedRuns() {
  const route = useRoute();
  const isEditor = route.page === "resource" && route.resource.kind === "pipeline";
  const shown = useShownRun(isEditor ? route.resource.name : "");
  const runs = useRunList(PAUSED).groups?.flatMap(({ run, others }) => [run, ...others]) ?? [];
  const paused = runs.filter((run) => run.paused);
  const states = useQueries({
    queries: paused.map(({ runId }) => ({
      queryKey: ["paused", runId],
      queryFn: () => readDebugger(runId),
      gcTime: 0,
    })),
  });

  // A stop pauses each run in its stack, and the outermost that is alive stands for them all.
  const outermost = paused.filter(({ runId }, index) => {
    const stack = states[index]?.data?.stop?.stack ?? [];
    const alive = stack.filter((entry) => paused.some((run) => run.runId === entry.runId));
    const isShown = runId === shown?.topId || runId === shown?.runId;
    return alive.at(-1)?.runId === runId && !isShown;
  });

  return outermost.map(({ runId, pipelineName, runStart }) => {
    const show = async () => {
      const { stop } = await readDebugger(runId);
      if (stop) goToStop(stop);
    };
    return (
      <section key={runId} aria-label={`Paused run of ${pipelineName}`} className={classes.bar} data-paused>
        <StatusIcon status="Paused" size={15} />
        <Text size="xs" truncate>
          <b>A run of {pipelineName} is paused.</b> It began {formatDateTime(runStart)}.
        </Text>
        <Button size="compact-xs" onClick={() => attempt("Cannot show the run", show)}>
          Show where
        </Button>
        <Button size="compact-xs" variant="default" onClick={() => cancelRun(runId)}>
          Cancel the run
        </Button>
      </section>
    );
  });
}
