/**
 * A type is a list of the values that something may be. An empty one is not known.
 *
 * kind       it also has
 * instance   `node`, its class; `args`, a type for each parameter; perhaps a `literal`, a tuple's `items` or a dict's `entries`
 * class      `of`, the type of its instances
 * function   `nodes`, its overloads; for a method, `self` and the class's `solved` type variables
 * callable   `returns`
 * variable   `binding`, of a TypeVar or SELF; `fallback()`, its default or bound
 * module     `module`
 * none
 */

import { step } from "./memory.js";
import { standard } from "./names.js";
import { nameOf } from "./tree.js";

export const SELF = Symbol("Self");
export const NONE = [{ kind: "none" }];
const MOST_VALUES = 200;

export const instance = (node, args = [], more = {}) => ({ kind: "instance", node, args, ...more });

/** `path` is like `typing:Iterator`, or the name of a built-in class. */
export function standardType(near, path, args = [], more = {}) {
  const [binding] = standard(near, path.includes(":") ? path : `builtins:${path}`);
  return binding?.kind === "class" ? [instance(binding.definition, args, more)] : [];
}

export const isA = (value, name) => value.kind === "instance" && nameOf(value.node) === name;

export function union(values) {
  const kept = [];
  for (const value of values) if (kept.length < MOST_VALUES && !kept.some((other) => isSame(value, other))) kept.push(value);
  return kept;
}

function isSame(one, other) {
  if (one === other) return true;
  const isPlain = (value) => value.kind === "instance" && !value.args.length;
  return isPlain(one) && isPlain(other) && one.node === other.node && one.literal === other.literal;
}

/** `"a"` becomes any `str`. */
export const widened = (type) => union(type.map((value) => (value.literal === undefined ? value : instance(value.node))));

/** Puts in the type variables that `solved` has. If it `isFinal`, the others become their defaults. */
export function substitute(type, solved, isFinal = false) {
  const inner = (part) => substitute(part, solved, isFinal);
  return type.flatMap((value) => {
    step();
    if (value.kind === "variable") return solved.get(value.binding) ?? (isFinal ? value.fallback() : value);
    if (value.kind === "class") return { ...value, of: inner(value.of) };
    if (value.kind === "callable") return { ...value, returns: inner(value.returns) };
    return value.args?.length ? { ...value, args: value.args.map(inner), items: value.items?.map(inner) } : value;
  });
}

/** The type variables in a type, in the order in which they appear. */
export function variablesIn(type) {
  step();
  const parts = (value) => value.items ?? value.args ?? [value.of ?? value.returns ?? []];
  return [...new Set(type.flatMap((value) => (value.kind === "variable" ? value.binding : parts(value).flatMap(variablesIn))))];
}

const MOST_SHOWN = 4;

/** As a programmer would write it. */
export function spell(type, depth = 0) {
  const names = [...new Set(type.map((value) => spellValue(value, depth)))];
  return [...names.slice(0, MOST_SHOWN), ...(names.length > MOST_SHOWN ? ["…"] : [])].join(" | ") || "Any";
}

function spellValue(value, depth) {
  if (value.kind === "class") return `type[${spell(value.of, depth + 1)}]`;
  if (value.kind !== "instance") return { none: "None", module: "module", variable: "Any" }[value.kind] ?? "function";
  const args = value.items ?? value.args;
  const isShown = depth < 2 && args.some((type) => type.length);
  return nameOf(value.node) + (isShown ? `[${args.map((type) => spell(type, depth + 1)).join(", ")}]` : "");
}
