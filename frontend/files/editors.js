/** The program in the page: an editor for each file, of which one is open. */

import { EditorView } from "@codemirror/view";

import { Analyst } from "../assist/analyst.js";
import { assistedPython } from "../assist/python.js";
import { createEditor } from "../editor.js";
import { MAIN, pack, toFields, unpack } from "./packing.js";

const looksLikePython = (name) => /\.(py|json|jsonl)$/.test(name);

export class ProgramEditor {
  /** Each has its `box`, `textarea` and, once it has been opened, its `editor`. */
  #files = new Map();
  #readOnly = new Map();
  #form;
  #analyst;
  #onChange = [];
  #onOpen = [];
  #isReplacing = false;
  #marked = null;
  opened = MAIN;

  constructor(form) {
    this.#form = form;
    this.#analyst = new Analyst(form.dataset);
    const { code, files } = form.elements;
    this.#files.set(MAIN, { box: code.parentElement, textarea: code, editor: createEditor(code, this.#python(code)) });
    for (const [name, text] of Object.entries(JSON.parse(files.value || "{}"))) this.#files.set(name, this.#newFile(name, text));
    this.text = this.#packed();
    this.follow(JSON.parse(form.dataset.fileRules));
    form.addEventListener("input", ({ target }) => target.matches(".editor > textarea") && this.#changed());
  }

  /** The learner's own files, and then the lesson's. */
  get names() {
    return [...new Set([...unpack(this.text).keys(), ...this.#readOnly.keys()])];
  }

  isOwn = (name) => this.#files.has(name);
  onChange = (listener) => this.#onChange.push(listener);
  onOpen = (listener) => this.#onOpen.push(listener);
  focus = () => this.#file(this.opened).editor.focus();

  /** `rules` has the read-only files as `given`. A project's change with its world. */
  follow(rules) {
    const given = Object.entries(rules.given);
    for (const { editor, box } of this.#readOnly.values()) {
      editor?.destroy();
      box.remove();
    }
    this.#readOnly = new Map(given.map(([name, text]) => [name, this.#newFile(name, text, true)]));
    this.rules = rules;
    this.open(this.opened) || this.open(MAIN);
  }

  open(name) {
    const file = this.#file(name);
    if (!file) return false;
    for (const other of [...this.#files.values(), ...this.#readOnly.values()]) {
      if (other !== file && !other.box.hidden) [other.scroll, other.box.hidden] = [other.editor.scroll(), true];
    }
    const wasHidden = file.box.hidden;
    [this.opened, file.box.hidden] = [name, false];
    file.editor ??= this.#startEditor(name, file);
    if (wasHidden && file.scroll) file.scroll();
    for (const listener of this.#onOpen) listener();
    return true;
  }

  /** Its listeners hear of it once, when every file is in place. */
  replace = (packed) => {
    const wanted = unpack(packed);
    this.#isReplacing = true;
    for (const [name, file] of [...this.#files].filter(([name]) => !wanted.has(name))) {
      this.#files.delete(name);
      this.#renameOrRemove(name, file, wanted);
    }
    for (const [name, text] of wanted) {
      const file = this.#files.get(name);
      if (!file) this.#files.set(name, this.#newFile(name, text));
      else if (!file.editor) file.textarea.value = text;
      else if (file.textarea.value !== text) file.editor.replace(text);
    }
    this.#isReplacing = false;
    this.#changed();
    this.open(this.opened) || this.open(MAIN);
  };

  /** `place` is a `file` and a `line`, or null for no mark. */
  mark(place) {
    this.#marked = place;
    for (const [name, { editor }] of this.#files) editor?.markLine(name === place?.file ? place.line : 0);
  }

  /** `place` is a `file` with its `first` and `last` line, or null for no mark. */
  markCurrent(place, bringsIntoView) {
    if (bringsIntoView && place && place.file !== this.opened) this.open(place.file);
    for (const [name, { editor }] of this.#files) editor?.markCurrent(...(name === place?.file ? [place.first, place.last] : [0, 0]), bringsIntoView);
  }

  goTo({ file, line }) {
    if (this.open(file)) this.#file(file).editor.goToLine(line);
  }

  #file(name) {
    return this.#files.get(name) ?? this.#readOnly.get(name);
  }

  #python(textarea) {
    return assistedPython(this.#analyst, () => {
      const all = [...this.#readOnly, ...this.#files];
      const [file] = all.find(([, other]) => other.textarea === textarea) ?? [];
      return { file, files: Object.fromEntries(all.map(([name, other]) => [name, other.textarea.value])) };
    });
  }

  #packed() {
    return pack([...this.#files].map(([name, { textarea }]) => [name, textarea.value]));
  }

  #changed() {
    if (this.#isReplacing) return;
    this.text = this.#packed();
    this.#form.elements.files.value = toFields(this.text).files ?? "";
    for (const listener of this.#onChange) listener();
  }

  #newFile(name, text, readOnly = false) {
    const box = Object.assign(document.createElement("div"), { className: "editor", hidden: true });
    const textarea = box.appendChild(Object.assign(document.createElement("textarea"), { value: text, readOnly }));
    textarea.setAttribute("aria-label", readOnly ? `${name}, read-only` : name);
    this.#form.querySelector("#editor-help").before(box);
    return { box, textarea };
  }

  #startEditor(name, { textarea }) {
    const editor = createEditor(textarea, looksLikePython(name) ? this.#python(textarea) : EditorView.lineWrapping);
    if (name === this.#marked?.file) editor.markLine(this.#marked.line);
    return editor;
  }

  /** A file that is renamed keeps its editor, and so all that can be undone in it. */
  #renameOrRemove(name, file, wanted) {
    const [renamed] = [...wanted].find(([other, text]) => !this.#files.has(other) && text === file.textarea.value) ?? [];
    if (renamed && this.opened === name) this.opened = renamed;
    if (renamed && looksLikePython(renamed) === looksLikePython(name)) {
      file.textarea.setAttribute("aria-label", renamed);
      return this.#files.set(renamed, file);
    }
    file.editor?.destroy();
    file.box.remove();
  }
}
