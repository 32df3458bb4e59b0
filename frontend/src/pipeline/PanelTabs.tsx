import { Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import classes from "./pipeline.module.css";

interface Props {
  label: string;
  value: string;
  onChange?: (tab: string) => void;
  tabs: ReactNode;
  /** What the chosen tab shows. */
  children: ReactNode;
}

/** The panel below the canvas. */
export function PanelTabs({ label, value, onChange, tabs, children }: Props) {
  return (
    <Tabs
      component="section"
      data-panel
      aria-label={label}
      className={classes.panel}
      value={value}
      onChange={(tab) => tab && onChange?.(tab)}
    >
      <Tabs.List px={8}>{tabs}</Tabs.List>
      <Tabs.Panel key={value} value={value} className={classes.content}>
        {children}
      </Tabs.Panel>
    </Tabs>
  );
}
