/** What may be typed at the cursor. Each option has a `label`, and a `boost` that puts the likely ones first. */

import { annotated } from "./annotations.js";
import { pair } from "./calls.js";
import { fieldsOf, isModel, isTypedDict, membersOf } from "./classes.js";
import { callOf, modulePathBefore, typeOfWords, wordsUpTo } from "./explaining.js";
import { itemOf, typeOf } from "./inference.js";
import { imported } from "./modules.js";
import { publicNames, starred } from "./names.js";
import { scopeOf } from "./scopes.js";
import { decoratorsOf, rootOf, stringOf } from "./tree.js";
import { isA } from "./types.js";

const KEYWORDS = `False None True and as assert async await break case class continue def del elif else except finally for from
  global if import in is lambda match nonlocal not or pass raise return try while with yield`.split(/\s+/);

const options = (labels, boost = 0) => [...labels].map((label) => ({ label, boost }));

/** There is a name or a string at `position`: the caller has put in a letter if need be. */
export function complete(module, position) {
  const node = module.at(position);
  if (node.type === "String") return { from: node.from + node.text.search(/["']/) + 1, isString: true, options: once(inString(node)) };
  if (node.type !== "PropertyName" && node.type !== "VariableName") return null;
  if (/\d/.test(module.source[node.from - 1])) return null;
  const isPrivate = node.text.startsWith("_");
  const isNew = node.binding && !["import", "variable"].includes(node.binding.kind);
  const followsQuote = /["']/.test(module.source[node.from - 1]);
  const found = isNew || followsQuote || node.previous?.type === "as" ? [] : forName(node);
  return { from: node.from, options: once(found.filter(({ label, isOwn }) => isOwn || isPrivate || !label.startsWith("_"))) };
}

function once(found) {
  const best = new Map();
  for (const { label, boost } of found) best.set(label, Math.max(boost, best.get(label) ?? boost));
  return [...best].map(([label, boost]) => ({ label, boost }));
}

function forName(node) {
  const { parent } = node;
  if (parent.type === "ImportStatement") return inImport(node);
  if (node.type === "PropertyName") return members(typeOf(parent.children[0]), parent.children[0].text === "self");
  if (parent.type === "Decorator" && node.previous?.type === ".") return members(typeOfWords(wordsUpTo(node.previous)));
  const beginsArgument = parent.type === "ArgList" && ["(", ","].includes(node.previous?.type);
  return [...(beginsArgument ? keywordArguments(node) : []), ...inScope(node)];
}

function members(type, isSelf = false) {
  return type.flatMap((value, order) => {
    if (value.kind === "module") return [...publicNames(value.module)].map(([label, { kind }]) => ({ label, boost: kind === "module" ? -1 : 0 }));
    return (value.of ?? [value]).flatMap((one) => [...membersOf(one)]).flatMap(([label, { binding, distance }]) => {
      const isDeprecated = binding.definition && decoratorsOf(binding.definition).includes("deprecated");
      if (isDeprecated && isModel(binding.scope.node)) return [];
      // Every object of the SDKs inherits some thirty methods, which would bury its own fields.
      const isCommon = isModel(binding.scope.node) || rootOf(binding.node).name.endsWith("._models");
      return { label, boost: isCommon || isDeprecated ? -50 : -Math.min(order, 9) - Math.min(distance, 1), isOwn: isSelf && !label.startsWith("__") };
    });
  });
}

function inImport(node) {
  const module = rootOf(node);
  const { isMember, path } = modulePathBefore(node);
  if (!path) return options(module.modules.within(""));
  const from = imported(module, isMember ? path : path.replace(/(?<=\w)\.$/, ""));
  if (!from) return [];
  return isMember ? members([{ kind: "module", module: from }]) : options(module.modules.within(from.name));
}

function keywordArguments(node) {
  const { signatures, given } = callOf(node.parent);
  const others = given.filter(({ nodes }) => nodes[0] !== node && (nodes[0].from < node.from || nodes.length > 1));
  const suffix = node.next?.type === "AssignOp" ? "" : "=";
  return signatures.flatMap((signature) => {
    const taken = pair(signature, others);
    const free = signature.parameters.filter((parameter) => parameter.byName && !taken.includes(parameter));
    const isExpected = (parameter) => !parameter.byPosition || others.some(({ keyword }) => keyword);
    return free.map((parameter) => ({ label: parameter.name + suffix, boost: (isExpected(parameter) ? 20 : 0) + (parameter.fallback ? 0 : 5) }));
  });
}

function inScope(node) {
  const module = rootOf(node);
  const own = scopeOf(node).visible.flatMap(({ names }, distance) => {
    const labels = [...names].filter(([, bindings]) => bindings.some((binding) => binding.node !== node));
    return labels.map(([label]) => ({ label, boost: 15 - Math.min(distance, 4), isOwn: true }));
  });
  const fromStars = starred(module).flatMap((other) => options(publicNames(other).keys(), 5));
  return [...own, ...fromStars, ...options(KEYWORDS, 2), ...options(module.modules.libraries.builtins ?? [])];
}

/** The strings that a `Literal` allows, or the keys of a dict. */
function inString(node) {
  const { parent, previous } = node;
  const keys = (type) => type.flatMap((value) => (isTypedDict(value) ? fieldsOf(value).map(({ name }) => name) : [...(value.entries?.keys() ?? [])]));
  if (parent.type === "Subscript") return options(keys(typeOf(parent.previous)).filter(Boolean));
  // Until its colon is typed, a dict's first key makes a set.
  if (["DictionaryExpression", "SetExpression"].includes(parent.type) && previous.type !== ":") {
    const present = parent.children.filter((other) => other !== node && other.next?.type === ":").map(stringOf);
    return options(keys(expected(parent)).filter((key) => key && !present.includes(key)));
  }
  return options(expected(node).filter((value) => isA(value, "str") && value.literal).map(({ literal }) => literal));
}

/** The type that is asked for where an expression stands. */
function expected(node) {
  const { parent, previous } = node;
  if (parent.type === "BinaryExpression" && previous?.type === "CompareOp") {
    // A variable that was given "a" may be given anything else. Only a field declares all that it can be.
    return parent.children[0].type === "MemberExpression" ? typeOf(parent.children[0]) : [];
  }
  if (parent.type === "ArrayExpression") return itemOf(expected(parent).filter((value) => !isA(value, "str")));
  if (parent.type === "DictionaryExpression" && previous.type === ":") {
    const key = stringOf(previous.previous);
    return expected(parent).filter(isTypedDict).flatMap((value) => annotated(fieldsOf(value).find(({ name }) => name === key)?.annotation));
  }
  if (parent.type === "AssignStatement") return annotated(parent.child("TypeDef")?.children.at(-1));
  if (parent.type !== "ArgList") return [];
  const { signatures, given } = callOf(parent);
  const index = given.findIndex(({ value }) => value === node);
  return signatures.flatMap((signature) => annotated(pair(signature, given)[index]?.annotation));
}
