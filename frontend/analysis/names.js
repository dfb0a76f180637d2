/** Follows a name to its bindings, through imports. A module stands among them as `{ kind: "module", module }`. */

import { remembered, step } from "./memory.js";
import { imported } from "./modules.js";
import { scopeOf } from "./scopes.js";
import { rootOf, stringOf } from "./tree.js";

const asBindings = (module) => (module ? [{ kind: "module", name: module.name, module }] : []);

export const isOwn = (node) => rootOf(node).modules !== rootOf(node).modules.libraries;

export const followImport = remembered((binding) => {
  if (binding.kind !== "import") return [binding];
  const module = imported(rootOf(binding.node), binding.from);
  if (!binding.member) return asBindings(module);
  if (!module) return [];
  // A package's own `from . import path` means the submodule, whatever else it calls `path`.
  const submodule = module === rootOf(binding.node) && module.modules.find(`${module.name}.${binding.member}`);
  return submodule ? asBindings(submodule) : inModule(module, binding.member);
});

export function inModule(module, name, seen = new Set()) {
  step();
  if (seen.has(module)) return [];
  seen.add(module);
  const bound = module.scope.names.get(name)?.flatMap(followImport);
  if (bound?.length) return bound;
  const submodule = module.isPackage && module.modules.find(`${module.name}.${name}`);
  if (submodule) return asBindings(submodule);
  for (const other of starred(module)) {
    const found = inModule(other, name, seen);
    if (found.length) return found;
  }
  return [];
}

export const starred = (module) => module.scope.stars.map((name) => imported(module, name)).filter(Boolean);

/** From the standard library, whatever the program's files are called. `near` is any node. */
export function standard(near, path) {
  const [name, member] = path.split(":");
  const module = rootOf(near).modules.libraries.find(name);
  return module ? inModule(module, member) : [];
}

/** The bindings that may have given a name its value where it is used. */
export function bindingsOf(node) {
  const { text: name } = node;
  const scopes = scopeOf(node).visible;
  for (const scope of scopes) {
    // In `date: date`, a class's field does not hide the type.
    const bindings = scope.names.get(name)?.filter(({ after }) => !scope.isClass || after <= node.from);
    if (bindings?.length) return (scope === scopes[0] ? reaching(bindings, node) : bindings).flatMap(followImport);
  }
  const fromStars = starred(rootOf(node)).flatMap((module) => inModule(module, name));
  return fromStars.length ? fromStars : standard(node, `builtins:${name}`);
}

/** Those before the use, back to the last that cannot have been passed by. */
function reaching(bindings, use) {
  const earlier = bindings.filter(({ after }) => after <= use.from);
  if (!earlier.length || bindings[0].kind === "function") return bindings;
  const sure = earlier.findLastIndex(({ node, how }) => (how === "except" ? node.next : how?.endsWith("for") ? node.closest("ForStatement") : node.closest("Body", "Script"))?.holds(use.from));
  const declared = earlier.slice(0, Math.max(0, sure)).filter(({ annotation }) => annotation);
  return [...declared, ...earlier.slice(Math.max(0, sure))];
}

/** What a module offers to `module.`: not what it imports for its own use. */
export function publicNames(module, seen = new Set()) {
  if (seen.has(module)) return new Map();
  seen.add(module);
  const listed = new Set(module.scope.names.get("__all__")?.flatMap(({ values }) => values?.flatMap((value) => value.all("String").map(stringOf))));
  const isOffered = ({ kind, name, isRenamed, from, member }) =>
    kind !== "import" || listed.has(name) || isRenamed || (module.isPackage && member && (from.startsWith(".") || from.startsWith(module.name)));
  return new Map([
    ...(module.isPackage ? module.modules.within(module.name).map((name) => [name, { kind: "module" }]) : []),
    ...starred(module).flatMap((other) => [...publicNames(other, seen)]),
    ...[...module.scope.names].filter(([, bindings]) => bindings.some(isOffered)).map(([name, [binding]]) => [name, binding]),
  ]);
}
