/** Marks syntax errors and undefined names, but never in what is still being typed. */

import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, ViewPlugin } from "@codemirror/view";

const PAUSE_MS = 600;

const setProblems = StateEffect.define();

const marks = StateField.define({
  create: () => Decoration.none,
  update(shown, { effects, changes }) {
    const found = effects.find((effect) => effect.is(setProblems));
    if (found) return Decoration.set(found.value.map(({ from, to, message }) => Decoration.mark({ class: "editor-problem", message }).range(from, to)), true);
    return changes.empty ? shown : shown.update({ filter: (from, to) => !changes.touchesRange(from, to) }).map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Whether the cursor is still on the line where the learner last typed. */
const isTyping = StateField.define({
  create: () => false,
  update(was, transaction) {
    const lineOf = ({ doc, selection }) => doc.lineAt(selection.main.head).number;
    if (transaction.docChanged) return transaction.isUserEvent("input") || transaction.isUserEvent("delete");
    return was && lineOf(transaction.startState) === lineOf(transaction.state);
  },
});

export function problemsIn(state) {
  const found = [];
  state.field(marks).between(0, state.doc.length, (from, to, { spec }) => void found.push({ from, to, message: spec.message }));
  return found.sort((one, other) => one.from - other.from);
}

export const problemAt = (state, position) => problemsIn(state).find(({ from, to }) => from <= position && position <= to);
export const withLine = (state, { from, message }) => `Line ${state.doc.lineAt(from).number}: ${message}`;

/** Marks all that is wrong now, the line being typed included. */
export async function markAll(view, ask) {
  const { state } = view;
  const found = await ask(state, { kind: "problems" });
  if (found && view.state.doc === state.doc) view.dispatch({ effects: setProblems.of(found) });
}

async function markCalmly(view, ask) {
  const { doc } = view.state;
  const found = await ask(view.state, { kind: "problems" });
  const { state } = view;
  if (state.doc !== doc) return;
  const shown = problemsIn(state);
  const isShown = ({ from, message }) => shown.some((other) => other.from === from && other.message === message);
  const line = doc.lineAt(state.selection.main.head);
  const isUnfinished = (problem) => view.hasFocus && state.field(isTyping) && problem.until >= line.from && !isShown(problem);
  // A half-typed line hides the undefined names, whose marks should not blink.
  if (found?.some((problem) => problem.isSyntax && isUnfinished(problem))) return;
  const wanted = found?.filter((problem) => !isUnfinished(problem)) ?? [];
  const added = wanted.find((problem) => !isShown(problem));
  const announcement = added && view.hasFocus ? [EditorView.announce.of(withLine(state, added))] : [];
  view.dispatch({ effects: [setProblems.of(wanted), ...announcement] });
}

export function marking(ask) {
  const watcher = ViewPlugin.define((view) => {
    let timer;
    return {
      update({ docChanged, focusChanged, startState, state }) {
        if (state.readOnly || !(docChanged || focusChanged || startState.field(isTyping) !== state.field(isTyping))) return;
        if (focusChanged && view.hasFocus) ask(state, { kind: "prepare" });
        clearTimeout(timer);
        timer = setTimeout(() => markCalmly(view, ask), PAUSE_MS);
      },
      destroy: () => clearTimeout(timer),
    };
  });
  return [marks, isTyping, watcher];
}
