import { json, jsonLanguage } from "@codemirror/lang-json";
import { foldGutter, indentOnInput } from "@codemirror/language";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent } from "react";
import type { Path } from "./json";
import { firstFault, rangeOf } from "./ranges";
import { useCodeMirror } from "./useCodeMirror";

/** Something wrong at a path. Without one, where the text stops being JSON. */
export interface Mark {
  path?: Path;
  severity: "error" | "warning";
  message: string;
}

export interface CodeProps {
  label: string;
  text: string;
  isJson?: boolean;
  /** Without it the text is read-only. */
  onChange?: (text: string) => void;
  marks?: Mark[];
  /** A place to put the cursor, once. */
  sought?: { path: Path; onFound: () => void };
}

export default function CodeMirror({ label, text, isJson, onChange, marks, sought }: CodeProps) {
  const { parent, view } = useCodeMirror(text, onChange, () => [
    lineNumbers(),
    isJson ? [json(), foldGutter(), indentOnInput()] : [],
    EditorState.readOnly.of(!onChange),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
  ]);

  const mark = useEffectEvent(({ state, dispatch }: EditorView) => {
    const written = state.doc.toString();
    const tree = marks?.length ? jsonLanguage.parser.parse(written) : undefined;
    const placed = tree
      ? marks?.map(({ path, ...mark }) => ({
          ...mark,
          ...(path ? rangeOf(tree, written, path) : firstFault(tree)),
        }))
      : [];
    dispatch(setDiagnostics(state, placed ?? []));
  });
  const marksKey = marks && JSON.stringify(marks);
  useEffect(() => void (marksKey && view.current && mark(view.current)), [view, marksKey]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !sought) return;
    const written = editor.state.doc.toString();
    const { from } = rangeOf(jsonLanguage.parser.parse(written), written, sought.path);
    editor.dispatch({
      selection: { anchor: from },
      effects: EditorView.scrollIntoView(from, { y: "center" }),
    });
    editor.focus();
    sought.onFound();
  }, [view, sought]);

  return <div ref={parent} style={{ height: "100%", maxHeight: "inherit" }} />;
}
