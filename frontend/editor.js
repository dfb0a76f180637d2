import {
  acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, completionKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration, EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers,
} from "@codemirror/view";
import { classHighlighter, tagHighlighter, tags } from "@lezer/highlight";

const markFault = StateEffect.define();
const faultyLine = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    const mark = transaction.effects.find((effect) => effect.is(markFault));
    if (!mark) return marks.map(transaction.changes);
    const { doc } = transaction.state;
    if (!mark.value || mark.value > doc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "at-fault" }).range(doc.line(mark.value).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

const functionNames = tagHighlighter([
  { tag: tags.function(tags.definition(tags.variableName)), class: "tok-function" },
]);

/** Puts CodeMirror in a textarea's place. The textarea keeps the text, and fires `input`. */
export function createEditor(textarea, language = python()) {
  const view = new EditorView({
    doc: textarea.value,
    parent: textarea.parentElement,
    extensions: [
      lineNumbers(),
      highlightActiveLine(),
      highlightSpecialChars({ addSpecialChars: /[\u00a0\u202f\u2060]/ }),
      history(),
      language,
      EditorState.readOnly.of(textarea.readOnly),
      indentUnit.of("    "),
      indentOnInput(),
      bracketMatching(),
      closeBrackets(),
      // Enter always makes a new line. Tab takes a completion.
      autocompletion({ defaultKeymap: false, icons: false }),
      search({ top: true }),
      syntaxHighlighting(classHighlighter),
      syntaxHighlighting(functionNames),
      faultyLine,
      keymap.of([
        { key: "Mod-Enter", run: () => true }, // The page runs the program.
        { key: "Ctrl-Enter", run: () => true },
        { key: "Tab", run: acceptCompletion },
        ...completionKeymap.filter((binding) => binding.key !== "Enter"),
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...searchKeymap,
        ...historyKeymap,
        indentWithTab,
      ]),
      EditorView.domEventObservers({
        // Escape may only close a list or a panel, and Tab should still leave after it.
        keydown(event, view) {
          if (event.key === "Escape") view.setTabFocusMode(5000);
        },
      }),
      EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]")?.nonce ?? ""),
      EditorView.contentAttributes.of(() => ({
        "aria-label": textarea.getAttribute("aria-label") ?? textarea.labels[0].textContent,
        "aria-describedby": "editor-help",
        tabindex: "0",
      })),
      EditorView.updateListener.of((update) => {
        if (!update.docChanged) return;
        textarea.value = update.state.doc.toString();
        textarea.dispatchEvent(new Event("input", { bubbles: true }));
      }),
    ],
  });
  textarea.hidden = true;

  return {
    /** One step in the undo history, like any other edit. */
    replace(code) {
      view.dispatch({
        changes: { from: 0, to: view.state.doc.length, insert: code },
        annotations: isolateHistory.of("full"),
      });
    },
    focus: () => view.focus(),
    destroy: () => view.destroy(),
    /** Gives a function that scrolls back to here. */
    scroll() {
      const [effects, { doc }] = [view.scrollSnapshot(), view.state];
      return () => view.state.doc === doc && view.dispatch({ effects });
    },
    markLine: (number) => view.dispatch({ effects: markFault.of(number) }),
    goToLine(number) {
      const { to } = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
      view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: "center" }) });
      view.focus();
    },
  };
}
