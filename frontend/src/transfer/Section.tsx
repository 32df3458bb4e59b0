import type { ReactNode } from "react";
import classes from "./transfer.module.css";

interface Props {
  title: string;
  count: number;
  isOpen?: boolean;
  children: ReactNode;
}

/** A part of a dialog that folds, and is absent when it has nothing. */
export function Section({ title, count, isOpen = true, children }: Props) {
  if (!count) return null;
  return (
    <details open={isOpen} className={classes.section}>
      <summary>
        {title} <span className={classes.aside}>{count.toLocaleString("en")}</span>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <section aria-label={title} tabIndex={0}>
        {children}
      </section>
    </details>
  );
}

export function Lines({ title, lines }: { title: string; lines: string[] }) {
  return (
    <Section title={title} count={lines.length}>
      <ul>
        {[...new Set(lines)].map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Section>
  );
}
