import { fromJson } from "./files/packing.js";

/**
 * Reset and Restore. Each can be undone at once, and what it replaces stays in the history.
 * Gives the function that does that, for changes to the program's files.
 */
export function startReplacing(form, editor, draft) {
  const notice = document.querySelector("#replaced");
  let replaced;

  function replace(program, what, { keeps = true } = {}) {
    if (program === editor.text) return;
    replaced = { text: editor.text, opened: editor.opened };
    (keeps ? draft : editor).replace(program);
    notice.querySelector("span").textContent = what;
    notice.hidden = false;
  }

  editor.onChange(() => (notice.hidden = true));
  notice.querySelector("button").addEventListener("click", () => {
    editor.replace(replaced.text);
    editor.open(replaced.opened);
    editor.focus();
  });
  form.querySelector("[data-reset]").addEventListener("click", () => {
    replace(fromJson(form.dataset.starter), "The starter is back.");
  });
  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.restore === undefined) return;
    target.closest("dialog").close();
    replace(fromJson(target.dataset.restore), "The earlier code is back.");
  });
  return replace;
}
