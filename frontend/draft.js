import { post } from "./requests.js";
import { recallAll, remember } from "./storage.js";

const PAUSE_MS = 700;
const RETRY_MS = 5000;
const VISITOR_COPIES = 10;
const UNANSWERED_KEPT = 3;

/**
 * Saves the editor's text to the server as the learner types. Until the server has it, this page
 * keeps a copy in the browser under a key of its own, so that no tab can overwrite another's.
 */
export function keepDraft(form, editor) {
  const { lesson, user, draftUrl, snapshotsUrl } = form.dataset;
  if (!draftUrl) return { keep() {} }; // A preview keeps nothing.
  const prefixFor = (owner) => `draft:${owner || "visitor"}:${lesson}:`;
  const ownKey = prefixFor(user) + Math.random().toString(36).slice(2);
  const state = document.querySelector("#save-state");
  const conflict = document.querySelector("#conflict");
  let saved = { code: editor.code, version: Number(form.dataset.version) };
  let theirs = null;
  // Saves that may have arrived though no answer did. To meet one of them again is no conflict.
  let unanswered = [];
  let queue = Promise.resolve();
  let timer;

  function keepInBrowser() {
    const copy = { code: editor.code, version: saved.version, unanswered, at: Date.now() };
    return remember(ownKey, user && editor.code === saved.code && !theirs ? null : copy);
  }

  function showUnsaved(reason) {
    state.textContent = `${reason}: ${keepInBrowser() ? "kept in this browser" : "NOT saved"}`;
  }

  function disagree(other) {
    theirs = other;
    conflict.hidden = false;
    if (user) showUnsaved("Two versions");
  }

  async function send() {
    const code = editor.code;
    if (!user) return showUnsaved("Signed out");
    if (theirs) return showUnsaved("Two versions");
    if (code !== saved.code) {
      unanswered = [...new Set([code, ...unanswered])].slice(0, UNANSWERED_KEPT);
      keepInBrowser();
      const response = await post(draftUrl, { user, code, version: saved.version });
      if (response.status === 409) {
        const found = await response.json();
        if (!unanswered.includes(found.code)) return disagree(found);
        saved = found;
        return send();
      }
      if (response.status === 413) return showUnsaved("Too large");
      if (!response.ok) throw new Error([401, 403].includes(response.status) ? "Signed out" : "Not saved yet");
      saved = { code, version: (await response.json()).version };
      unanswered = [];
    }
    keepInBrowser();
    if (editor.code === saved.code) state.textContent = "Saved";
  }

  function save() {
    clearTimeout(timer);
    queue = queue.then(send).catch((error) => {
      showUnsaved(error instanceof TypeError ? "Offline" : error.message);
      clearTimeout(timer);
      timer = setTimeout(save, RETRY_MS);
    });
    return queue;
  }

  /** Puts code in the history. If the server cannot be reached, a later visit does it. */
  async function keep(code, key = `${ownKey}:${Date.now()}`) {
    if (!user) return;
    remember(key, { code, at: 0 });
    const response = await post(snapshotsUrl, { user, code }).catch(() => null);
    if (response?.ok) remember(key, null);
  }

  function recover() {
    const copies = [...new Set([prefixFor(user), prefixFor("")])].flatMap(recallAll);
    const wasOurs = (copy) => copy.key === history.state?.draftKey;
    copies.sort((one, other) => wasOurs(other) - wasOurs(one) || other.at - one.at);
    history.replaceState({ draftKey: ownKey }, "");
    const latest = copies[0]?.at ? copies.shift() : null;
    if (latest && latest.code !== editor.code) {
      const served = saved;
      editor.replace(latest.code);
      unanswered = [latest.code, ...(latest.unanswered ?? [])];
      const isOurs = latest.version === served.version || unanswered.includes(served.code);
      if (user && served.version && !isOurs) disagree(served);
    }
    if (latest && keepInBrowser() && (user || wasOurs(latest))) remember(latest.key, null);
    for (const copy of user ? copies : []) keep(copy.code, copy.key);
    for (const copy of user ? [] : copies.slice(VISITOR_COPIES)) remember(copy.key, null);
  }

  form.elements.code.addEventListener("input", () => {
    keepInBrowser();
    state.textContent = "Saving…";
    clearTimeout(timer);
    timer = setTimeout(save, PAUSE_MS);
  });
  conflict.addEventListener("click", ({ target }) => {
    if (!target.dataset.choose) return;
    const takeTheirs = target.dataset.choose === "theirs";
    keep(takeTheirs ? editor.code : theirs.code);
    [saved, theirs, conflict.hidden] = [theirs, null, true];
    if (takeTheirs) editor.replace(saved.code);
    editor.focus();
    save();
  });
  addEventListener("storage", ({ key, newValue }) => {
    // A visitor's tabs have no server between them, so they watch each other.
    const other = !user && key?.startsWith(prefixFor("")) && JSON.parse(newValue);
    if (other && other.code !== editor.code) disagree(other);
  });
  addEventListener("online", save);
  document.addEventListener("visibilitychange", () => state.textContent && save());
  form.querySelector("[data-download]")?.addEventListener("click", async (event) => {
    event.preventDefault();
    await save();
    if (!theirs && editor.code === saved.code) location.assign(event.target.href);
    else showUnsaved("No download until it is saved");
  });

  recover();
  return { keep };
}
