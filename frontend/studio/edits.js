/** Keeps what is written in an admin form in the browser until the site has saved it. */

import { recallAll, remember } from "../storage.js";
import { prefixFor } from "./copies.js";
import { readForm, writeForm } from "./fields.js";

const NOTICES = {
  back: ["What you wrote here and did not save is back.", "Discard it"],
  discarded: ["Your unsaved edits are discarded.", "Undo"],
};

export function keepEdits(form, notice) {
  const copied = new URLSearchParams(location.search).get("copy") ?? "";
  const prefix = prefixFor(location.pathname + copied);
  const key = prefix + Math.random().toString(36).slice(2);
  const served = readForm(form);
  const wasRefused = Boolean(document.querySelector(".errornote")); // Then it shows what was sent.
  const differs = (edits) => content(edits) !== content(served);
  let isLeaving = false;
  let discarded;

  function keep(sentAs) {
    const edits = readForm(form);
    return remember(key, wasRefused || differs(edits) ? { edits, sentAs, at: Date.now() } : null);
  }

  function show(edits, [text, action]) {
    writeForm(form, edits);
    [notice.firstElementChild.textContent, notice.lastElementChild.textContent] = [text, action];
    notice.hidden = false;
    return keep();
  }

  function takeUp() {
    const wasThisTab = (copy) => copy.key === history.state?.editsKey;
    const left = recallAll(prefix).sort((one, other) => wasThisTab(other) - wasThisTab(one) || other.at - one.at);
    history.replaceState({ editsKey: key }, "");
    if (wasRefused) {
      const sent = left.filter((copy) => copy.sentAs && content(copy.edits) === content(served));
      if (keep()) sent.forEach((copy) => remember(copy.key, null));
      return;
    }
    left.filter((copy) => !differs(copy.edits)).forEach((copy) => remember(copy.key, null));
    const latest = left.find((copy) => differs(copy.edits));
    if (latest && show(latest.edits, NOTICES.back)) remember(latest.key, null);
  }

  for (const name of ["input", "change"]) form.addEventListener(name, () => keep());
  form.addEventListener("submit", () => {
    isLeaving = true;
    keep(form.elements.once.value);
  });
  notice.lastElementChild.addEventListener("click", () => {
    const undone = discarded;
    discarded = undone ? null : readForm(form);
    show(undone ?? served, undone ? NOTICES.back : NOTICES.discarded);
  });
  addEventListener("beforeunload", (event) => {
    if (!isLeaving && (wasRefused || differs(readForm(form)))) event.preventDefault();
  });
  addEventListener("pageshow", () => (isLeaving = false));
  takeUp();
}

/** Without what only says where the edits began, or rows that are empty. */
function content({ fields: { version, taught_before, ...fields }, programs }) {
  const filled = Object.entries(fields).filter(([, value]) => value);
  return JSON.stringify([filled, programs]);
}
