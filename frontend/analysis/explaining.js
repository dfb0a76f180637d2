/** What a tooltip says of a name, and of the call that the cursor is in. */

import { argumentsIn, choose, pair, signaturesOf } from "./calls.js";
import { attribute, memberOf, typeOf, typeOfBindings } from "./inference.js";
import { imported } from "./modules.js";
import { bindingsOf, followImport, inModule } from "./names.js";
import { rootOf, stringOf } from "./tree.js";
import { spell, widened } from "./types.js";

const MOST_PARAMETERS = 7;
const LONGEST_TYPE = 90;
const LONGEST_DOC = 400;

function cut(text, longest) {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > longest ? `${line.slice(0, longest)}…` : line;
}

const stringIn = (statement) => (statement?.type === "ExpressionStatement" && stringOf(statement.children[0])) || "";
const docstringOf = (node) => stringIn(node.type === "Script" ? node.children[0] : node.child("Body")?.children[1]);
const docAfter = (node) => stringIn(node.closest("AssignStatement", "ParamList")?.next);
const summary = (docstring) => cut(docstring.split(/\n\s*\n|\bArgs:/)[0], LONGEST_DOC);

/** An overload may leave its docstring to another, or to the function itself. */
function docstringsOf({ nodes }) {
  const namesakes = (node) => node.child("VariableName")?.binding?.scope.names.get(node.child("VariableName").text) ?? [];
  return [...nodes, ...nodes.flatMap(namesakes).map(({ definition }) => definition)].filter(Boolean).map(docstringOf);
}

const docOf = (signature) => docstringsOf(signature).map(summary).find(Boolean) ?? "";

function explainParameter(signature, { name, star, node, annotation }) {
  const entry = new RegExp(`^( +)\\**${name.replace(/\W/g, ".")}(?: \\(.*?\\))?:(.*(?:\\n\\1 +\\S.*)*)`, "m");
  const described = docstringsOf(signature).map((docstring) => docstring.match(entry)?.[2]).find(Boolean);
  return { heading: star + name + (annotation ? `: ${written(annotation)}` : ""), doc: summary(described ?? docAfter(node)) };
}

/** Without the SDKs' markers for "not given", which tell a learner nothing. */
function written(annotation) {
  const text = (stringOf(annotation) ?? annotation.text).replace(/ \| (Omit|NotGiven)\b/g, "");
  return cut(text.replace(/^(?:Not)?Required\[(.*)\]$/s, "$1"), LONGEST_TYPE);
}

/** The parameters' names, some of a long list left out, and where `active` is among them. */
function listed({ parameters }, active) {
  const shown = parameters.filter((parameter, index) => index < MOST_PARAMETERS || parameter === active);
  const names = shown.map(({ name, star, fallback, isOptional }) => star + name + (fallback || isOptional ? "=…" : ""));
  return { parameters: shown.length < parameters.length ? [...names, "…"] : names, active: shown.indexOf(active) };
}

function explainSignature(signature) {
  const returns = !signature.isClass && signature.nodes[0].child("TypeDef")?.children.at(-1);
  // A private name there is a type variable or an alias, and means nothing to the reader.
  const result = returns && !/\b_/.test(returns.text) ? ` -> ${written(returns)}` : "";
  return { heading: `${signature.name}(${listed(signature).parameters.join(", ")})${result}`, doc: docOf(signature) };
}

/** The overloads of the call whose brackets are `list`, and the one that fits what is there so far. */
export function callOf(list) {
  const signatures = list.parent.type === "CallExpression" ? typeOf(list.previous).flatMap(signaturesOf) : decoratorSignatures(list);
  const given = argumentsIn(list);
  return { signatures, given, signature: choose(signatures, given, true) };
}

/** Lezer gives a decorator's name as a row of words. */
export function typeOfWords([first, ...others]) {
  return others.reduce((type, { text }) => attribute(type, text), typeOf(first));
}

export const wordsUpTo = (node) => node.parent.children.filter(({ type, index }) => type === "VariableName" && index <= node.index);
const decoratorSignatures = (list) => (list.parent.type === "Decorator" ? typeOfWords(wordsUpTo(list)).flatMap(signaturesOf) : []);

/** The module that the words of an import name, up to and without `node`. */
export function modulePathBefore(node) {
  const before = node.parent.children.slice(0, node.index);
  const keyword = before.find(({ type }) => type === "import");
  const isMember = Boolean(keyword) && before[0].type === "from";
  const words = isMember ? before.slice(1, keyword.index) : before.slice(before.findLastIndex(({ type }) => ["from", "import", ","].includes(type)) + 1);
  return { isMember, path: words.map(({ text }) => text).join("") };
}

function meaningOf(node) {
  const { parent } = node;
  const from = (type) => type.map((value) => memberOf(value, node.text)?.bindings).find((found) => found?.length) ?? [];
  if (node.type === "PropertyName") {
    return parent.type === "MemberExpression" ? { bindings: from(typeOf(parent.children[0])), type: typeOf(parent) } : {};
  }
  if (parent.type === "Decorator") return { type: typeOfWords(wordsUpTo(node)) };
  if (parent.type !== "ImportStatement" || node.previous?.type === "as") {
    return { bindings: node.binding ? followImport(node.binding) : bindingsOf(node), type: typeOf(node) };
  }
  const { isMember, path } = modulePathBefore(node);
  const module = imported(rootOf(node), isMember ? path : path + node.text);
  if (!module) return {};
  return { type: isMember ? typeOfBindings(inModule(module, node.text)) : [{ kind: "module", module }] };
}

export const isKeyword = (node) => node.parent.type === "ArgList" && node.next?.type === "AssignOp" && node.next.text === "=";

/** A `heading` and a `doc` for the name at a position, with its `from` and `to`. */
export function explain(module, position) {
  const node = [position + 1, position].map((end) => module.at(end)).find(({ type }) => type === "VariableName" || type === "PropertyName");
  const explanation = node && (isKeyword(node) ? explainKeyword(node) : explainName(node));
  return explanation ? { ...explanation, from: node.from, to: node.to } : null;
}

function explainKeyword(node) {
  const { signature, signatures } = callOf(node.parent);
  for (const one of signature ? [signature, ...signatures] : []) {
    const parameter = one.parameters.find(({ name }) => name === node.text);
    if (parameter) return explainParameter(one, parameter);
  }
  return null;
}

function explainName(node) {
  const { bindings: [binding] = [], type = [] } = meaningOf(node);
  const [value] = type;
  if (value?.kind === "module") return { heading: `module ${value.module.name}`, doc: summary(docstringOf(value.module)) };
  if (type.length && type.every(({ kind }) => kind === "function" || kind === "class")) {
    const list = (node.type === "PropertyName" ? node.parent : node).next;
    const signature = choose(signaturesOf(value), list?.type === "ArgList" ? argumentsIn(list) : [], true);
    if (signature) return explainSignature(signature);
  }
  if (!binding?.node || !(type.length || binding.annotation)) return null;
  const isDeclared = binding.annotation && (!type.length || type.some(({ literal }) => literal !== undefined));
  const ofClass = type.length === 1 && value.node && rootOf(value.node).name !== "builtins" ? docstringOf(value.node) : "";
  const doc = binding.kind === "function" ? docstringOf(binding.definition) : docAfter(binding.node);
  return { heading: `${node.text}: ${isDeclared ? written(binding.annotation) : spell(widened(type))}`, doc: summary(doc || ofClass) };
}

/** The call around a position: its `name`, `parameters` and `doc`, the `active` one, and what is known of that `parameter`. */
export function signature(module, position) {
  let list = module.at(position).closest("ArgList");
  while (list?.child(")") && position >= list.to) list = list.parent.closest("ArgList");
  const { signature: chosen, given } = list ? callOf(list) : {};
  if (!chosen) return null;
  const index = list.children.filter(({ type, from }) => type === "," && from < position).length;
  const isAfterKeyword = given.slice(0, index).some(({ keyword }) => keyword);
  const active = isAfterKeyword && !given[index]?.keyword ? undefined : pair(chosen, [...given, {}])[index];
  return { from: list.from, name: chosen.name, ...listed(chosen, active), doc: docOf(chosen), parameter: active && explainParameter(chosen, active) };
}
