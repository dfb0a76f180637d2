/** A recorded value, as a line of text or as a tree that opens. */

import { counted, element, muted } from "./elements.js";

const LINE_CHARS = 90;
const BRACKETS = { list: "[]", tuple: "()", set: "{}", dict: "{}" };

/** Its first `length` units, less the half of an emoji that they may end in. */
const start = (text, length) => text.slice(0, length).replace(/[\ud800-\udbff]$/, "");
export const cut = (text, length) => (text.length > length ? `${start(text, length)}…` : text);

/** As Python would write it. */
function quoted(text) {
  const json = JSON.stringify(text);
  if (text.includes("'") && !text.includes('"')) return json;
  return `'${json.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

export class Values {
  #table;

  constructor(table) {
    this.#table = table;
  }

  at(number) {
    const [kind, label, parts, leftOut] = this.#table[number];
    return { kind, label, parts, leftOut };
  }

  /** A field of an object, or a dictionary's value for a text. */
  part(number, name) {
    if (number === undefined) return undefined;
    return this.at(number).parts.find(([each]) => each === name || each === `'${name}'`)?.[1];
  }

  textOf(number) {
    return number !== undefined && this.at(number).kind === "text" ? this.at(number).label : undefined;
  }

  /** It stops soon after `room` characters. */
  line(number, room = LINE_CHARS) {
    const { kind, label, parts, leftOut } = this.at(number);
    if (kind === "text") return quoted(start(label, room + 1));
    if (kind === "plain" || kind === "definition") return label;
    if (label === "set" && !parts.length) return "set()";
    const inner = BRACKETS[kind] ?? ["", ""];
    const [opening, closing] = Object.hasOwn(BRACKETS, label) ? BRACKETS[label] : [`${label}(${inner[0]}`, `${inner[1]})`];
    let text = opening;
    for (const [place, [name, part]] of parts.entries()) {
      if (text.length > room) break;
      text += `${place ? ", " : ""}${{ list: "", dict: `${name}: `, object: `${name}=` }[kind]}`;
      text += this.line(part, Math.max(room - text.length, 0));
    }
    if (leftOut) return `${text}${parts.length ? ", " : ""}…${closing}`;
    return text + (label === "tuple" && parts.length === 1 ? "," : "") + closing;
  }

  brief(number, room = LINE_CHARS) {
    return cut(this.line(number, room), room);
  }
}

/**
 * One named value. `before` is what it was a moment ago: null if that is not known, and undefined if it is new.
 * `drawing` has the `values`, which paths `isOpen`, and how to draw a `conversation`.
 */
export function drawValue(drawing, path, name, number, before) {
  const { values } = drawing;
  const { kind, label, parts, leftOut } = values.at(number);
  const hasChanged = before !== null && before !== number;
  const head = [
    element("code", { className: "name" }, name),
    " ",
    hasChanged && element("span", { className: "badge" }, before === undefined ? "new" : "changed"),
    muted(hasChanged ? " = " : "= "),
  ];
  const className = hasChanged ? "value has-changed" : "value";
  const conversation = drawing.conversation(number, before);
  const isShort = !leftOut && values.line(number).length <= LINE_CHARS && !(kind === "text" && label.includes("\n"));
  if (!conversation && (isShort || kind === "plain")) {
    return element("li", { className }, ...head, element("samp", {}, values.line(number)));
  }
  const gist = conversation ? muted(`a conversation of ${counted(parts.length + leftOut, "message")}`) : element("samp", {}, values.brief(number));
  const details = element("details", { dataset: { path } }, element("summary", {}, ...head, gist));
  // Only what is open is drawn, so a large value costs nothing until it is wanted.
  const fill = () => {
    if (details.children.length > 1) return;
    const inside = () => (kind === "text" ? drawText(label, leftOut) : drawParts(drawing, path, number, before));
    const asData = conversation && element("details", { dataset: { path: `${path}/data` } }, element("summary", {}, "As data"), inside());
    if (asData) asData.open = drawing.isOpen(`${path}/data`) ?? false;
    details.append(...(conversation ? [conversation(), asData] : [inside()]));
  };
  details.open = drawing.isOpen(path) ?? (Boolean(conversation) && !path.includes("/"));
  if (details.open) fill();
  details.addEventListener("toggle", fill);
  return element("li", { className }, details);
}

const drawText = (text, leftOut) => element("pre", { className: "output" }, text, leftOut && muted(` … and ${counted(leftOut, "more character")}`));

function drawParts(drawing, path, number, before) {
  const { values } = drawing;
  const { kind, label, parts, leftOut } = values.at(number);
  // What is new or of another class has no part that changed.
  const earlier = Number.isInteger(before) && values.at(before).label === label ? new Map(values.at(before).parts) : null;
  const isEmpty = ([, part]) => kind === "object" && values.at(part).kind === "plain" && values.at(part).label === "None";
  const empty = parts.filter(isEmpty).map(([name]) => name);
  const rows = parts.filter((part) => !isEmpty(part)).map(([name, part], place) =>
    drawValue(drawing, `${path}/${name || place}`, name || "•", part, earlier && name ? earlier.get(name) : null));
  if (leftOut) rows.splice(kind === "list" ? rows.length / 2 : rows.length, 0, element("li", { className: "muted" }, `${counted(leftOut, "more part")}, not kept`));
  if (empty.length) rows.push(element("li", { className: "muted" }, `None: ${empty.join(", ")}`));
  return element("ul", { className: "values" }, ...rows);
}
