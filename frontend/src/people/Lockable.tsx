import { createContext, type ReactNode, use } from "react";
import classes from "./people.module.css";

/** True around an editor that the user may only read. */
export const LockContext = createContext(false);

/** In such an editor, disables every control inside. */
export function Lockable({ children }: { children: ReactNode }) {
  if (!use(LockContext)) return children;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: with no control to focus, keys could not scroll it
    <div tabIndex={0} className={classes.locked}>
      <fieldset disabled>{children}</fieldset>
    </div>
  );
}
