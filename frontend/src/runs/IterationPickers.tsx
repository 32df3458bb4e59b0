import { Button, NumberInput, Text } from "@mantine/core";
import { IconChevronLeft, IconChevronRight } from "@tabler/icons-react";
import { type Activity, containersOf } from "../pipeline/graph";
import { adjustPlace } from "../pipeline/place";
import { useView } from "../pipeline/view";
import { IconButton } from "../ui/IconButton";
import classes from "./runs.module.css";
import { isActive, useAttempt, useLoop, useWatched } from "./watching";

/** For each loop around the open branch, which of its iterations the canvas shows. */
export function IterationPickers() {
  return (
    <div className={classes.pickers}>
      {containersOf(useView().branch).map((container) => (
        <IterationPicker key={container.key} loop={container} />
      ))}
    </div>
  );
}

function IterationPicker({ loop }: { loop: Activity }) {
  const { iterations } = useView().place;
  const counts = useLoop(loop);
  const total = useAttempt(loop)?.items;
  const isLive = useWatched(({ run }) => isActive(run));
  if (!counts) return null;
  const { started, failed, nextFailed } = counts;
  // The choice shows before the server has answered it, so that typing and quick clicks lose nothing.
  const index = Math.min(iterations?.get(loop.key) ?? counts.shown, started - 1);

  function choose(chosen?: number) {
    const changed = new Map(iterations);
    if (chosen === undefined) changed.delete(loop.key);
    else changed.set(loop.key, chosen);
    adjustPlace({ iterations: changed });
  }

  return (
    <fieldset className={classes.picker} aria-label={`Iterations of ${loop.key}`}>
      <Text size="xs" fw={600} maw={160} truncate>
        {loop.key}
      </Text>
      <IconButton
        label="Previous iteration"
        icon={IconChevronLeft}
        disabled={index < 1}
        onClick={() => choose(index - 1)}
      />
      <NumberInput
        hideControls
        w={76}
        aria-label="Iteration"
        min={1}
        max={Math.max(started, 1)}
        allowDecimal={false}
        allowNegative={false}
        value={index + 1}
        onValueChange={({ floatValue }, { event }) => event && floatValue && choose(floatValue - 1)}
      />
      <Text size="xs">of {total ?? started}</Text>
      <IconButton
        label="Next iteration"
        icon={IconChevronRight}
        disabled={index + 1 >= started}
        onClick={() => choose(index + 1)}
      />
      {nextFailed !== null && (
        <Button
          size="compact-xs"
          variant="light"
          color="red"
          disabled={nextFailed === index}
          onClick={() => choose(nextFailed)}
        >
          {failed === 1 ? "The one that failed" : `Next of ${failed} failed`}
        </Button>
      )}
      {isLive && iterations?.has(loop.key) && (
        <Button size="compact-xs" variant="light" onClick={() => choose()}>
          Follow the run
        </Button>
      )}
    </fieldset>
  );
}
