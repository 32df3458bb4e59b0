import { Tabs } from "@mantine/core";
import type { ReactNode } from "react";
import { Lockable } from "../people/Lockable";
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
      {/* Tabs.Panel would make an id of the tab's name, which may have a space in it. */}
      <div key={value} role="tabpanel" aria-label={value} className={classes.content}>
        <Lockable>{children}</Lockable>
      </div>
    </Tabs>
  );
}
