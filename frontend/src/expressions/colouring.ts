/** Tells the parts of an expression apart, for their colours only. What they mean is the server's to say. */

import { StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  /** `whole` is a string that is one expression, and `segment` the inside of `@{...}`. */
  mode: "start" | "text" | "whole" | "segment";
  inString: boolean;
}

function token(stream: StringStream, state: State) {
  if (state.mode === "start") {
    state.mode = stream.match(/^@(?![@{])/) ? "whole" : "text";
    if (state.mode === "whole") return "meta";
  }
  if (state.mode === "text") {
    if (stream.match(/^(@@+|[^@]+|@(?!\{))/)) return null;
    stream.match("@{");
    state.mode = "segment";
    return "meta";
  }
  if (state.inString || stream.eat("'")) {
    stream.eatWhile(/[^']/);
    state.inString = !stream.eat("'");
    return "string";
  }
  if (state.mode === "segment" && stream.eat("}")) {
    state.mode = "text";
    return "meta";
  }
  if (stream.match(/^([+-]?\d[\d.]*|(true|false|null)\b)/i)) return "number";
  if (stream.match(/^[\p{L}_$][\p{L}\p{N}_$]*/u))
    return stream.match(/^\s*\(/, false) ? "call" : "propertyName";
  stream.next();
  return null;
}

export const expressionLanguage = StreamLanguage.define<State>({
  startState: () => ({ mode: "start", inString: false }),
  token,
  blankLine(state) {
    if (state.mode === "start") state.mode = "text";
  },
  tokenTable: { call: tags.function(tags.variableName) },
});
