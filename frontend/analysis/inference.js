/** The type of an expression, and of a name. Nothing is run: it is all read from the trees. */

import { annotated, literal } from "./annotations.js";
import { argumentsIn, overloads, passedTo, resultOf } from "./calls.js";
import { fieldsOf, findMember, isRecord, isTypedDict, lineage, solvedBy } from "./classes.js";
import { remembered } from "./memory.js";
import { bindingsOf, followImport, inModule } from "./names.js";
import { narrowed } from "./narrowing.js";
import { ownerOf } from "./scopes.js";
import { decoratorsOf, itemsOf, nameOf, parametersOf, split, stringOf, subscriptOf } from "./tree.js";
import { NONE, instance, isA, standardType, substitute, union, widened } from "./types.js";

const OPERATORS = {
  "+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow", "@": "matmul", "|": "or", "&": "and", "^": "xor",
};
const PROPERTIES = ["property", "cached_property", "computed_field"];

export const typeOf = remembered((node) => EXPRESSIONS[node.type]?.(node) ?? []);

const given = (type) => ({ type: () => type });
const callMethod = (type, name, ...args) => resultOf(attribute(type, name), args.map(given));
const itemTypes = (nodes) => itemsOf(nodes).map((item) => (item[0].type === "*" ? itemOf(typeOf(item[1])) : typeOf(item[0])));
const collection = (name) => (node) => standardType(node, name, [widened(itemTypes(node.children).flat())]);
const comprehension = (name) => (node) => standardType(node, name, [widened(typeOf(node.children[1]))]);

const EXPRESSIONS = {
  None: () => NONE,
  Boolean: literal,
  String: literal,
  Number: (node) => (/^(?!0x).*[.e]/i.test(node.text) ? standardType(node, "float") : literal(node)),
  FormatString: (node) => standardType(node, "str"),
  ContinuedString: (node) => widened(typeOf(node.children[0])),
  VariableName: (node) => narrowed(node, typeOfBindings(node.binding ? followImport(node.binding) : bindingsOf(node))),
  ParenthesizedExpression: (node) => typeOf(node.children[1]),
  NamedExpression: (node) => typeOf(node.children[2]),
  ConditionalExpression: ({ children }) => union([children[0], children[4]].flatMap(typeOf)),
  UnaryExpression: (node) => (node.child("not") ? standardType(node, "bool") : widened(typeOf(node.children[1]))),
  AwaitExpression: (node) => awaited(typeOf(node.children[1])),
  LambdaExpression: (node) => [{ kind: "function", nodes: [node] }],
  TupleExpression: (node) => tuple(node, itemTypes(node.children)),
  ArrayExpression: collection("list"),
  SetExpression: collection("set"),
  ArrayComprehensionExpression: comprehension("list"),
  SetComprehensionExpression: comprehension("set"),
  ComprehensionExpression: comprehension("typing:Generator"),
  DictionaryComprehensionExpression: (node) => standardType(node, "dict", [1, 3].map((index) => widened(typeOf(node.children[index])))),
  DictionaryExpression(node) {
    const pairs = itemsOf(node.children).filter((item) => item[1]?.type === ":");
    const args = [0, 2].map((index) => widened(pairs.flatMap((item) => typeOf(item[index]))));
    return standardType(node, "dict", args, { entries: new Map(pairs.map(([key, , value]) => [stringOf(key), value])) });
  },
  BinaryExpression(node) {
    const [left, operator, right] = [node.children[0], node.children[1].text, node.children.at(-1)];
    if (operator === "or" || operator === "and") return union([left, right].flatMap(typeOf));
    if (!(operator in OPERATORS)) return standardType(node, "bool");
    const result = callMethod(typeOf(left), `__${OPERATORS[operator]}__`, typeOf(right));
    return result.length ? result : callMethod(typeOf(right), `__r${OPERATORS[operator]}__`, typeOf(left));
  },
  CallExpression(node) {
    const [callee, list] = node.children;
    const owner = callee.text === "super" && node.closest("ClassDefinition");
    if (owner) return lineage(instance(owner)).slice(1, 2);
    return resultOf(typeOf(callee), argumentsIn(list));
  },
  MemberExpression(node) {
    const [base, items] = [typeOf(node.children[0]), subscriptOf(node)];
    if (!items) return narrowed(node, attribute(base, node.child("PropertyName")?.text));
    if (base[0]?.kind === "class") return [{ kind: "class", of: annotated(node) }];
    const isSlice = items.flat().some(({ type }) => type === "Slice");
    const index = isSlice ? standardType(node, "slice") : typeOfList(node.children[1].children);
    return narrowed(node, union(base.flatMap((value) => subscripted(value, index))));
  },
};

const tuple = (near, items) => standardType(near, "tuple", [widened(items.flat())], { items });

/** One expression, or several with commas between them. */
export function typeOfList(nodes) {
  return nodes.some(({ type }) => type === ",") ? tuple(nodes[0], itemTypes(nodes)) : typeOf(itemsOf(nodes)[0]?.[0]);
}

function subscripted(value, index) {
  const key = index[0]?.literal;
  if (key !== undefined && value.entries?.has(key)) return typeOf(value.entries.get(key));
  if (key !== undefined && value.items?.[key]) return value.items[key];
  if (isTypedDict(value)) return key === undefined ? [] : attribute([value], key);
  return callMethod([value], "__getitem__", index);
}

export function itemOf(type, isAsync = false) {
  if (isAsync) return awaited(callMethod(callMethod(type, "__aiter__"), "__anext__"));
  return callMethod(callMethod(type, "__iter__"), "__next__");
}

function awaited(type) {
  return callMethod(type, "__await__").flatMap((generator) => generator.args?.[2] ?? []);
}

/** The bindings of `name` on a value, and for an instance or a class the `base` that has them. */
export function memberOf(value, name) {
  if (value.kind === "module") return { bindings: inModule(value.module, name) };
  if (value.kind === "class") return value.of.map((made) => findMember(made, name)).find(Boolean);
  return findMember(value, name);
}

export function attribute(type, name) {
  return union(type.flatMap((value) => {
    const { bindings = [], base } = memberOf(value, name) ?? {};
    if (!base) return typeOfBindings(bindings);
    const self = value.kind === "class" ? value.of[0] : value.literal === undefined ? value : instance(value.node);
    const solved = solvedBy(base, self);
    const isEnumMember = bindings[0].kind === "variable" && !bindings[0].annotation && lineage(self).some((one) => isA(one, "Enum"));
    if (isEnumMember) return [self];
    return substitute(typeOfBindings(bindings), solved, true).flatMap((member) => {
      if (member.kind !== "function" || bindings[0].kind !== "function") return member;
      const method = { ...member, self: value, solved };
      return decoratorsOf(member.nodes[0]).some((name) => PROPERTIES.includes(name)) ? resultOf([method]) : method;
    });
  }));
}

export function typeOfBindings(bindings) {
  const nodes = overloads(bindings);
  if (nodes.length) return [{ kind: "function", nodes }];
  const declared = bindings.find(({ annotation }) => annotation);
  const type = typeOfBinding(declared);
  return type.length ? type : union(bindings.flatMap(typeOfBinding));
}

const typeOfBinding = remembered((binding) => {
  const { kind, module, definition, annotation, parameter } = binding;
  if (kind === "module") return [{ kind, module }];
  if (kind === "import") return typeOfBindings(followImport(binding));
  if (kind === "class") return [{ kind, of: [instance(definition)] }];
  const declared = annotation?.text.endsWith("TypeAlias") ? [] : annotated(annotation);
  if (parameter?.star === "*") return standardType(binding.node, "tuple", [declared]);
  if (parameter?.star) return standardType(binding.node, "dict", [standardType(binding.node, "str"), declared]);
  if (declared.length) return declared;
  return parameter ? typeOfParameter(binding) : typeOfVariable(binding);
});

function typeOfParameter(binding) {
  const { definition, parameter } = binding;
  const [owner, decorators] = [ownerOf(definition), decoratorsOf(definition)];
  if (owner && parametersOf(definition)[0].node === parameter.node && !decorators.includes("staticmethod")) {
    return decorators.includes("classmethod") ? [{ kind: "class", of: [instance(owner)] }] : [instance(owner)];
  }
  if (definition.type === "LambdaExpression") return itemToSort(definition);
  return widened([...passedTo(binding), ...typeOf(parameter.fallback)]);
}

/** In `sorted(rows, key=lambda row: …)` and `rows.sort(key=lambda row: …)`. */
function itemToSort({ parent: list, previous }) {
  if (list.type !== "ArgList" || previous.previous?.text !== "key") return [];
  const [first] = argumentsIn(list);
  return itemOf(first.keyword ? typeOf(list.previous.children[0]) : first.type());
}

const SOURCES = {
  "=": typeOfList,
  for: (values) => itemOf(typeOfList(values)),
  "async for": (values) => itemOf(typeOfList(values), true),
  with: ([value]) => callMethod(typeOf(value), "__enter__"),
  "async with": ([value]) => awaited(callMethod(typeOf(value), "__aenter__")),
  except: ([value]) => instancesOf(value),
  case: ([pattern]) => (pattern.type === "ClassPattern" ? instancesOf(pattern.children[0]) : []),
};

/** What `except` or `isinstance` lets through, given its class or classes. */
export function instancesOf(node) {
  return node?.type === "TupleExpression" ? itemsOf(node.children).flatMap(([item]) => annotated(item)) : annotated(node);
}

function typeOfVariable(binding) {
  const { how, values, path = [], node } = binding;
  let type = how ? SOURCES[how](values) : [];
  for (const place of path) {
    type = place === "rest" ? standardType(node, "list", [itemOf(type)]) : union(type.flatMap((value) => part(value, place)));
  }
  return type.map((value) => (value.args?.length && !value.args.at(-1).length ? filled(value, binding) : value));
}

function part(value, index) {
  if (value.items) return value.items[index] ?? [];
  const isNamedTuple = lineage(value).some((base) => isA(base, "tuple")) && isRecord(value);
  return isNamedTuple ? attribute([value], fieldsOf(value)[index]?.name) : itemOf([value]);
}

/** A list, set or dict that begins empty holds what is later put into it. */
function filled(value, { node, scope }) {
  const isAttribute = node.type === "PropertyName";
  const name = (isAttribute ? node.parent : node).text;
  const uses = membersIn((isAttribute ? scope.parent : scope).node).filter(({ children }) => children[0].text === name);
  const added = uses.flatMap((use) => {
    if (nameOf(value.node) === "dict") return subscriptOf(use) && use.next?.type === "AssignOp" ? typeOfList(split(use.parent.children, "AssignOp").at(-1)) : [];
    const [method, [first]] = [use.child("PropertyName")?.text, use.next?.type === "ArgList" ? argumentsIn(use.next) : []];
    if (first && (method === "append" || method === "add")) return first.type();
    return first && method === "extend" ? itemOf(first.type()) : [];
  });
  return { ...value, args: [...value.args.slice(0, -1), widened(added)] };
}

const membersIn = remembered((node) => node.all("MemberExpression"));
