/** Completion from the analysis, or from the file's own names when that has no answer. */

import { localCompletionSource, pythonLanguage } from "@codemirror/lang-python";
import { EditorView } from "@codemirror/view";

import { note } from "./notes.js";

const NAME = /^[\p{XID_Continue}]*$/u;
const IN_STRING = /^[\w.:-]*$/;

/** A long list scrolls, and what scrolls must be able to take the focus. */
const focusableList = EditorView.updateListener.of(({ view }) => view.dom.querySelector("[role=listbox]")?.setAttribute("tabindex", "0"));

export function completing(ask) {
  async function source(context) {
    const { state, pos, explicit } = context;
    const typed = context.matchBefore(/[\p{XID_Continue}."']$/u);
    if (state.readOnly || !(explicit || typed) || context.matchBefore(/(^|[^\w.])\d+\.$|\.\.$/)) return null;
    const found = await ask(state, { kind: "complete", position: pos });
    if (!found) return localCompletionSource(context);
    const { from, isString, options } = found;
    const before = state.sliceDoc(from, pos);
    // A name that begins with an underscore is offered only once that is typed.
    const validFor = isString ? IN_STRING : (text) => NAME.test(text) && text.startsWith("_") === before.startsWith("_") && text.length >= before.length;
    const info = isString ? undefined : async ({ label }) => {
      const explanation = await ask(state, { kind: "preview", position: pos, from, label });
      return explanation && note(explanation);
    };
    return { from, validFor, options: options.map((option) => ({ ...option, info })) };
  }
  return [pythonLanguage.data.of({ autocomplete: source }), focusableList];
}
