/** Joins a draft to the editor, the network and the other tabs. */

import { fromJson, listing } from "../files/packing.js";
import * as requests from "../requests.js";
import * as storage from "../storage.js";
import { Copies } from "./copies.js";
import { Draft } from "./machine.js";
import { browserStore, siteStore } from "./stores.js";

const PAUSE_MS = 700;
const RETRY_MS = 5000;

export function keepDraft(form, editor) {
  const { lesson, user, draftUrl } = form.dataset;
  const [starter, brought] = [form.dataset.starter, form.dataset.brought].map((json) => fromJson(json));
  if (!draftUrl) return { replace: editor.replace, kept: () => [] }; // A preview keeps nothing.
  const id = Math.random().toString(36).slice(2);
  const copies = new Copies({ storage, user, lesson, id, brought, previous: history.state?.draftKey });
  const store = user ? siteStore(form.dataset, requests) : browserStore(storage, copies, starter);
  const served = user ? { code: editor.text, version: Number(form.dataset.version) } : store.read();
  const otherTabs = new BroadcastChannel(`draft:${user}:${lesson}`);
  const conflict = document.querySelector("#conflict");
  const draft = new Draft({ served, store, copies, onChange: show });
  let wasSaved = true;
  let timer;

  function show() {
    const isSaved = draft.state === "saved";
    if (isSaved && !wasSaved) otherTabs.postMessage("saved");
    if (!isSaved || !wasSaved) document.querySelector("#save-state").textContent = describe(draft, user);
    conflict.hidden = draft.state !== "choosing";
    const other = conflict.querySelector("pre");
    if (draft.rival && other.textContent !== listing(draft.rival.code)) other.textContent = listing(draft.rival.code);
    wasSaved = isSaved;
    if (draft.text !== editor.text) editor.replace(draft.text);
  }

  async function sync(options) {
    clearTimeout(timer);
    if (await draft.sync(options)) return;
    clearTimeout(timer);
    timer = setTimeout(sync, RETRY_MS, options);
  }

  const look = () => sync({ look: !document.hidden });

  editor.onChange(() => {
    draft.type(editor.text);
    clearTimeout(timer);
    timer = setTimeout(sync, user ? PAUSE_MS : 0);
  });
  conflict.addEventListener("click", ({ target }) => {
    if (!target.dataset.choose) return;
    draft.choose(target.dataset.choose);
    editor.focus();
    sync();
  });
  otherTabs.addEventListener("message", look);
  addEventListener("online", look);
  addEventListener("focus", look);
  document.addEventListener("visibilitychange", look);
  addEventListener("beforeunload", (event) => {
    if (draft.state !== "saved" && !draft.isCopied) event.preventDefault();
  });

  history.replaceState({ draftKey: copies.key }, "");
  document.querySelector("#also-kept").hidden = !draft.open(starter);
  sync();
  return { replace: (code) => draft.replace(code), kept: () => copies.kept() };
}

function describe({ state, problem, isCopied }, user) {
  if (state === "saving") return "Saving…";
  if (state === "saved") return user ? "Saved" : "Signed out: kept in this browser";
  return `${state === "choosing" ? "Two versions" : problem}: ${isCopied ? "kept in this browser" : "NOT saved"}`;
}
