import { createParser } from "eventsource-parser";

import { announce } from "./announce.js";
import { toFields } from "./files/packing.js";
import { showPane } from "./panes.js";
import { get, post } from "./requests.js";
import { recall, remember } from "./storage.js";

const UNREACHABLE = "The tutor could not be reached. Your message is still here: send it again.";
const BROKE_OFF = "The connection broke off. This will catch up when it is back.";
const SOONEST_MS = 200;
const LATEST_MS = 5000;

class Refused extends Error {}

export function startChat(program, editor) {
  const panel = document.querySelector("#tutor");
  const form = panel.querySelector("form");
  if (!form) return;
  const log = panel.querySelector(".chat-log");
  const notice = panel.querySelector("[data-chat-notice]");
  const allowance = panel.querySelector(".allowance");
  const fold = panel.querySelector("[data-fold]");
  const [send, stop] = form.querySelectorAll("button");
  const box = form.elements.message;
  let stopReply = null;
  let timer;

  const boxKey = `question:${program.dataset.user}:${program.dataset.lesson}`;
  const keepBox = () => remember(boxKey, box.value || null);
  const addToBox = (...texts) => (box.value = texts.filter(Boolean).join("\n"));
  const toTheEnd = () => (log.scrollTop = log.scrollHeight);
  const tell = (text) => Object.assign(notice, { textContent: text, hidden: !text });

  function setOpen(isOpen) {
    panel.classList.toggle("is-folded", !isOpen);
    fold.setAttribute("aria-expanded", isOpen);
    fold.textContent = isOpen ? "Hide chat" : "Show chat";
  }

  function append(parent, tag, className, text = "") {
    return parent.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
  }

  /** The server knows how a reply ended when this page did not see it. It sanitises all its HTML. */
  function catchUp(pause = SOONEST_MS) {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const response = await get(log.dataset.url).catch(() => null);
      if ([401, 403, 409].includes(response?.status)) return;
      const found = response?.ok && (await response.json().catch(() => null));
      if (found && !stopReply && !found.is_under_way) {
        [log.innerHTML, allowance.innerHTML] = [found.log, found.allowance];
        if (notice.textContent === BROKE_OFF) tell("");
        return toTheEnd();
      }
      catchUp(Math.min(pause * 2, LATEST_MS));
    }, pause);
  }

  async function ask(message) {
    const exchange = append(log, "div", "exchange");
    append(exchange, "p", "question", message);
    const reply = append(exchange, "div", "reply is-arriving");
    const stopped = new Promise((resolve) => (stopReply = resolve));
    const connection = new AbortController();
    let response;
    setOpen(true);
    toTheEnd();
    try {
      const fields = { message, ...toFields(editor.text) };
      response = await accepted(await post(form.action, fields, { signal: connection.signal }));
    } catch (error) {
      exchange.remove();
      addToBox(message, box.value);
      keepBox();
      return tell(error instanceof Refused ? error.message : UNREACHABLE);
    }
    keepBox();
    stopped.then(() => connection.abort()); // Only now, so that a stopped question is a stored one.
    try {
      const ending = await readReply(response, (text) => {
        reply.append(text);
        toTheEnd();
      });
      exchange.outerHTML = ending.exchange;
      allowance.innerHTML = ending.allowance;
      log.scrollTop = log.lastElementChild.offsetTop;
      announce([...log.lastElementChild.children].slice(1).map((part) => part.textContent).join(" "));
    } catch {
      if (!connection.signal.aborted) tell(BROKE_OFF);
      catchUp();
    }
  }

  async function submit(message) {
    [send.hidden, stop.hidden] = [true, false];
    tell("");
    box.focus();
    await ask(message);
    [stopReply, send.hidden, stop.hidden] = [null, false, true];
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (stopReply || !box.value.trim()) return;
    const message = box.value;
    box.value = "";
    submit(message);
  });
  box.value ||= recall(boxKey) ?? "";
  box.addEventListener("input", keepBox);
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    if (box.value) form.requestSubmit();
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset?.ask) return;
    showPane("tutor");
    addToBox(box.value, target.dataset.ask);
    box.focus();
  });
  log.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-retry]") || stopReply) return;
    submit(target.closest(".exchange").querySelector(".question").textContent);
  });
  stop.addEventListener("click", () => stopReply());
  fold.addEventListener("click", () => setOpen(panel.classList.contains("is-folded")));

  // A hidden log cannot be scrolled, so do it each time that it comes into view.
  let wasShown = false;
  new ResizeObserver(() => {
    const isShown = log.clientHeight > 0;
    if (isShown && !wasShown) toTheEnd();
    wasShown = isShown;
  }).observe(log);
  if (log.querySelector("[data-under-way]")) catchUp();
}

async function accepted(response) {
  if (response.status === 403) throw new Refused("Your sign-in has expired. Sign in again to ask.");
  if (!response.ok) throw new Refused((await response.json()).error);
  return response;
}

/** Passes on each piece of the reply, and returns the event that ends it. */
async function readReply(response, onText) {
  let ending;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event) ending = JSON.parse(data);
      else onText(JSON.parse(data).text);
    },
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let read; !(read = await reader.read()).done; ) parser.feed(read.value);
  if (!ending) throw new Error("The stream broke off.");
  return ending;
}
