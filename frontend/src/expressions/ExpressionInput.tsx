import { useInViewport } from "@mantine/hooks";
import { type ReactNode, use, useCallback, useEffect, useRef, useState } from "react";
import { create } from "zustand";
import { TextBox, type TextProps } from "../forms/TextBox";
import { LockContext } from "../people/Lockable";
import { useAssistance } from "./asking";
import type { Caret, Editor as EditorType } from "./Editor";
import classes from "./expressions.module.css";
import { Outcome } from "./Outcome";
import { FieldContext, isDynamicText, type Site, SiteContext } from "./site";

interface Props extends TextProps {
  /** Outside a form, which knows its own. */
  site?: Site;
  /** Numbered lines, and the editor from the start. */
  isCode?: boolean;
  isSecret?: boolean;
  /** The input for text without an expression, in place of a text box. */
  children?: ReactNode;
}

// Suspense would take the text box away, with the focus, while the editor loads.
const useLoaded = create<{ Editor?: typeof EditorType }>(() => ({}));
const load = () => import("./Editor").then(({ Editor }) => useLoaded.setState({ Editor }));

/** A plain input until its text holds an expression, and from then on the expression editor. */
export function ExpressionInput({ children, site: given, isSecret, ...props }: Props) {
  const around = use(SiteContext);
  const field = use(FieldContext);
  const isLocked = use(LockContext);
  const site = isLocked ? undefined : (given ?? (around && { ...around, field, secure: isSecret }));
  const { Editor } = useLoaded();
  const caret = useRef<Caret>(undefined);
  const { ref, inViewport } = useInViewport();
  const [wantsEditor, setWantsEditor] = useState(false);
  // A form may have a hundred fields, of which a few are in sight.
  if (site && !wantsEditor && inViewport && (props.isCode || isDynamicText(props.text))) setWantsEditor(true);
  useEffect(() => void (wantsEditor && load()), [wantsEditor]);

  const textAtFocus = useRef("");
  function onFocus() {
    textAtFocus.current = props.text;
    load();
  }
  const keepCaret = useCallback(
    (box: HTMLElement | null) => () => {
      const input = document.activeElement as HTMLInputElement;
      if (box?.contains(input))
        caret.current = {
          anchor: input.selectionStart ?? 0,
          head: input.selectionEnd ?? 0,
          textAtFocus: textAtFocus.current,
        };
    },
    [],
  );

  const plain = (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only prepares for the editor
    <div ref={keepCaret} onFocus={onFocus}>
      {children ?? <TextBox {...props} />}
    </div>
  );
  return (
    <div ref={ref} className={classes.input}>
      {wantsEditor && Editor && site ? (
        <Assisted {...props} {...{ site, Editor, caret, inViewport }} />
      ) : (
        plain
      )}
    </div>
  );
}

interface AssistedProps extends Omit<Props, "children" | "isSecret"> {
  site: Site;
  Editor: typeof EditorType;
  caret: { current: Caret | undefined };
  inViewport: boolean;
}

function Assisted({ site, Editor, inViewport, ...props }: AssistedProps) {
  // The editor counts a line break as one character, and the server's positions must agree.
  const text = props.text.replace(/\r\n?/g, "\n");
  const isExpression = isDynamicText(text);
  const { review, error, suggest } = useAssistance(text, site, isExpression && inViewport);
  const faults = review?.text === text ? review.faults : isExpression ? undefined : NO_FAULTS;
  const invalid =
    isExpression && review ? props.invalid || review.outcome.state === "invalid" : props.invalid;

  return (
    <>
      <Editor {...props} {...{ text, faults, suggest, invalid }} />
      {isExpression && <Outcome label={props.label} review={review} error={error} />}
    </>
  );
}

const NO_FAULTS: never[] = [];
