/** The signature of the call around the cursor, in a tooltip above it. */

import { StateEffect, StateField } from "@codemirror/state";
import { type EditorView, showTooltip, type Tooltip, ViewPlugin } from "@codemirror/view";
import { type Signature, signatureAfter } from "./asking";
import classes from "./expressions.module.css";

const PAUSE_MS = 80;

const show = StateEffect.define<Tooltip | null>();

const shown = StateField.define<Tooltip | null>({
  create: () => null,
  update(tooltip, { effects, changes }) {
    const effect = effects.findLast((each) => each.is(show));
    return effect ? effect.value : tooltip && { ...tooltip, pos: changes.mapPos(tooltip.pos) };
  },
  provide: (field) => showTooltip.from(field),
});

const element = (tag: string, text: string) =>
  Object.assign(document.createElement(tag), { textContent: text });

function draw({ name, parameters, active, help }: Signature) {
  const call = element("code", `${name}(`);
  for (const [index, parameter] of parameters.entries()) {
    call.append(index ? ", " : "", index === active ? element("b", parameter) : parameter);
  }
  call.append(")");
  const dom = Object.assign(document.createElement("div"), { className: classes.signature, role: "tooltip" });
  dom.append(call, element("div", help));
  return { dom };
}

const asking = ViewPlugin.define((view: EditorView) => {
  let latest = 0;
  let timer: ReturnType<typeof setTimeout>;

  async function ask() {
    const asked = latest;
    const { head } = view.state.selection.main;
    const before = view.state.sliceDoc(0, head);
    const mayBeInCall = view.hasFocus && /@.*\(/s.test(before);
    const signature = await (mayBeInCall ? signatureAfter(before).catch(() => null) : null);
    if (asked !== latest || !(signature || view.state.field(shown))) return;
    const pos = view.state.doc.lineAt(head).from;
    view.dispatch({ effects: show.of(signature && { pos, above: true, create: () => draw(signature) }) });
  }

  return {
    update({ docChanged, selectionSet, focusChanged }) {
      if (!(docChanged || selectionSet || focusChanged)) return;
      latest++;
      clearTimeout(timer);
      timer = setTimeout(ask, PAUSE_MS);
    },
    destroy() {
      latest++;
      clearTimeout(timer);
    },
  };
});

export const signatures = [shown, asking];
