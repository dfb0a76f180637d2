import { markdownLanguage } from "@codemirror/lang-markdown";
import { python } from "@codemirror/lang-python";
import { SQLite } from "@codemirror/lang-sql";
import { EditorView } from "@codemirror/view";

import { createEditor } from "./editor.js";

const LANGUAGES = { python: python(), sql: SQLite, markdown: [markdownLanguage, EditorView.lineWrapping] };
const form = document.querySelector("#content-main form");
let isUnsaved = Boolean(document.querySelector(".errornote"));

function startEditors(parent) {
  for (const textarea of parent.querySelectorAll("textarea[data-language]")) {
    textarea.required = false; // A browser cannot point at a hidden field.
    createEditor(textarea, LANGUAGES[textarea.dataset.language]);
  }
}

function addProgram(programs) {
  const template = programs.querySelector("template");
  const row = template.content.firstElementChild.cloneNode(true);
  // A mistake, or another right program, is most often the solution with a small change.
  row.querySelector("textarea").value += form.elements.solution?.value ?? "";
  template.before(row);
  startEditors(row);
  row.querySelector("input").focus();
}

startEditors(form);
form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) addProgram(target.closest(".programs"));
  else if (target.matches("[data-remove]")) target.closest(".program").remove();
  else return;
  isUnsaved = true;
});
form.addEventListener("input", () => (isUnsaved = true));
form.addEventListener("submit", () => (isUnsaved = false));
addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
