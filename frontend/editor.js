import {
  acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap, completionKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab, isolateHistory } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { bracketMatching, indentOnInput, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { search, searchKeymap } from "@codemirror/search";
import { EditorSelection, EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration, EditorView, highlightActiveLine, highlightSpecialChars, keymap, lineNumbers,
} from "@codemirror/view";
import { classHighlighter, tagHighlighter, tags } from "@lezer/highlight";

/** Gives a class to a run of lines. Its effect takes the first and the last, or zeros for none. */
function lineMark(className) {
  const effect = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update(marks, { effects, changes, state: { doc } }) {
      const [first, last] = effects.find((each) => each.is(effect))?.value ?? [];
      if (first === undefined) return marks.map(changes);
      const lines = Array.from({ length: first && Math.min(last, doc.lines) - first + 1 }, (_, place) => doc.line(first + place));
      return Decoration.set(lines.map(({ from }) => Decoration.line({ class: className }).range(from)));
    },
    provide: (field) => EditorView.decorations.from(field),
  });
  return { effect, field };
}

const faultyLine = lineMark("at-fault");
const currentLines = lineMark("is-current");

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
      faultyLine.field,
      currentLines.field,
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
    markLine: (number) => view.dispatch({ effects: faultyLine.effect.of([number, number]) }),
    /** Leaves the focus where it is. */
    markCurrent(first, last, bringsIntoView) {
      const { doc } = view.state;
      const range = bringsIntoView && first && last <= doc.lines && EditorSelection.range(doc.line(last).from, doc.line(first).from);
      const scroll = range && EditorView.scrollIntoView(range, { yMargin: 50 });
      view.dispatch({ effects: [currentLines.effect.of([first, last]), scroll].filter(Boolean) });
    },
    goToLine(number) {
      const { to } = view.state.doc.line(Math.max(1, Math.min(number, view.state.doc.lines)));
      view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: "center" }) });
      view.focus();
    },
  };
}
