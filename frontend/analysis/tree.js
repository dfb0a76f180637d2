/** Lezer's tree as plain objects, which keep their identity and so can be keys. */

import { parser } from "@lezer/python";

import { forLezer } from "./grammar.js";

class Node {
  children = [];

  constructor(type, from, to, parent, source) {
    Object.assign(this, { type, from, to, parent, source });
  }

  get text() {
    return this.source.slice(this.from, this.to);
  }

  get next() {
    return this.parent?.children[this.index + 1];
  }

  get previous() {
    return this.parent?.children[this.index - 1];
  }

  child(type) {
    return this.children.find((child) => child.type === type);
  }

  holds(position) {
    return this.from <= position && position <= this.to;
  }

  /** The nearest node of one of these types, from this one outwards. */
  closest(...types) {
    let node = this;
    while (node && !types.includes(node.type)) node = node.parent;
    return node;
  }

  /** The innermost node at a position. Between two, the one that ends there. */
  at(position) {
    return this.children.find((child) => child.from < position && position <= child.to)?.at(position) ?? this;
  }

  /** Every node of a type in here, without going into those of the types in `closed`. */
  all(type, closed = [], found = []) {
    for (const child of this.children) {
      if (child.type === type) found.push(child);
      if (!closed.includes(child.type)) child.all(type, closed, found);
    }
    return found;
  }
}

/** Comments are left out. What could not be parsed is in the root's `errors`. */
export function parse(source) {
  const root = Object.assign(new Node("Script", 0, source.length, null, source), { errors: [] });
  let parent = root;
  parser.parse(forLezer(source)).iterate({
    enter({ type, name, from, to }) {
      if (type.isTop) return true;
      const node = new Node(name, from, to, parent, source);
      if (name === "Number" && node.text === "yield") node.type = "YieldExpression";
      if (type.isError) root.errors.push(node);
      if (type.isError || name === "Comment") return false;
      node.index = parent.children.push(node) - 1;
      parent = node;
      return true;
    },
    leave() {
      parent = parent.parent;
    },
  });
  return root;
}

export const rootOf = (node) => (node.parent ? rootOf(node.parent) : node);

/** The runs of nodes between separators. */
export function split(nodes, separator = ",") {
  const runs = [[]];
  for (const node of nodes) {
    if (node.type === separator) runs.push([]);
    else runs.at(-1).push(node);
  }
  return runs.filter((run) => run.length);
}

const BRACKETS = new Set("()[]{}");

/** What stands between the commas of a list, a call or a subscript. */
export const itemsOf = (nodes) => split(nodes.filter((node) => !BRACKETS.has(node.type)));

/** The items in the brackets of `a[b, c]`, or null for `a.b`. */
export const subscriptOf = (member) => (member.child("Subscript") ? itemsOf(member.child("Subscript").children) : null);

/** Each has its `value`, and a `keyword` or a `star` if it was given one. */
export function argumentsOf(list) {
  return itemsOf(list?.children ?? []).map((nodes) => {
    const [first, second, third] = nodes;
    if (second?.type === "AssignOp" && second.text === "=") return { keyword: first.text, value: third, nodes };
    if (first.type === "*" || first.type === "**") return { star: first.type, value: second, nodes };
    return { value: first, isComprehension: nodes.some((node) => node.type === "for"), nodes };
  });
}

/** A function's parameters. `byName` and `byPosition` say how each may be given. */
export function parametersOf(definition) {
  const parameters = [];
  let byPosition = true;
  for (const nodes of itemsOf(definition.child("ParamList")?.children ?? [])) {
    const node = nodes.find(({ type, previous }) => type === "VariableName" && previous?.type !== "AssignOp");
    const star = ["*", "**"].includes(nodes[0].type) ? nodes[0].type : "";
    // Lezer has no node for the slash.
    const before = definition.source.slice(nodes[0].previous?.previous?.from ?? nodes[0].from, nodes[0].from);
    if (/^,\s*\/\s*,/.test(before)) for (const earlier of parameters) earlier.byName = false;
    if (node) {
      const annotation = nodes.find(({ type }) => type === "TypeDef")?.children.at(-1);
      const fallback = nodes.find(({ type }) => type === "AssignOp")?.next;
      parameters.push({ name: node.text, node, star, annotation, fallback, byName: !star, byPosition: byPosition && !star });
    }
    if (star) byPosition = false;
  }
  if (/,\s*\/\s*,?\s*\)$/.test(definition.child("ParamList")?.text)) for (const each of parameters) each.byName = false;
  return parameters;
}

export const nameOf = (definition) => definition.child("VariableName")?.text ?? "lambda";

/** The last word of each decorator: `setter` for `@name.setter`. */
export function decoratorsOf(definition) {
  const decorators = definition.parent.children.filter(({ type }) => type === "Decorator");
  return decorators.map(({ children }) => children.findLast(({ type }) => type === "VariableName")?.text);
}

const ESCAPES = { n: "\n", t: "\t", "\n": "" };

export function stringOf(node) {
  if (node?.type !== "String") return undefined;
  const [, prefix, , content] = node.text.match(/^(\w*)("""|'''|"|')(.*?)\2?$/s);
  return /r/i.test(prefix) ? content : content.replace(/\\([nt\n\\'"])/g, (_, letter) => ESCAPES[letter] ?? letter);
}
