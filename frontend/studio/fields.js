/** An admin form's fields as plain values, and back. What is seen is what is sent. */

import { markdownLanguage } from "@codemirror/lang-markdown";
import { python } from "@codemirror/lang-python";
import { SQLite } from "@codemirror/lang-sql";
import { EditorView } from "@codemirror/view";

import { createEditor } from "../editor.js";

// TOML's strings and comments are written as Python's are.
const LANGUAGES = { python: python(), sql: SQLite, toml: python(), markdown: [markdownLanguage, EditorView.lineWrapping] };
const BY_SUFFIX = { sql: "sql", md: "markdown", txt: "markdown", csv: "markdown" };
// The rest say what the form is of, and not what was written. `version` is what the edits began from.
const WRITTEN = "select, textarea, input:not([type=hidden], [type=submit]), [name=version], [name=taught_before]";
const editors = new WeakMap();

export function startEditors(parent) {
  for (const textarea of parent.querySelectorAll("textarea[data-language]")) {
    textarea.required = false; // A browser cannot point at a hidden field.
    const suffix = textarea.closest(".program")?.querySelector("input").value.split(".").at(-1);
    const language = Object.hasOwn(BY_SUFFIX, suffix) ? BY_SUFFIX[suffix] : textarea.dataset.language;
    editors.set(textarea, createEditor(textarea, LANGUAGES[language]));
  }
}

export function addProgram(programs, name, code) {
  const template = programs.querySelector("template");
  const row = template.content.firstElementChild.cloneNode(true);
  const textarea = row.querySelector("textarea");
  textarea.value = name === undefined ? textarea.value + code : code;
  if (name) {
    row.querySelector("input").value = row.querySelector("summary").textContent = name;
    row.open = false;
  }
  template.before(row);
  startEditors(row);
  return row;
}

/** By keys that outlast a change in the order of an inline's rows. A list of programs is one value. */
export function readForm(form) {
  const valueOf = (field) => (field.type === "checkbox" ? field.checked : field.value);
  const rowOf = (row) => [row.querySelector("input").value, row.querySelector("textarea").value];
  const listOf = (list) => JSON.stringify([...list.querySelectorAll(".program")].map(rowOf));
  return Object.fromEntries([
    ...written(form).map((field) => [keyOf(field), valueOf(field)]),
    ...[...form.querySelectorAll(".programs")].map((list) => [`programs ${list.dataset.name}`, listOf(list)]),
  ]);
}

export function writeForm(form, values) {
  for (const key of Object.keys(values).filter((key) => key.includes(" new "))) {
    if (!written(form).some((field) => keyOf(field) === key)) form.querySelector(".add-row a")?.click();
  }
  for (const field of written(form)) {
    const value = values[keyOf(field)] ?? "";
    if (field.type === "checkbox") field.checked = value;
    else if (field.value === value) continue;
    else if (editors.has(field)) editors.get(field).replace(value);
    else field.value = value;
  }
  form.querySelectorAll(".programs").forEach((list) => {
    for (const row of list.querySelectorAll(".program")) row.remove();
    for (const [name, code] of JSON.parse(values[`programs ${list.dataset.name}`])) addProgram(list, name, code);
  });
}

function written(form) {
  const isOwn = (field) => field.name && !field.disabled && !field.closest(".program, .cm-editor, .empty-form");
  return [...form.querySelectorAll(WRITTEN)].filter(isOwn);
}

function keyOf({ name, form }) {
  const [, inline, number, column] = name.match(/^(\w+)-(\d+)-(\w+)$/) ?? [];
  if (!inline) return name;
  const id = form.elements[`${inline}-${number}-id`].value;
  return `${inline} ${id || `new ${number - form.elements[`${inline}-INITIAL_FORMS`].value}`} ${column}`;
}
