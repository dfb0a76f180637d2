/** The note on a name or a problem: under the mouse, by a key, or by touch. */

import { Prec, StateEffect, StateField } from "@codemirror/state";
import { EditorView, closeHoverTooltips, hasHoverTooltips, hoverTooltip, keymap, showTooltip } from "@codemirror/view";

import { note, spoken } from "./notes.js";
import { markAll, problemAt, problemsIn, withLine } from "./problems.js";

const HOVER_MS = 500;

const tooltip = (found) => ({ pos: found.from, end: found.to, create: () => ({ dom: note(found) }) });
const pin = StateEffect.define();

/** The note that was asked for. It goes when the cursor moves. */
export const pinned = StateField.define({
  create: () => null,
  update(shown, { effects, docChanged, selection }) {
    const asked = effects.find((effect) => effect.is(pin));
    if (asked) return asked.value && tooltip(asked.value);
    return docChanged || selection ? null : shown;
  },
  provide: (field) => showTooltip.from(field),
});

const say = (view, found, words) => view.dispatch({ effects: [pin.of(found), closeHoverTooltips, EditorView.announce.of(words)] });
const hasMoved = (view, { doc, selection }) => view.state.doc !== doc || !view.state.selection.eq(selection);

export function explaining(ask) {
  async function at(state, position) {
    const problem = problemAt(state, position);
    return problem ? { ...problem, problem: problem.message } : ask(state, { kind: "explain", position });
  }

  async function explainAtCursor(view) {
    const { state } = view;
    const position = state.selection.main.head;
    const call = async () => {
      const found = await ask(state, { kind: "signature", position });
      return found && { from: position, heading: `${found.name}(${found.parameters.join(", ")})`, doc: found.doc };
    };
    const found = (await at(state, position)) ?? (await call()) ?? { from: position, doc: "Nothing is known about this." };
    if (!hasMoved(view, state)) say(view, found, spoken(found));
  }

  async function goToProblem(view, isForward) {
    await markAll(view, ask);
    const [problems, { head }] = [problemsIn(view.state), view.state.selection.main];
    const next = isForward ? (problems.find(({ from }) => from > head) ?? problems[0]) : (problems.findLast(({ from }) => from < head) ?? problems.at(-1));
    if (!next) return say(view, { from: head, doc: "No problem was found in this file." }, "No problem was found in this file.");
    view.dispatch({ selection: { anchor: next.from }, scrollIntoView: true });
    say(view, { ...next, problem: next.message }, withLine(view.state, next));
  }

  /** A phone has no hover. A tap on a mark explains it, and so does selecting a name. */
  async function explainTouched(view) {
    const { state } = view;
    const { from, to, empty } = state.selection.main;
    const found = (!empty || problemAt(state, from)) && (await at(state, from));
    if (found && to <= found.to && !hasMoved(view, state)) say(view, found, spoken(found));
  }

  let isTouched = false;
  const handled = (action) => (view) => Boolean(action(view));
  return [
    pinned,
    hoverTooltip(async (view, position) => {
      const found = !isTouched && !view.state.field(pinned) && (await at(view.state, position));
      return found ? tooltip(found) : null;
    }, { hoverTime: HOVER_MS, hideOnChange: true }),
    Prec.high(keymap.of([
      { key: "Mod-i", run: handled(explainAtCursor) },
      { key: "Ctrl-i", run: handled(explainAtCursor) },
      { key: "F8", run: handled((view) => goToProblem(view, true)), shift: handled((view) => goToProblem(view, false)) },
    ])),
    EditorView.domEventObservers({
      pointerdown: (event) => void (isTouched = event.pointerType !== "mouse"),
      pointermove: (event) => void (isTouched = event.pointerType !== "mouse"),
      keydown(event, view) {
        if (event.key === "Escape" && (view.state.field(pinned) || hasHoverTooltips(view.state))) view.dispatch({ effects: [pin.of(null), closeHoverTooltips] });
      },
    }),
    EditorView.focusChangeEffect.of((state, hasFocus) => (hasFocus ? null : pin.of(null))),
    EditorView.updateListener.of(({ view, selectionSet, docChanged }) => {
      if (isTouched && selectionSet && !docChanged) explainTouched(view);
    }),
  ];
}
