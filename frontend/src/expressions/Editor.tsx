import { completionStatus, startCompletion } from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import { Compartment } from "@codemirror/state";
import { EditorView, lineNumbers, placeholder as placeholderOf } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect } from "react";
import { useCodeMirror } from "../json/useCodeMirror";
import type { Fault, Suggestions } from "./asking";
import { expressionLanguage } from "./colouring";
import { completion } from "./completion";
import classes from "./expressions.module.css";
import { signatures } from "./signatures";

export interface Caret {
  anchor: number;
  head: number;
}

interface Props {
  label: string;
  text: string;
  onChange: (text: string) => void;
  placeholder?: string;
  invalid?: boolean;
  isCode?: boolean;
  /** Undefined while those of this text are not known yet, and the former ones stay. */
  faults: Fault[] | undefined;
  suggest: (before: string) => Promise<Suggestions>;
  /** Set if the input that this replaces had the focus. */
  caret: { current: Caret | undefined };
}

const appearance = new Compartment();

// Otherwise the Escape that closes the list would close a dialog around it too.
const ownEscape = EditorView.contentAttributes.of(({ state }) =>
  completionStatus(state) ? { "data-mantine-stop-propagation": "true" } : null,
);

export function Editor({
  label,
  text,
  onChange,
  placeholder = "",
  invalid,
  isCode,
  faults,
  caret,
  ...props
}: Props) {
  const suggest = useEffectEvent(props.suggest);
  const { parent, view } = useCodeMirror(text, onChange, () => [
    [expressionLanguage, completion((before) => suggest(before)), signatures, ownEscape, appearance.of([])],
    isCode ? lineNumbers() : [],
  ]);

  useLayoutEffect(() => {
    const attributes = EditorView.contentAttributes.of({
      "aria-label": label,
      "aria-invalid": `${!!invalid}`,
    });
    view.current?.dispatch({ effects: appearance.reconfigure([attributes, placeholderOf(placeholder)]) });
  }, [view, label, invalid, placeholder]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || !caret.current) return;
    editor.dispatch({ selection: caret.current });
    editor.focus();
    // The user may be in the middle of a name by the time that the editor arrives.
    if (/@.*[\w.{]$|@$/s.test(editor.state.sliceDoc(0, caret.current.head))) startCompletion(editor);
    caret.current = undefined;
  }, [view, caret]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || !faults || faults.some(({ end }) => end > editor.state.doc.length)) return;
    const marks = faults.map(({ start, end, ...fault }) => ({ ...fault, from: start, to: end }));
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [view, faults]);

  return <div ref={parent} className={classes.editor} data-invalid={invalid || undefined} />;
}
