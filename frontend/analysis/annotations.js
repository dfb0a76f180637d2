/** The type that an annotation names. */

import { remembered } from "./memory.js";
import { bindingsOf, inModule } from "./names.js";
import { argumentsOf, itemsOf, parse, rootOf, stringOf, subscriptOf } from "./tree.js";
import { NONE, SELF, instance, standardType, substitute, union, variablesIn } from "./types.js";

const TYPING = ["typing", "typing_extensions"];
const WRAPPERS = ["Annotated", "ClassVar", "Final", "NotRequired", "ReadOnly", "Required", "Unpack"];
const OLD_NAMES = {
  Dict: "dict", FrozenSet: "frozenset", List: "list", LiteralString: "str", Set: "set", Tuple: "tuple", Type: "type",
  DefaultDict: "collections:defaultdict", Deque: "collections:deque",
};
const LITERALS = { String: "str", Number: "int", UnaryExpression: "int", Boolean: "bool" };

/** What a name, or a dotted one, was defined as. */
export function definitionOf(node) {
  if (node?.type === "VariableName") return bindingsOf(node)[0];
  if (node?.type !== "MemberExpression") return undefined;
  const base = definitionOf(node.children[0]);
  if (subscriptOf(node)) return base;
  const name = node.child("PropertyName")?.text;
  return base?.module ? inModule(base.module, name)[0] : base?.definition?.scope.names.get(name)?.[0];
}

/** Its name, if it is one of `typing`'s. */
export const typingName = (binding) => (binding?.node && TYPING.includes(rootOf(binding.node).name) ? binding.name : undefined);

export const annotated = remembered((node) => {
  switch (node.type) {
    case "None":
      return NONE;
    case "String":
      return annotated(unquoted(node));
    case "ParenthesizedExpression":
      return annotated(node.children[1]);
    case "BinaryExpression":
      return union([node.children[0], node.children[2]].flatMap(annotated));
    default: {
      const binding = definitionOf(node);
      const items = node.type === "MemberExpression" ? subscriptOf(node) : null;
      return binding ? named(binding, items?.map((item) => item.at(-1)) ?? [], node) : [];
    }
  }
});

function unquoted(string) {
  const expression = parse(stringOf(string).trim()).child("ExpressionStatement")?.children[0];
  return expression && Object.assign(expression, { parent: string });
}

function named(binding, items, node) {
  const special = typingName(binding);
  if (WRAPPERS.includes(special)) return annotated(items[0]);
  if (special === "Union") return union(items.flatMap(annotated));
  if (special === "Optional") return [...annotated(items[0]), ...NONE];
  if (special === "Literal") return items.flatMap((item) => literal(item) ?? annotated(item));
  if (special === "Callable") return [{ kind: "callable", returns: annotated(items[1]) }];
  if (special === "Self") return [{ kind: "variable", binding: SELF, fallback: () => [] }];
  if (special === "Any") return [];
  if (special in OLD_NAMES) return standardType(node, OLD_NAMES[special]).flatMap((value) => ofClass(value.node, items));
  if (binding.kind === "class") return ofClass(binding.definition, items);
  const type = aliased(binding);
  return items.length ? substitute(type, new Map(parametersOfAlias(binding, type).map((variable, index) => [variable, annotated(items[index])]))) : type;
}

function ofClass(definition, items) {
  const name = rootOf(definition).name === "builtins" && definition.child("VariableName").text;
  const args = items.map(annotated);
  if (name === "type") return [{ kind: "class", of: args[0] ?? [] }];
  if (name !== "tuple" || !items.length || items[1]?.type === "Ellipsis") return [instance(definition, name === "tuple" ? args.slice(0, 1) : args)];
  return [instance(definition, [union(args.flat())], { items: args })];
}

export function literal(node) {
  if (!(node.type in LITERALS)) return undefined;
  const isBytes = node.type === "String" && /^r?b/i.test(node.text);
  return standardType(node, isBytes ? "bytes" : LITERALS[node.type], [], { literal: stringOf(node) ?? node.text });
}

const aliased = remembered((binding) => {
  const value = binding.how === "=" ? binding.values[0] : undefined;
  if (value?.type !== "CallExpression") return annotated(value);
  const given = argumentsOf(value.child("ArgList"));
  const maker = definitionOf(value.children[0])?.name;
  if (maker === "TypeAliasType" || maker === "NewType") return annotated(given[1]?.value);
  if (!["TypeVar", "ParamSpec", "TypeVarTuple"].includes(maker)) return [];
  const fallback = ["default", "bound"].map((name) => given.find(({ keyword }) => keyword === name)).find(Boolean);
  const constraints = given.slice(1).filter(({ keyword }) => !keyword);
  const type = () => annotated((fallback ?? constraints[0])?.value).filter(({ kind }) => kind !== "variable");
  return [{ kind: "variable", binding, fallback: type }];
});

function parametersOfAlias(binding, type) {
  const listed = argumentsOf(binding.values?.[0]?.child("ArgList")).find(({ keyword }) => keyword === "type_params");
  return variablesIn(listed?.value ? itemsOf(listed.value.children).flatMap(([item]) => annotated(item)) : type);
}
