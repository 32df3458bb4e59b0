import { json } from "@codemirror/lang-json";
import { MergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useComputedColorScheme } from "@mantine/core";
import { useEffect, useRef } from "react";
import classes from "./revisions.module.css";

export default function TextDifference({ before, after }: { before: string; after: string }) {
  const parent = useRef<HTMLDivElement>(null);
  const isDark = useComputedColorScheme() === "dark";

  useEffect(() => {
    const side = (label: string, doc: string) => ({
      doc,
      extensions: [
        [lineNumbers(), json(), EditorView.lineWrapping],
        EditorState.readOnly.of(true),
        EditorView.darkTheme.of(isDark),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      ],
    });
    const view = new MergeView({
      parent: parent.current as HTMLElement,
      a: side("Before", before),
      b: side("After", after),
      collapseUnchanged: before === after ? undefined : { margin: 8, minSize: 12 },
      // The default gives up on a long file with changes far apart, and marks all that lies between them.
      diffConfig: { scanLimit: 50_000, timeout: 1000 },
    });
    return () => view.destroy();
  }, [before, after, isDark]);

  return <div ref={parent} className={classes.text} />;
}
