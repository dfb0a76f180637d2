/** A history of messages, in any of the SDKs' forms, as who said what. */

import { counted, element, muted } from "./elements.js";
import { cut } from "./values.js";

const SAID_CHARS = 600;
const SPEAKERS = { ModelRequest: "sent", ModelResponse: "model", function_call: "assistant", function_call_output: "tool", reasoning: "assistant" };
const CALLS = ["tool_use", "function", "function_call", "tool-call"];
const RESULTS = ["tool_result", "function_call_output", "tool-return", "retry-prompt"];
const PROMPTS = { "system-prompt": "system", "user-prompt": "user" };

/** Gives the way to draw it, or null if it is no conversation. */
export function conversationIn(values, number, before) {
  const { kind, parts, leftOut } = values.at(number);
  if (kind !== "list" || !parts.length || !parts.every(([, message]) => speakerOf(values, message))) return null;
  const earlier = Number.isInteger(before) ? new Map(values.at(before).parts) : null;
  return () => {
    const rows = parts.map(([place, message]) => drawMessage(values, message, earlier !== null && earlier.get(place) !== message));
    if (leftOut) rows.splice(rows.length / 2, 0, element("li", { className: "muted" }, `${counted(leftOut, "message")}, not kept`));
    return element("ol", { className: "messages-so-far" }, ...rows);
  };
}

function speakerOf(values, message) {
  const known = (name) => (Object.hasOwn(SPEAKERS, name) ? SPEAKERS[name] : undefined);
  return values.textOf(values.part(message, "role")) ?? known(values.at(message).label) ?? known(values.textOf(values.part(message, "type")));
}

function drawMessage(values, message, isNew) {
  const speaker = speakerOf(values, message);
  const held = ["content", "parts", "tool_calls"].map((name) => values.part(message, name)).filter((part) => part !== undefined);
  const blocks = held.flatMap((part) => (values.at(part).kind === "list" ? values.at(part).parts.map(([, block]) => block) : [part]));
  const said = (held.length ? blocks : [message]).filter((block) => values.line(block) !== "None");
  const className = `${["assistant", "model"].includes(speaker) ? "from-model" : "to-model"}${isNew ? " has-changed" : ""}`;
  return element("li", { className },
    element("strong", {}, speaker),
    " ",
    isNew && element("span", { className: "badge" }, "new"),
    ...said.map((block) => element("p", {}, ...drawBlock(values, block))));
}

function drawBlock(values, block) {
  const field = (within, ...names) => names.map((name) => values.part(within, name)).find((part) => part !== undefined);
  const words = (part) => (part === undefined ? "" : cut(values.textOf(part) ?? values.line(part, SAID_CHARS), SAID_CHARS));
  const type = values.textOf(field(block, "type", "part_kind"));
  if (CALLS.includes(type)) {
    const call = field(block, "function") ?? block;
    const [name, input] = [field(call, "name", "tool_name"), field(call, "input", "arguments", "args")];
    return [muted("asks for "), element("code", {}, words(name)), " ", element("samp", {}, words(input))];
  }
  if (RESULTS.includes(type)) {
    const isError = type === "retry-prompt" || words(field(block, "is_error")) === "True";
    return [muted(isError ? "an error: " : "a result: "), element("samp", {}, words(field(block, "content", "output")))];
  }
  const label = type === "thinking" ? type : Object.hasOwn(PROMPTS, type) && PROMPTS[type];
  return [label && muted(`${label}: `), words(field(block, "text", "thinking", "content") ?? block)];
}
