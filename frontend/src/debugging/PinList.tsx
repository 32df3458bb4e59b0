import { IconPencil, IconPinFilled, IconPinnedOff, IconX } from "@tabler/icons-react";
import { IconButton } from "../ui/IconButton";
import classes from "./debugging.module.css";
import { Entry } from "./Entry";
import { askToPin } from "./PinForm";
import { unpin, usePins } from "./pins";
import { Hint, Section } from "./Section";

const LONGEST_DETAIL = 200;

export function PinList() {
  const pins = usePins();
  return (
    <Section title="Pins">
      {pins.map((pin) => {
        const { pipelineName, activityName, gone, message, outputText } = pin;
        const detail = message === null ? outputText.replace(/\n */g, " ") : `Fails: ${message}`;
        return (
          <div key={`${pin.pipeline}/${pin.activity}`} className={classes.row}>
            {gone ? <IconPinnedOff size={16} /> : <IconPinFilled size={16} color="var(--pinned)" />}
            <Entry
              pipeline={pipelineName}
              activity={activityName}
              detail={detail.slice(0, LONGEST_DETAIL)}
              isGone={gone}
            />
            <IconButton
              size="sm"
              label={`Edit the pin of ${activityName}`}
              icon={IconPencil}
              onClick={() => askToPin({ pipeline: pin.pipeline, activity: pin.activity })}
            />
            <IconButton size="sm" label={`Unpin ${activityName}`} icon={IconX} onClick={() => unpin(pin)} />
          </div>
        );
      })}
      {!pins.length && (
        <Hint>
          A pin stands in for running an activity. Make one from its menu, or from its details in Output.
        </Hint>
      )}
    </Section>
  );
}
