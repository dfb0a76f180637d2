import { createParser } from "eventsource-parser";

import { announce } from "./announce.js";
import { showPane } from "./panes.js";
import { post } from "./requests.js";

const UNREACHABLE = "The tutor could not be reached. Your message is still here: try again.";

class Refused extends Error {}
class Spent extends Refused {}

export function startChat(program) {
  const panel = document.querySelector("#tutor");
  const form = panel.querySelector("form");
  if (!form) return;
  const log = panel.querySelector(".chat-log");
  const notice = panel.querySelector("[data-chat-notice]");
  const retry = panel.querySelector(".retry");
  const fold = panel.querySelector("[data-fold]");
  const [send, stop] = form.querySelectorAll("button");
  const box = form.elements.message;
  let underWay = null;

  function setOpen(isOpen) {
    panel.classList.toggle("is-folded", !isOpen);
    fold.setAttribute("aria-expanded", isOpen);
    fold.textContent = isOpen ? "Hide chat" : "Show chat";
    log.scrollTop = log.scrollHeight;
  }

  function append(tag, className, text) {
    return log.appendChild(Object.assign(document.createElement(tag), { className, textContent: text }));
  }

  async function ask(message) {
    const question = append("p", "question", message);
    const reply = append("div", "reply is-arriving", "");
    const fields = { message, code: program.elements.code.value, user: program.dataset.user };
    box.value = "";
    setOpen(true);
    try {
      const ending = await stream(form.action, fields, underWay.signal, (text) => {
        reply.append(text);
        log.scrollTop = log.scrollHeight;
      });
      // The server rendered and sanitised both of these.
      panel.querySelector(".allowance").innerHTML = ending.allowance;
      if (ending.error) throw new Refused(ending.error);
      reply.innerHTML = ending.html;
      reply.classList.remove("is-arriving");
      log.scrollTop = question.offsetTop;
      announce(reply.textContent);
    } catch (error) {
      if (error.name === "AbortError" && reply.textContent.trim()) return reply.append(" [stopped]");
      question.remove();
      reply.remove();
      box.value = [message, box.value].filter(Boolean).join("\n");
      if (error.name === "AbortError") return;
      notice.textContent = error instanceof Refused ? error.message : UNREACHABLE;
      notice.hidden = false;
      retry.hidden = error instanceof Spent;
    }
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (underWay || !box.value.trim()) return;
    underWay = new AbortController();
    [notice.hidden, retry.hidden, send.hidden, stop.hidden] = [true, true, true, false];
    box.focus();
    await ask(box.value);
    [underWay, send.hidden, stop.hidden] = [null, false, true];
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    event.stopPropagation();
    form.requestSubmit();
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.dataset?.ask) return;
    showPane("tutor");
    box.value = [box.value, target.dataset.ask].filter(Boolean).join("\n");
    box.focus();
  });
  retry.addEventListener("click", () => form.requestSubmit());
  stop.addEventListener("click", () => underWay.abort());
  fold.addEventListener("click", () => setOpen(panel.classList.contains("is-folded")));
}

/** Passes on each piece of the reply, and returns the event that ends it. */
async function stream(url, fields, signal, onText) {
  const response = await post(url, fields, { signal });
  if (response.status === 403) throw new Refused("Your sign-in has changed. Reload the page.");
  if (response.status === 402) throw new Spent((await response.json()).error);
  if (!response.ok) throw new Refused((await response.json()).error);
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
