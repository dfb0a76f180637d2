/**
 * Where each name is bound. A binding has its `name`, its `node`, its `scope`, a `kind`, and `after`, from where on it holds.
 *
 * kind        it also has
 * import      `from`, a module's name, and the `member` that is taken from it, if any
 * function    `definition`, as a class has
 * parameter   `definition` and `parameter`
 * variable    perhaps an `annotation`; the `values` that it comes from, `how`, and its `path` in what is unpacked
 */

import { itemsOf, parametersOf, rootOf, split } from "./tree.js";

export const COMPREHENSIONS = ["", "Array", "Dictionary", "Set"].map((kind) => `${kind}ComprehensionExpression`);
export const DEFINITIONS = ["FunctionDefinition", "LambdaExpression", "ClassDefinition"];
const GROUPS = ["TupleExpression", "ArrayExpression", "ParenthesizedExpression"];

const isComprehension = (node) => COMPREHENSIONS.includes(node.type) || (node.type === "ArgList" && node.child("for"));

class Scope {
  names = new Map();
  /** For a class: what its methods set on `self`. */
  attributes = new Map();
  /** The modules of `from … import *`. */
  stars = [];
  /** From each name in `global` or `nonlocal` to the scope that has it. */
  elsewhere = new Map();

  constructor(node, parent) {
    Object.assign(this, { node, parent, isClass: node.type === "ClassDefinition" });
    node.scope = this;
  }

  bind(node, binding, table = (this.elsewhere.get(node.text) ?? this).names) {
    node.binding = { name: node.text, node, scope: this, kind: "variable", after: node.to, ...binding };
    if (!table.has(node.text)) table.set(node.text, []);
    table.get(node.text).push(node.binding);
  }

  /** This scope and those whose names it sees. A class's names are not seen from its methods. */
  get visible() {
    const scopes = [this];
    for (let scope = this.parent; scope; scope = scope.parent) if (!scope.isClass) scopes.push(scope);
    return scopes;
  }
}

export function bindNames(root) {
  visit(root, new Scope(root, null));
  return root;
}

/** A definition's defaults, annotations and bases belong to the scope around it. */
export function scopeOf(node) {
  for (let inner = node, outer = node.parent; outer; [inner, outer] = [outer, outer.parent]) {
    const isHeading = DEFINITIONS.includes(outer.type) && inner.type !== "Body" && (outer.type !== "LambdaExpression" || inner.type === "ParamList");
    if (outer.scope && !isHeading) return outer.scope;
  }
  return rootOf(node).scope;
}

/** The class whose method this is, if it is one. */
export const ownerOf = (definition) => (definition.scope?.parent?.isClass ? definition.scope.parent.node : undefined);

function visit(node, scope) {
  const inner = DEFINITIONS.includes(node.type) || isComprehension(node) ? new Scope(node, scope) : scope;
  if (isComprehension(node)) bindLoops(node, inner);
  else BINDERS[node.type]?.(node, scope, inner);
  for (const child of node.children) if (child.children.length) visit(child, inner);
}

function bindDefinition(node, scope, inner) {
  const kind = node.type === "ClassDefinition" ? "class" : "function";
  const name = node.type !== "LambdaExpression" && node.child("VariableName");
  if (name) scope.bind(name, { kind, definition: node });
  for (const parameter of parametersOf(node)) {
    inner.bind(parameter.node, { kind: "parameter", definition: node, parameter, annotation: parameter.annotation });
  }
}

/** `nodes` is one side of an assignment, commas and all. */
function bindTargets(nodes, scope, source, path = []) {
  const isUnpacked = nodes.some(({ type }) => type === ",");
  for (const [index, item] of itemsOf(nodes).entries()) {
    const target = item.at(-1);
    const within = isUnpacked ? [...path, item.length > 1 ? "rest" : index] : path;
    if (target.type === "VariableName") scope.bind(target, { ...source, path: within });
    else if (GROUPS.includes(target.type)) bindTargets(target.children, scope, source, within);
    else if (target.children[0]?.text === "self" && target.child("PropertyName") && scope.parent?.isClass) {
      scope.bind(target.child("PropertyName"), { ...source, path: within }, scope.parent.attributes);
    }
  }
}

function bindLoops({ children }, scope) {
  for (const start of children.filter(({ type }) => type === "for")) {
    const rest = children.slice(start.index + 1);
    const middle = rest.findIndex(({ type }) => type === "in");
    if (middle < 0) continue;
    const end = rest.findIndex(({ type }, index) => index > middle && ["Body", "if", "for", "async"].includes(type));
    const values = rest.slice(middle + 1, end < 0 ? undefined : end);
    const how = start.previous?.type === "async" ? "async for" : "for";
    bindTargets(rest.slice(0, middle), scope, { how, values, after: values.at(-1)?.to ?? start.to });
  }
}

function bindImports({ children }, scope) {
  const start = children.findIndex(({ type }) => type === "import");
  if (start < 0) return;
  const spell = (nodes) => nodes.map(({ text }) => text).join("");
  const from = spell(children.slice(1, start));
  for (const item of itemsOf(children.slice(start + 1))) {
    const [path, [alias] = []] = split(item, "as");
    if (!path) continue;
    if (path[0].type === "*") scope.stars.push(from);
    else if (from) scope.bind(alias ?? path[0], { kind: "import", from, member: path[0].text, isRenamed: Boolean(alias) });
    else scope.bind(alias ?? path[0], { kind: "import", from: alias ? spell(path) : path[0].text, isRenamed: Boolean(alias) });
  }
}

function bindAfterAs(node, scope, how) {
  for (const { previous, next } of node.children.filter(({ type }) => type === "as")) {
    if (next) bindTargets([next], scope, { how, values: [previous] });
  }
}

function bindWalrus(node, scope) {
  while (isComprehension(scope.node)) scope = scope.parent;
  for (const { text, previous, next } of node.children.filter(({ type }) => type === "AssignOp")) {
    if (text === ":=" && next) bindTargets([previous], scope, { how: "=", values: [next], after: next.to });
  }
}

const BINDERS = {
  FunctionDefinition: bindDefinition,
  LambdaExpression: bindDefinition,
  ClassDefinition: bindDefinition,
  ImportStatement: bindImports,
  ForStatement: bindLoops,
  NamedExpression: bindWalrus,
  ArgList: bindWalrus,
  WithStatement: (node, scope) => bindAfterAs(node, scope, node.child("async") ? "async with" : "with"),
  TryStatement: (node, scope) => bindAfterAs(node, scope, "except"),
  AsPattern: (node, scope) => bindAfterAs(node, scope, "case"),
  CapturePattern: (node, scope) => scope.bind(node.children[0], {}),
  TypeParam: (node, scope) => node.child("VariableName") && scope.parent?.bind(node.child("VariableName"), {}),
  TypeDefinition(node, scope) {
    if (node.child("VariableName")) scope.bind(node.child("VariableName"), { how: "=", values: node.children.slice(-1), path: [] });
  },
  AssignStatement(node, scope) {
    const sides = split(node.children.filter(({ type }) => type !== "TypeDef"), "AssignOp");
    const values = sides.length > 1 ? sides.pop() : [];
    const annotation = node.child("TypeDef")?.children.at(-1);
    for (const side of sides) bindTargets(side, scope, { how: "=", values, annotation, after: node.to });
  },
  ScopeStatement(node, scope) {
    for (const { text } of node.all("VariableName")) {
      scope.elsewhere.set(text, node.child("global") ? scope.visible.at(-1) : (scope.visible[1] ?? scope));
    }
  },
};
