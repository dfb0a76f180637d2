/** Reset and Restore. Each can be undone at once, and what it replaces stays in the history. */
export function startReplacing(form, editor, draft) {
  const notice = document.querySelector("#replaced");
  let replaced;

  function replace(code, what) {
    if (code === editor.code) return;
    replaced = editor.code;
    draft.replace(code);
    notice.querySelector("span").textContent = what;
    notice.hidden = false;
  }

  form.elements.code.addEventListener("input", () => (notice.hidden = true));
  notice.querySelector("button").addEventListener("click", () => {
    editor.replace(replaced);
    editor.focus();
  });
  form.querySelector("[data-reset]").addEventListener("click", () => {
    replace(form.dataset.starter, "The starter is back.");
  });
  document.addEventListener("click", ({ target }) => {
    if (target.dataset?.restore === undefined) return;
    target.closest("dialog").close();
    replace(target.dataset.restore, "The earlier code is back.");
  });
}
