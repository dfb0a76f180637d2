/** What the tests around an expression say of it: after `if block.type == "text":`, `block` is a TextBlock. */

import { lineage } from "./classes.js";
import { attribute, instancesOf } from "./inference.js";
import { COMPREHENSIONS } from "./scopes.js";
import { argumentsOf, stringOf } from "./tree.js";

const LEAVING = ["ReturnStatement", "ContinueStatement", "BreakStatement", "RaiseStatement"];

export function narrowed(node, type) {
  const steps = [];
  for (let inner = node; inner.parent && inner.type !== "FunctionDefinition"; inner = inner.parent) steps.unshift(...testsBefore(inner));
  return steps.reduce((known, [test, holds]) => (test?.text.includes(node.text) || test?.type === "MatchClause" ? apply(test, holds, node.text, known) : known), type);
}

/** Pairs of a test and whether it held, for a node to be reached within its parent. */
function testsBefore(node) {
  const { type, children } = node.parent;
  const before = () => children.slice(0, node.index);
  const afterIf = (nodes) => nodes.filter(({ previous }) => previous?.type === "if" || previous?.type === "elif");
  if (type === "IfStatement") return afterIf(before()).map((test) => [test, test.next === node]);
  if (type === "WhileStatement" && node.index === 2) return [[children[1], true]];
  if (type === "ConditionalExpression" && node.index !== 2) return [[children[2], node.index === 0]];
  if (type === "BinaryExpression" && node.index === 2 && ["and", "or"].includes(children[1].type)) return [[children[0], children[1].type === "and"]];
  if (type === "MatchClause" && node.type === "Body") return [[node.parent, true]];
  if (COMPREHENSIONS.includes(type) || (type === "ArgList" && node.parent.scope)) {
    return afterIf(node.index < (node.parent.child("for")?.index ?? 0) ? children : before()).map((test) => [test, true]);
  }
  if (type !== "Body") return [];
  return before().flatMap((statement) => {
    const [, test, body, more] = statement.children;
    if (statement.type === "AssertStatement") return [[test, true]];
    return statement.type === "IfStatement" && !more && LEAVING.includes(body?.children.at(-1)?.type) ? [[test, false]] : [];
  });
}

function apply(test, holds, subject, type) {
  const [first, second] = test.children;
  switch (test.type) {
    case "ParenthesizedExpression":
      return second ? apply(second, holds, subject, type) : type;
    case "UnaryExpression":
      return first.type === "not" && second ? apply(second, !holds, subject, type) : type;
    case "CallExpression": {
      const [value, classes] = argumentsOf(second).map((argument) => argument.value);
      return first.text === "isinstance" && value?.text === subject ? byClass(type, instancesOf(classes), holds) : type;
    }
    case "MatchClause": {
      const matched = test.closest("MatchStatement").children[1];
      if (matched.text === subject && second.type === "ClassPattern") return byClass(type, instancesOf(second.children[0]), true);
      return byField(type, matched, subject, second, true);
    }
    case "BinaryExpression": {
      const last = test.children.at(-1);
      if (second.type === (holds ? "and" : "or")) return apply(last, holds, subject, apply(first, holds, subject, type));
      if (["==", "in"].includes(second.text)) return byField(type, first, subject, last, holds);
      return ["!=", "not"].includes(second.text) ? byField(type, first, subject, last, !holds) : type;
    }
    default:
      return type;
  }
}

function byClass(type, classes, holds) {
  const kept = type.filter((value) => lineage(value).some((base) => classes.some(({ node }) => node === base.node)) === holds);
  return holds && !kept.length ? classes : kept;
}

/** For `subject.field` against one string or several. */
function byField(type, member, subject, strings, holds) {
  const field = member.child("PropertyName")?.text;
  const wanted = [strings, ...strings.all("String")].map(stringOf).filter((text) => text !== undefined);
  if (!field || member.children[0].text !== subject || !wanted.length || type.length < 2) return type;
  const mayBe = ({ literal }) => literal === undefined || wanted.includes(literal) === holds;
  const kept = type.filter((value) => attribute([value], field).some(mayBe));
  return kept.length ? kept : type;
}
