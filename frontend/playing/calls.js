/** One tool call's fields. Its JSON is put together as text, so that a number is sent as it was typed. */

const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;
const INTEGER = /^-?(0|[1-9]\d*)$/;
let fieldsMade = 0;

const fieldsOf = (call) => [...call.querySelectorAll("[data-argument]")];
const controlOf = (field) => field.querySelector("input, select, textarea");
export const controlsOf = (call) => fieldsOf(call).map(controlOf);
export const isObject = (value) => value !== null && typeof value === "object" && !Array.isArray(value);

/** Null if no such tool is offered. `values` are what its fields hold, in order. */
export function makeCall(form, tool, values = []) {
  const template = [...form.querySelectorAll("template")].find((each) => each.dataset.tool === tool);
  if (!template) return null;
  const call = document.importNode(template.content.firstElementChild, true);
  call.dataset.tool = tool;
  fieldsOf(call).forEach((field, index) => {
    const control = controlOf(field);
    control.id = field.querySelector("label").htmlFor = `argument-${++fieldsMade}`;
    control.value = values[index] ?? "";
    const notes = [...field.querySelectorAll(".helptext, .errorlist")];
    control.setAttribute("aria-describedby", notes.map((note, n) => (note.id = `${control.id}-${n}`)).join(" "));
  });
  return call;
}

/** The fields for a call that was written as JSON, or null if they cannot say exactly the same. */
export function callFrom(form, written) {
  if (!isObject(written) || Object.keys(written).some((key) => !["name", "arguments"].includes(key))) return null;
  const { name, arguments: given = {} } = written;
  const call = makeCall(form, name);
  if (!call || !isObject(given)) return null;
  const fields = new Map(fieldsOf(call).map((field) => [field.dataset.argument, field]));
  for (const [argument, value] of Object.entries(given)) {
    const field = fields.get(argument);
    if (!field) return null;
    const { kind } = field.dataset;
    const isEmpty = value === null && kind !== "json";
    controlOf(field).value = isEmpty ? "" : kind === "string" ? value : JSON.stringify(value, null, kind === "json" ? 2 : 0);
    const { json, fault } = read(field);
    if (fault || json === undefined || JSON.stringify(JSON.parse(json)) !== JSON.stringify(value)) return null;
  }
  const isAdded = ([argument, field]) => !Object.hasOwn(given, argument) && read(field).json !== undefined;
  return [...fields].some(isAdded) ? null : call;
}

/** What is not valid goes as a string, and what is missing is left out. */
export function asJson(call) {
  const given = fieldsOf(call).map((field) => [field.dataset.argument, read(field).json]);
  const pairs = given.filter(([, json]) => json !== undefined).map(([name, json]) => `${JSON.stringify(name)}: ${json}`);
  return `{"name": ${JSON.stringify(call.dataset.tool)}, "arguments": {${pairs.join(", ")}}}`;
}

/** Says beside each field what is wrong with it, and gives those that are. */
export function markFaults(call) {
  return fieldsOf(call).filter((field) => mark(field, read(field).fault)).map(controlOf);
}

export function mark(field, fault = "") {
  const advice = fault && `${fault} To send it all the same, choose “Write it as JSON”.`;
  Object.assign(field.querySelector(".errorlist"), { textContent: advice, hidden: !fault });
  controlOf(field).setAttribute("aria-invalid", Boolean(fault));
  return fault;
}

function read(field) {
  const { kind, required, nullable } = field.dataset;
  const { value } = controlOf(field);
  const typed = kind === "string" ? value : value.trim();
  if (typed === "") {
    if (required === undefined) return {};
    return nullable === undefined ? { fault: "The schema requires this." } : { json: "null" };
  }
  const asText = { json: JSON.stringify(value) };
  if (kind === "string") return asText;
  if (kind === "integer" && !INTEGER.test(typed)) return { ...asText, fault: "The schema asks for a whole number, such as 4." };
  if (kind === "number" && !NUMBER.test(typed)) return { ...asText, fault: "The schema asks for a number, such as 4 or 2.5." };
  try {
    JSON.parse(typed);
  } catch {
    return { ...asText, fault: 'This is not JSON. A list is like ["a", "b"], and an object is like {"a": 1}.' };
  }
  return { json: typed };
}
