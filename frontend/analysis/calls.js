/** The signatures of what is called, which of them a call fits, and what it then returns. */

import { annotated } from "./annotations.js";
import { fieldsOf, findMember, isModel, isProtocol, isRecord, isTypedDict, lineage, solvedBy, typeParameters } from "./classes.js";
import { attribute, typeOfList, typeOf } from "./inference.js";
import { remembered, step } from "./memory.js";
import { isOwn } from "./names.js";
import { DEFINITIONS, ownerOf } from "./scopes.js";
import { argumentsOf, decoratorsOf, nameOf, parametersOf, rootOf } from "./tree.js";
import { SELF, instance, isA, standardType, substitute, union, widened } from "./types.js";

/** Each has a `name`, `parameters`, the `nodes` that may have its docstring, `solved` variables and `returns()`. */
export function signaturesOf(value) {
  if (value.kind === "function") return value.nodes.map((node) => ofFunction(node, value));
  if (value.kind === "class") return value.of.filter(({ kind }) => kind === "instance").flatMap(ofClass);
  if (value.kind === "instance") return attribute([value], "__call__").filter(({ kind }) => kind === "function").flatMap(signaturesOf);
  return [];
}

function ofFunction(node, { self, solved = new Map() }) {
  const decorators = decoratorsOf(node);
  const isBound = self && !decorators.includes("staticmethod") && (self.kind !== "class" || decorators.includes("classmethod") || nameOf(node) === "__new__");
  const all = parametersOf(node);
  const receiver = isBound && !all[0]?.star ? all.shift() : undefined;
  return { name: nameOf(node), parameters: all.flatMap(unpacked), nodes: [node], solved, self, receiver, returns: () => returned(node) };
}

/** `**options: Unpack[Options]` stands for the keys of `Options`. */
function unpacked(parameter) {
  const [options] = parameter.star === "**" && /\bUnpack\[/.test(parameter.annotation?.text) ? annotated(parameter.annotation) : [];
  return options?.node ? fieldsOf(options).map((field) => ({ ...asParameter(field), byPosition: false, isOptional: true })) : parameter;
}

function asParameter(field) {
  const { name, node, annotation, values } = field;
  return { name, node, annotation, fallback: values[0], star: "", byName: true, byPosition: true };
}

function ofClass(made) {
  const variables = typeParameters(made.node).map((binding) => annotated(binding.node)).filter(() => !made.args.length);
  const open = variables.length ? instance(made.node, variables) : made;
  const shared = { name: nameOf(made.node), isClass: true, returns: () => [open] };
  const found = ["__init__", "__new__"].map((name) => ({ name, ...findMember(open, name) })).filter(({ base }) => base && nameOf(base.node) !== "object");
  const order = lineage(open).map(({ node }) => node);
  const [maker] = found.sort((one, other) => order.indexOf(one.base.node) - order.indexOf(other.base.node));
  const isGeneral = !maker || isModel(maker.base.node) || ["builtins", "typing"].includes(rootOf(maker.base.node).name) || (maker.base.node !== made.node && decoratorsOf(made.node).includes("dataclass"));
  if (isGeneral && isRecord(open)) return [{ ...shared, parameters: fieldsOf(open).map(asParameter), nodes: [made.node], solved: new Map() }];
  if (!maker) return [{ ...shared, parameters: [], nodes: [made.node], solved: new Map() }];
  const solved = new Map([...solvedBy(maker.base, open)].filter(([variable, [value]]) => value?.binding !== variable && variable !== SELF));
  return overloads(maker.bindings).map((node) => {
    const signature = ofFunction(node, { self: open, solved });
    const declared = maker.name === "__new__" ? returned(node).filter((value) => value.node === made.node) : [];
    return { ...signature, ...shared, receiver: undefined, nodes: [made.node, node], returns: () => (declared.length ? declared : [open]) };
  });
}

/** The definitions that count, among those of one name. */
export function overloads(bindings) {
  const nodes = bindings.filter(({ kind }) => kind === "function").map(({ definition }) => definition);
  const marked = nodes.filter((node) => decoratorsOf(node).includes("overload"));
  return marked.length ? marked : nodes.filter((node) => !decoratorsOf(node).some((name) => name === "setter" || name === "deleter")).slice(-1);
}

const returned = remembered((node) => {
  if (node.type === "LambdaExpression") return typeOf(node.children.at(-1));
  const decorators = decoratorsOf(node);
  const annotation = node.child("TypeDef")?.children.at(-1);
  const given = (type) => union(node.all(type, DEFINITIONS).flatMap((statement) => typeOfList(statement.children.slice(1))));
  const yields = ["YieldStatement", "YieldExpression"].some((type) => node.all(type, DEFINITIONS).length);
  const isAsync = Boolean(node.child("async"));
  let type = annotated(annotation);
  if (!annotation && yields) type = standardType(node, isAsync ? "typing:AsyncGenerator" : "typing:Generator", [given("YieldStatement")]);
  else if (!annotation) type = given("ReturnStatement");
  const item = () => type.flatMap((value) => value.args?.[0] ?? []);
  if (decorators.includes("contextmanager")) return standardType(node, "contextlib:AbstractContextManager", [item()]);
  if (decorators.includes("asynccontextmanager")) return standardType(node, "contextlib:AbstractAsyncContextManager", [item()]);
  // A stub has lost its `yield`.
  const isGenerator = yields || type.some((value) => isA(value, "AsyncIterator") || isA(value, "AsyncGenerator"));
  return isAsync && !isGenerator ? standardType(node, "typing:Coroutine", [[], [], type]) : type;
});

/** The arguments of a call, each with `type()`. */
export function argumentsIn(list) {
  return argumentsOf(list).map((argument) => ({
    ...argument,
    type: () => (argument.isComprehension ? standardType(list, "typing:Generator", [typeOf(argument.value)]) : typeOf(argument.value)),
  })).slice(0, list?.child("for") ? 1 : undefined);
}

/** The parameter that takes each argument, or undefined where none does. */
export function pair({ parameters }, given) {
  const positional = parameters.filter(({ byPosition }) => byPosition);
  const starred = (star) => parameters.find((parameter) => parameter.star === star);
  return given.map(({ keyword, star }) => {
    if (keyword) return parameters.find(({ name, byName }) => byName && name === keyword) ?? starred("**");
    return star ? undefined : (positional.shift() ?? starred("*"));
  });
}

/** The overload that the arguments fit best, with the type variables that they settle. */
export function choose(signatures, given, isUnfinished = false) {
  let best;
  for (const signature of signatures) {
    const solved = new Map();
    const taken = pair(signature, given);
    const isNeeded = (parameter) => !(parameter.star || parameter.fallback || parameter.isOptional || taken.includes(parameter));
    const missing = isUnfinished || given.some(({ star }) => star) ? 0 : signature.parameters.filter(isNeeded).length;
    const extra = given.filter(({ star }, index) => !star && !taken[index]).length;
    const isUnfit = (annotation, type) => annotation && !fits(substitute(annotated(annotation), signature.solved), type(), solved);
    const unfit = given.filter(({ type }, index) => isUnfit(taken[index]?.annotation, type)).length;
    const wrongSelf = isUnfit(signature.receiver?.annotation, () => [signature.self]) ? 1 : 0;
    const faults = 2 * (missing + extra) + unfit + wrongSelf;
    if (!best || faults < best.faults) best = { ...signature, faults, solved: new Map([...solved, ...signature.solved]) };
    if (!faults) break;
  }
  return best;
}

export function resultOf(type, given = []) {
  return union(type.flatMap((value) => {
    if (value.kind === "callable") return value.returns;
    const chosen = choose(signaturesOf(value), given);
    return chosen ? substitute(chosen.returns(), chosen.solved, true) : [];
  }));
}

const DEEPEST = 4;

/** Whether a value of type `given` may go where `wanted` is asked for. It adds to `solved`. */
function fits(wanted, given, solved, depth = 0) {
  if (!wanted.length || !given.length || depth > DEEPEST) return true;
  const variable = wanted.find(({ kind }) => kind === "variable");
  return given.filter((value) => {
    if (wanted.some((one) => one.kind !== "variable" && valueFits(one, value, solved, depth + 1))) return true;
    if (variable && value.kind !== "variable") solved.set(variable.binding, widened([...(solved.get(variable.binding) ?? []), value]));
    return Boolean(variable) || value.kind === "variable";
  }).length > 0;
}

function valueFits(wanted, value, solved, depth) {
  step();
  if (isA(wanted, "object")) return true;
  if (wanted.kind === "callable") {
    const isCallable = value.kind === "callable" || signaturesOf(value).length > 0;
    if (isCallable) fits(wanted.returns, resultOf([value]), solved, depth);
    return isCallable;
  }
  if (wanted.kind !== value.kind) return false;
  if (wanted.kind === "class") return fits(wanted.of, value.of, solved, depth);
  if (wanted.kind !== "instance") return true;
  if (wanted.literal !== undefined) return wanted.literal === value.literal;
  const base = lineage(value).find(({ node }) => node === wanted.node);
  if (base && wanted.items && base.items) return wanted.items.every((type, index) => fits(type, base.items[index] ?? [], solved, depth));
  if (base) return wanted.args.every((type, index) => fits(type, base.args[index] ?? [], solved, depth));
  if (isProtocol(wanted.node)) return [...wanted.node.scope.names].every(([name, [{ kind }]]) => kind !== "function" || methodFits(wanted, value, name, solved, depth));
  return (isA(wanted, "float") && isA(value, "int")) || (isA(value, "dict") && isTypedDict(wanted));
}

function methodFits(protocol, value, name, solved, depth) {
  const member = findMember(value, name);
  const [declared] = overloads(protocol.node.scope.names.get(name));
  const [found] = member ? overloads(member.bindings) : [];
  if (declared && found && protocol.args.length) {
    fits(substitute(returned(declared), solvedBy(protocol)), substitute(returned(found), solvedBy(member.base, value)), solved, depth + 1);
  }
  return Boolean(member);
}

const callsIn = remembered((module) => module.all("CallExpression"));
const MOST_CALLS = 8;

/** For a parameter with no annotation: what the program passes to it. */
export function passedTo({ definition, parameter }) {
  if (!isOwn(definition) || definition.type === "LambdaExpression") return [];
  const owner = ownerOf(definition);
  const name = owner && nameOf(definition) === "__init__" ? nameOf(owner) : nameOf(definition);
  const isOfIt = ({ children: [callee] }) => (callee.child("PropertyName") ?? callee).text === name;
  const calls = rootOf(definition).modules.own.flatMap(callsIn).filter(isOfIt).slice(0, MOST_CALLS);
  return widened(calls.flatMap((call) => {
    const signature = typeOf(call.children[0]).flatMap(signaturesOf).find(({ nodes }) => nodes.includes(definition));
    const given = argumentsIn(call.child("ArgList"));
    return signature ? (given[pair(signature, given).findIndex((taken) => taken?.node === parameter.node)]?.type() ?? []) : [];
  }));
}
