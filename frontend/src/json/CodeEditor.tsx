import { lazy, Suspense, use } from "react";
import { LockContext } from "../people/Lockable";
import type { CodeProps } from "./CodeMirror";
import classes from "./editor.module.css";

const CodeMirror = lazy(() => import("./CodeMirror"));

/** `fill` takes all of the parent's height; otherwise the editor grows with its text, up to a point. */
export function CodeEditor({ fill, onChange, ...rest }: CodeProps & { fill?: boolean }) {
  const props = { ...rest, onChange: use(LockContext) ? undefined : onChange };
  return (
    <div className={fill ? classes.fill : classes.field}>
      <Suspense>
        <CodeMirror key={`${props.label} ${props.isJson} ${!props.onChange}`} {...props} />
      </Suspense>
    </div>
  );
}
