import { recall, remember } from "./storage.js";

/** Keeps the editor's text in this browser, and brings it back if it is newer than the page's. */
export function keepDraft(form, editor) {
  const key = form.dataset.draft;
  const kept = recall(key);
  if (kept && kept.at > (Date.parse(form.dataset.savedAt) || 0)) editor.replace(kept.code);
  form.elements.code.addEventListener("input", () => remember(key, { code: editor.code, at: Date.now() }));
}
