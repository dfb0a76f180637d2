/** Names that are used and never defined. Where there is doubt, it says nothing. */

import { isKeyword } from "./explaining.js";
import { problem } from "./lines.js";
import { scopeOf } from "./scopes.js";

const ALWAYS_THERE = ["__file__", "__builtins__", "__annotations__", "__path__", "__cached__", "__class__", "__module__", "__qualname__"];
const FROM_OTHER_LANGUAGES = new Map([["true", "True"], ["false", "False"], ["null", "None"], ["none", "None"]]);
const MOST = 20;

function isUse(node) {
  const { type } = node.parent;
  if (node.binding || isKeyword(node) || type === "ImportStatement" || type === "ScopeStatement") return false;
  return type === "Decorator" ? node.previous?.type === "At" : type !== "KeywordPattern";
}

const expectsNameError = (node) => /\bexcept\b.*\bNameError\b/.test(node.closest("TryStatement")?.text);

export function undefinedNames(module) {
  const { builtins, packages } = module.modules.libraries;
  if (!builtins || module.scope.stars.length || module.errors.length || /\b(globals\(\)|exec\()/.test(module.source)) return [];
  const isDefined = (node) => builtins.has(node.text) || ALWAYS_THERE.includes(node.text) || scopesFor(node).some(({ names }) => names.has(node.text));
  const unknown = module.all("VariableName").filter((node) => isUse(node) && !isDefined(node) && !expectsNameError(node));
  return unknown.slice(0, MOST).map((node) => {
    const name = node.text;
    const isModule = node.next?.type === "." && (packages.has(name) || module.modules.names.includes(name));
    const home = module.modules.own.find(({ scope }) => scope.names.get(name)?.some(({ kind }) => kind !== "import"));
    const meant = FROM_OTHER_LANGUAGES.get(name) ?? nearest(name, [...scopesFor(node).flatMap(({ names }) => [...names.keys()]), ...builtins]);
    let advice = "Give it a value or import it first. If it is meant as text, put it in quotes.";
    if (isModule) advice = `Add import ${name} at the top of the file.`;
    else if (home && home.name !== "main") advice = `Add from ${home.name} import ${name} at the top of the file.`;
    else if (meant) advice = `Did you mean ${meant}?`;
    return problem(node, `${name} is not defined. ${advice}`);
  });
}

/** A comprehension in a class's body takes what it loops over from the class. */
function scopesFor(node) {
  const scope = scopeOf(node);
  return scope.parent?.isClass && scope.node.child("for") ? [...scope.visible, scope.parent] : scope.visible;
}

function nearest(name, candidates) {
  const allowed = name.length > 7 ? 2 : 1;
  const near = candidates.filter((other) => name.length > 2 && name.length < 50 && Math.abs(other.length - name.length) <= allowed);
  const distances = near.map((other) => distance(name.toLowerCase(), other.toLowerCase()));
  const least = Math.min(...distances);
  return least <= allowed ? near[distances.indexOf(least)] : undefined;
}

/** The letters to add, drop, change or swap, to make one word of another. */
function distance(one, other) {
  const rows = [Array.from({ length: other.length + 1 }, (_, column) => column)];
  for (let row = 1; row <= one.length; row++) {
    rows.push([row]);
    for (let column = 1; column <= other.length; column++) {
      const isSwap = row > 1 && column > 1 && one[row - 1] === other[column - 2] && one[row - 2] === other[column - 1];
      const changed = rows[row - 1][column - 1] + (one[row - 1] !== other[column - 1]);
      rows[row].push(Math.min(rows[row - 1][column] + 1, rows[row][column - 1] + 1, changed, isSwap ? rows[row - 2][column - 2] + 1 : Infinity));
    }
  }
  return rows.at(-1).at(-1);
}
