/** Keeps what is written in an admin form in the browser until the site has saved it. */

import { account } from "../account.js";
import { recall, recallAll, remember } from "../storage.js";
import { prefixFor } from "./copies.js";
import { readForm, writeForm } from "./fields.js";
import { changedKeys, merge } from "./merging.js";

const NOTICES = {
  back: ["What you wrote here and did not save is back.", "Discard it"],
  discarded: ["Your unsaved edits are discarded.", "Undo"],
  older: ["This browser has unsaved edits of yours to parts that have been saved since.", "Bring them back"],
  unsent: ["Nothing was sent: you are offline or signed out, and this browser keeps no copy. Sign in from another tab, then save again.", ""],
};

export function keepEdits(form, notice) {
  const copied = new URLSearchParams(location.search).get("copy") ?? "";
  const prefix = prefixFor(location.pathname + copied);
  const key = prefix + Math.random().toString(36).slice(2);
  const served = readForm(form);
  const wasRefused = Boolean(document.querySelector(".errornote")); // Then it shows what was sent.
  const differs = (values) => changedKeys(values, served).length > 0;
  const button = notice.lastElementChild;
  let base = served;
  /** The copy that the form shows. Another tab may be writing it, so it is left until this one does. */
  let source = null;
  /** What the notice's button would show, unless that is the saved form. */
  let offered = null;
  let [isFilling, isLeaving, isCleared] = [false, false, false];

  function keep(sentAs) {
    const edits = readForm(form);
    const isKept = remember(key, wasRefused || differs(edits) ? { edits, base, sentAs, at: Date.now() } : null);
    if (isKept && source && recall(source.key)?.at === source.at) remember(source.key, null);
    history.replaceState({ editsKey: key }, "");
    source = null;
    return isKept;
  }

  function say([text, action]) {
    [notice.firstElementChild.textContent, button.textContent] = [text, action];
    [notice.hidden, button.hidden] = [false, !action];
  }

  function show(values, words) {
    isFilling = true;
    writeForm(form, values);
    isFilling = false;
    say(words);
  }

  function takeUp() {
    const wasThisTab = (copy) => copy.key === history.state?.editsKey;
    const left = recallAll(prefix).sort((one, other) => wasThisTab(other) - wasThisTab(one) || other.at - one.at);
    if (wasRefused) {
      source = left.find((copy) => copy.sentAs && !differs(copy.edits));
      base = source?.base ?? {};
      return keep();
    }
    const merged = left.map((copy) => ({ copy, ...merge(copy, served) }));
    for (const { copy, values } of merged) if (!differs(values)) remember(copy.key, null);
    const latest = merged.find(({ values }) => differs(values));
    if (latest?.clashes) {
      offered = latest;
      say(NOTICES.older);
    } else if (latest) {
      source = latest.copy;
      show(latest.values, NOTICES.back);
    }
  }

  function onEdit() {
    if (isFilling) return;
    notice.hidden ||= Boolean(offered); // Its button would now replace what has just been written.
    keep();
  }

  for (const name of ["input", "change"]) form.addEventListener(name, onEdit);
  button.addEventListener("click", () => {
    const discarded = offered ? null : { values: readForm(form) };
    show(offered?.values ?? served, offered ? NOTICES.back : NOTICES.discarded);
    source ??= offered?.copy;
    offered = discarded;
    keep();
  });
  form.addEventListener("submit", async (event) => {
    isLeaving = keep(form.elements.once.value) || isCleared;
    if (isLeaving) return;
    event.preventDefault();
    isCleared = await isStillSignedIn(form);
    if (isCleared) return form.requestSubmit(event.submitter);
    say(NOTICES.unsent);
    notice.scrollIntoView({ block: "center" });
  });
  addEventListener("storage", (event) => event.key === key && !event.newValue && !isLeaving && keep());
  addEventListener("beforeunload", (event) => {
    if (!isLeaving && (wasRefused || differs(readForm(form)))) event.preventDefault();
  });
  addEventListener("pageshow", () => (isLeaving = isCleared = false));
  takeUp();
}

/** If so, the form gets a fresh token, because signing in again has made its own stale. */
async function isStillSignedIn(form) {
  const html = await fetch(location.href).then((response) => response.text(), () => "");
  const page = new DOMParser().parseFromString(html, "text/html");
  const token = page.querySelector(`body:has(#account[data-user="${account}"]) [name=csrfmiddlewaretoken]`);
  if (token) form.elements.csrfmiddlewaretoken.value = token.value;
  return Boolean(token);
}
