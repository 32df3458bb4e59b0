import { Alert, Button, Group } from "@mantine/core";
import { IconGitMerge } from "@tabler/icons-react";
import type { Clash, Side } from "../api/types";
import classes from "./clashes.module.css";
import { settle } from "./saving";

const SIDES: { side: Side; heading: string; action: string }[] = [
  { side: "mine", heading: "Yours", action: "Keep mine" },
  { side: "theirs", heading: "Theirs, now on disk", action: "Take theirs" },
];

/** Both versions of each part that two people changed. A choice leaves the rest of both edits in place. */
export function Clashes({ clashes }: { clashes: Clash[] }) {
  const settleAll = (side: Side) => settle(Object.fromEntries(clashes.map(({ id }) => [id, side])));
  return (
    <Alert
      color="orange"
      bg="color-mix(in srgb, var(--caution) 12%, var(--surface))"
      radius={0}
      py={8}
      flex="none"
      icon={<IconGitMerge />}
    >
      <Group gap="xs">
        <span style={{ flex: 1 }}>
          <b>Your latest edits are not saved.</b> Someone else changed the same thing. Choose which to keep;
          all other changes are merged.
        </span>
        {clashes.length > 1 &&
          SIDES.map(({ side, action }) => (
            <Button key={side} variant="default" onClick={() => settleAll(side)}>
              {action} in all {clashes.length}
            </Button>
          ))}
      </Group>
      <div className={classes.clashes}>
        {clashes.map((clash) => (
          <section key={clash.id} aria-label={clash.where.join(" › ")}>
            <b>{clash.where.join(" › ")}</b>
            {SIDES.map(({ side, heading, action }) => (
              <div key={side}>
                <Group justify="space-between">
                  {heading}
                  <Button size="compact-xs" variant="default" onClick={() => settle({ [clash.id]: side })}>
                    {action}
                  </Button>
                </Group>
                <textarea
                  readOnly
                  aria-label={heading}
                  value={clash[side] ?? ""}
                  placeholder={clash[side] === null ? "Deleted" : "Empty"}
                />
              </div>
            ))}
          </section>
        ))}
      </div>
    </Alert>
  );
}
