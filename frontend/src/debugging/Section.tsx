import type { ReactNode } from "react";
import { pretty } from "../json/json";
import layout from "../ui/layout.module.css";
import classes from "./debugging.module.css";

export function Section({
  title,
  action,
  children,
}: {
  title: string;
  action?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section aria-label={title} className={classes.section}>
      <div className={classes.heading}>
        <h3 className={layout.caption}>{title}</h3>
        {action}
      </div>
      {children}
    </section>
  );
}

export function Value({ value }: { value: unknown }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <pre tabIndex={0} className={classes.value}>
      {pretty(value)}
    </pre>
  );
}

export const ValueSection = ({ title, value }: { title: string; value: unknown }) =>
  value != null && (
    <Section title={title}>
      <Value value={value} />
    </Section>
  );

export const Fault = ({ children }: { children: ReactNode }) => <p className={classes.fault}>{children}</p>;

export const Hint = ({ children }: { children: ReactNode }) => <p className={classes.faint}>{children}</p>;
