/** A class's bases, members and fields. */

import { annotated, definitionOf, typingName } from "./annotations.js";
import { remembered } from "./memory.js";
import { argumentsOf, decoratorsOf, nameOf, rootOf, subscriptOf } from "./tree.js";
import { SELF, substitute, variablesIn } from "./types.js";

const basesOf = (node) => argumentsOf(node.child("ArgList")).filter(({ keyword, value }) => value && !keyword).map(({ value }) => value);
const specialBase = (node, ...names) => basesOf(node).find((base) => names.includes(typingName(definitionOf(base))));

export const isProtocol = (node) => Boolean(specialBase(node, "Protocol"));
export const isTypedDict = (value) => lineage(value).some(({ node }) => specialBase(node, "TypedDict"));

export const typeParameters = remembered((node) => {
  const listing = specialBase(node, "Generic", "Protocol");
  const listed = listing?.type === "MemberExpression" && subscriptOf(listing);
  return variablesIn((listed ? listed.map((item) => item.at(-1)) : basesOf(node)).flatMap(annotated));
});

/** An instance as itself and as each of its bases, in the order in which members are looked for. */
export const lineage = (value) => (value.kind === "instance" ? lineageOfClass(value.node).map((base) => asBase(base, value)) : []);

function asBase(base, value) {
  return base.node === value.node ? value : substitute([base], solvedBy(value))[0];
}

const lineageOfClass = remembered((node) => {
  const all = basesOf(node).flatMap(annotated).flatMap(lineage).filter((base) => base.node !== node);
  const bases = all.filter((base, index) => all.findLastIndex((other) => other.node === base.node) === index);
  return [{ kind: "instance", node, args: [] }, ...bases];
});

/** The type variables that an instance's arguments settle. */
export function solvedBy(value, self = value) {
  const known = typeParameters(value.node).slice(0, value.args.length).map((variable, index) => [variable, value.args[index]]);
  return new Map([...known, [SELF, [self]]]);
}

/** The `bindings` of a member, and the `base` that has them. */
export function findMember(value, name) {
  for (const base of lineage(value)) {
    const { names, attributes } = base.node.scope;
    const bindings = names.get(name) ?? attributes.get(name);
    if (bindings) return { bindings, base };
  }
  return undefined;
}

/** From each member's name to its binding, and how many bases away it is. */
export function membersOf(value) {
  const members = new Map();
  for (const [distance, { node }] of lineage(value).entries()) {
    for (const [name, [binding]] of [...node.scope.names, ...node.scope.attributes]) {
      if (!members.has(name)) members.set(name, { binding, distance });
    }
  }
  return members;
}

/** Whether it is made from its fields: a dataclass, a pydantic model, a named tuple or a typed dict. */
export function isRecord(value) {
  const isOne = ({ node }) => decoratorsOf(node).includes("dataclass") || isModel(node) || specialBase(node, "NamedTuple", "TypedDict");
  return lineage(value).some(isOne);
}

export const isModel = (node) => nameOf(node) === "BaseModel" && rootOf(node).name.startsWith("pydantic.");

/** The bindings of a record's fields, its bases' first. */
export function fieldsOf(value) {
  const classes = lineage(value).map(({ node }) => node).filter((node) => !isModel(node) && !["builtins", "typing"].includes(rootOf(node).name));
  const isField = ({ name, annotation }) => annotation && !name.startsWith("_") && !annotation.text.includes("ClassVar");
  const fields = classes.reverse().flatMap(({ scope }) => [...scope.names.values()].map(([binding]) => binding).filter(isField));
  return [...new Map(fields.map((field) => [field.name, field])).values()];
}
