import {
  IconAlertCircle,
  IconAlertTriangle,
  IconEqual,
  IconLock,
  IconQuestionMark,
} from "@tabler/icons-react";
import { use } from "react";
import { textAt, tryParse } from "../json/json";
import type { Review } from "./asking";
import classes from "./expressions.module.css";
import { ReportedContext } from "./site";

const STATES = {
  known: { icon: IconEqual, lead: "" },
  unknown: { icon: IconQuestionMark, lead: "Not known. " },
  secure: { icon: IconLock, lead: "Secure. " },
  fails: { icon: IconAlertTriangle, lead: "Fails. " },
  invalid: { icon: IconAlertCircle, lead: "" },
};
const FITS_ON_A_LINE = 60;

interface Props {
  label: string;
  review: Review | undefined;
  error: Error | null;
}

/** The line below an expression: its value, or why it has none. */
export function Outcome({ label, review, error }: Props) {
  const reported = use(ReportedContext);
  const outcome = error ? ({ state: "unknown", text: error.message } as const) : review?.outcome;
  const isReported =
    outcome?.state === "invalid" &&
    reported.some((message) => message.toLowerCase().includes(outcome.text.toLowerCase()));
  if (isReported) return null;
  const { icon: Icon, lead } = STATES[outcome?.state ?? "known"];
  const wasEvaluated = outcome?.state === "known" || outcome?.state === "fails";
  const origin = review && wasEvaluated ? originOf(review) : undefined;

  return (
    <div
      role="status"
      title={origin}
      aria-label={`Preview of ${label}`}
      className={classes.outcome}
      data-state={outcome?.state}
    >
      {outcome && <Icon size={13} aria-hidden />}
      {outcome?.state === "known" ? (
        <Value text={outcome.text} />
      ) : (
        outcome && <span>{lead + outcome.text}</span>
      )}
      {origin && <small>{origin}</small>}
    </div>
  );
}

function Value({ text }: { text: string }) {
  const line = text.replace(/\n */g, " ");
  if (line.length <= FITS_ON_A_LINE) return <code>{line}</code>;
  return (
    <details>
      <summary>
        <code>{line}</code>
      </summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <pre tabIndex={0}>{textAt(tryParse(text), []) || text}</pre>
    </details>
  );
}

function originOf({ outcome, runStart, iterations }: Review) {
  const started = runStart ? new Date(runStart) : undefined;
  const isToday = started?.toDateString() === new Date().toDateString();
  const when = started?.toLocaleString([], { dateStyle: isToday ? undefined : "medium", timeStyle: "short" });
  const parts = [
    outcome.type,
    when ? `run of ${when}` : "from defaults",
    when && iterations.length > 0 && `iteration ${iterations.map((index) => index + 1).join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
