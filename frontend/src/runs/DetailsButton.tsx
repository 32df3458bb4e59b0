import { createContext, type ReactNode, use, useState } from "react";
import { AttemptDetails } from "./AttemptDetails";
import classes from "./runs.module.css";
import type { Brief } from "./types";
import { useWatched } from "./watching";

const OpenDetails = createContext<(attempt: Brief) => void>(() => {});

/** Holds the drawer, which must outlive the row that opened it. */
export function WithDetails({ children }: { children: ReactNode }) {
  const [opened, open] = useState<Brief>();
  const latest = useWatched(({ table }) => table?.rows.find((row) => row.number === opened?.number));
  return (
    <OpenDetails value={open}>
      {children}
      {opened && <AttemptDetails attempt={latest ?? opened} onClose={() => open(undefined)} />}
    </OpenDetails>
  );
}

export function DetailsButton({ attempt, label }: { attempt: Brief; label?: string }) {
  const open = use(OpenDetails);
  return (
    <button
      type="button"
      className={classes.action}
      aria-label={label ?? `Details of ${attempt.activityName}`}
      onClick={() => open(attempt)}
    >
      {label ?? "Details"}
    </button>
  );
}
