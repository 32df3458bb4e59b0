import { Button, Group, VisuallyHidden } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { TRIGGERS_URL, triggerRunsUrl } from "../shell/routes";
import layout from "../ui/layout.module.css";

const LISTS = { Runs: "/runs", "Trigger runs": triggerRunsUrl({}), Triggers: TRIGGERS_URL };

/** The top of each of the monitor's lists, with the way to the others. */
export function MonitorHeader({ title, children }: { title: keyof typeof LISTS; children?: ReactNode }) {
  return (
    <div className={layout.toolbar}>
      <title>{`${title} · Pipeyard`}</title>
      <VisuallyHidden component="h1">{title}</VisuallyHidden>
      <Group component="nav" aria-label="Lists" gap={4}>
        {Object.entries(LISTS).map(([name, href]) => (
          <Button
            key={name}
            component={Link}
            href={href}
            variant={name === title ? "light" : "subtle"}
            color={name === title ? undefined : "gray"}
            aria-current={name === title ? "page" : undefined}
          >
            {name}
          </Button>
        ))}
      </Group>
      {children}
    </div>
  );
}
