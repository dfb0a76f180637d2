import { asJson, callFrom, controlsOf, isObject, makeCall, mark, markFaults } from "./calls.js";
import { forgetSent, keepTyped, recallTyped } from "./typed.js";

const NOT_JSON = "This is not JSON, so the form cannot show it.";
const NO_FIT = "The form shows only calls that fit the tools' schemas. This reply can be sent as it is.";
const OFFLINE = "Not sent. You are offline: try again when you are back online.";

/** The editor of a reply. The site is sent only its JSON, which the form is one way to write. */
export function startPlaying() {
  document.addEventListener("submit", ({ target }) => target.matches("[data-plays]") && forgetSent());
  const form = document.querySelector("#reply-form");
  if (!form) return;
  const [text, json, error] = ["text", "json", "error"].map((name) => form.querySelector(`#reply-${name}`));
  const [asForm, list, switcher] = ["as-form", "calls", "switch"].map((name) => form.querySelector(`[data-${name}]`));
  const calls = () => [...list.children];

  function show(isForm) {
    asForm.hidden = !isForm;
    json.parentElement.hidden = isForm;
    Object.assign(switcher, { hidden: false, textContent: isForm ? "Write it as JSON" : "Use the form" });
  }

  function fill(words, made) {
    text.value = words;
    list.replaceChildren(...made);
    show(true);
  }

  /** Says why not, if it cannot. */
  function fillFromJson() {
    let reply;
    let isExact = true;
    try {
      reply = JSON.parse(json.value.trim() || "{}", (_, value) => {
        isExact &&= typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER;
        return value;
      });
    } catch {
      return NOT_JSON;
    }
    if (!isExact || !isObject(reply)) return NO_FIT;
    const { text: words = "", calls: written = [], ...others } = reply;
    if (typeof words !== "string" || !Array.isArray(written) || Object.keys(others).length) return NO_FIT;
    const made = written.map((call) => callFrom(form, call));
    if (made.includes(null)) return NO_FIT;
    fill(words, made);
    return "";
  }

  function writeJson() {
    const lines = calls().map((call) => `\n    ${asJson(call)}`);
    json.value = `{\n  "text": ${JSON.stringify(text.value)},\n  "calls": [${lines.join(",")}${lines.length ? "\n  " : ""}]\n}`;
  }

  function keep(isSent = false) {
    const fields = calls().map((call) => [call.dataset.tool, controlsOf(call).map((control) => control.value)]);
    keepTyped(asForm.hidden ? { isSent, json: json.value } : { isSent, text: text.value, fields });
  }

  function complain(message) {
    Object.assign(error, { textContent: message, hidden: !message });
  }

  const typed = recallTyped();
  show(false);
  if (typed?.fields) fill(typed.text, typed.fields.map(([tool, values]) => makeCall(form, tool, values)).filter(Boolean));
  else if (typed) json.value = typed.json;
  else fillFromJson();
  if (error.hidden) showNewest();
  else error.focus();

  form.addEventListener("input", ({ target }) => {
    const field = target.closest("[data-argument]");
    if (field) mark(field);
    keep();
  });
  form.addEventListener("click", ({ target }) => {
    const button = target.closest("button[type=button]");
    if (!button) return;
    complain("");
    if (button !== switcher) changeCalls(button);
    else if (asForm.hidden) complain(fillFromJson());
    else {
      writeJson();
      show(false);
    }
    keep();
  });

  function changeCalls(button) {
    if ("add" in button.dataset) {
      list.append(makeCall(form, button.dataset.add));
      return list.lastChild.querySelector("input, select, textarea, button").focus();
    }
    const call = button.closest(".call");
    call.remove();
    [...form.querySelectorAll("[data-add]")].find((each) => each.dataset.add === call.dataset.tool).focus();
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
    event.preventDefault();
    form.requestSubmit(form.querySelector(".primary"));
  });
  form.addEventListener("submit", (event) => {
    const isSent = event.submitter.value.startsWith("send");
    const faulty = isSent && !asForm.hidden ? calls().flatMap(markFaults) : [];
    if (faulty.length || !navigator.onLine) {
      event.preventDefault();
      return faulty.length ? faulty[0].focus() : complain(OFFLINE);
    }
    if (!asForm.hidden) writeJson();
    if (isSent) keep(true);
  });
}

/** Each turn is a new page, and what is new in it is at the end of the conversation. */
function showNewest() {
  const newest = document.querySelector(".parts li:not(:only-child):last-child");
  if (newest && newest.getBoundingClientRect().bottom > innerHeight) newest.scrollIntoView({ block: "center" });
}
