/** The first syntax error in a file, in a beginner's words. Like Python, it looks no further. */

import { isBeyondLezer } from "./grammar.js";
import { problem, readLines } from "./lines.js";
import { argumentsOf, parametersOf, split } from "./tree.js";

const BLOCKS = ["if", "elif", "else", "for", "while", "try", "except", "finally", "with", "def", "class"];
const FOLLOWS = { elif: ["if", "elif"], else: ["if", "elif", "for", "while", "except"], except: ["try", "except"], finally: ["try", "except", "else"] };
const FROM_OTHER_LANGUAGES = { "&&": "and", "||": "or", "===": "==", "!==": "!=", "=>": ">=", "=<": "<=" };
const UNFINISHED = "This line ends before it is complete.";
const NOT_TARGETS = ["CallExpression", "Number", "String", "FormatString", "BinaryExpression", "Boolean", "None"];

export function syntaxProblem(module) {
  const { lines, fault } = readLines(module.source);
  const inLines = inBlocks(lines, fault ? null : module.source.length);
  const [first] = [inLines, ...inTree(module, lines)].filter(Boolean).sort((one, other) => one.line - other.line);
  return first ?? fault;
}

const keywordOf = ({ tokens }) => tokens[tokens[0].text === "async" ? 1 : 0]?.text;
const opensBlock = (line) => line?.tokens.at(-1).text === ":";

/** Gives a half-typed `if` or `for` at the cursor its colon. Without one, Lezer loses the blocks around it. */
export function withColon(source, position) {
  const line = readLines(source).lines.findLast(({ tokens }) => tokens[0].from <= position);
  const end = line?.tokens.at(-1).to;
  const lacksOne = position <= end && BLOCKS.includes(keywordOf(line)) && !line.tokens.some(({ text, depth }) => text === ":" && !depth);
  return lacksOne ? `${source.slice(0, end)}:${source.slice(end)}` : source;
}

/** `end` is the file's length, if the lines reach that far. */
function inBlocks(lines, end) {
  const levels = [{ indent: "" }];
  const unfinishedTry = (level, until) => level.keyword === "try" && problem(level.line.tokens[0], "This try needs an except or a finally after its block, indented as the try is.", until);
  const emptyBlock = ({ tokens }, until) => problem(tokens.at(-1), "After this colon, Python expects an indented line. If there is nothing to do yet, write pass.", until);
  const check = (line, previous) => {
    const { indent, tokens: [first] } = line;
    const here = (message) => problem(first, message, line.tokens.at(-1).to);
    const outer = levels.at(-1).indent;
    if (!indent.startsWith(outer) && !outer.startsWith(indent)) return here("This line's indentation mixes tabs and spaces differently from the lines above. Use spaces.");
    if (opensBlock(previous) && indent.length <= outer.length) return emptyBlock(previous, first.from - 1);
    if (opensBlock(previous)) levels.push({ indent });
    else if (indent.length > outer.length) return here("This line is indented further than the one before it, which does not end with a colon.");
    while (indent.length < levels.at(-1).indent.length) {
      const left = unfinishedTry(levels.pop(), first.from - 1);
      if (left) return left;
    }
    const [level, keyword] = [levels.at(-1), keywordOf(line)];
    if (indent !== level.indent) return here("This line's indentation matches none of the lines above it.");
    if (level.keyword === "try" && keyword !== "except" && keyword !== "finally") return unfinishedTry(level, line.tokens.at(-1).to);
    if (Object.hasOwn(FOLLOWS, keyword) && !FOLLOWS[keyword].includes(level.keyword)) {
      return here(`This ${keyword} has no ${FOLLOWS[keyword][0]} just before it. The two must be indented alike.`);
    }
    Object.assign(level, { keyword, line });
    return inLine(line);
  };
  for (const [index, line] of lines.entries()) {
    const found = check(line, lines[index - 1]);
    if (found) return { ...found, line: index };
  }
  if (end === null) return undefined;
  const found = opensBlock(lines.at(-1)) ? emptyBlock(lines.at(-1), end) : levels.map((level) => unfinishedTry(level, end)).findLast(Boolean);
  return found && { ...found, line: lines.length };
}

function inLine(line) {
  const { tokens } = line;
  const [keyword, last] = [keywordOf(line), tokens.at(-1)];
  const here = (place, message) => problem(place, message, last.to);
  for (const [index, { text, from }] of tokens.entries()) {
    const next = tokens[index + 1];
    const joined = next?.from === from + text.length && text + next.text;
    if (Object.hasOwn(FROM_OTHER_LANGUAGES, joined)) return here({ from, to: next.to }, `In Python, ${joined} is written ${FROM_OTHER_LANGUAGES[joined]}.`);
    if (text === "!" && !next?.text.startsWith("=")) return here(tokens[index], "In Python, ! is written not.");
  }
  if (keyword === "else" && tokens[1]?.text === "if") return here({ from: tokens[0].from, to: tokens[1].to }, "In Python, else if is written elif.");
  if (keyword === "print" && /^(?!(if|in|is|and|or|not)$)[\w"]/.test(tokens[1]?.text ?? "")) return here(tokens[0], "print needs brackets: print(…).");
  if (!BLOCKS.includes(keyword)) return undefined;
  const outside = tokens.filter(({ depth }) => !depth);
  const sign = outside.find(({ text }) => text === ":" || text === "=");
  if (sign?.text === "=" && ["if", "elif", "while"].includes(keyword)) return here(sign, "To compare two things, write ==. A single = gives a name a value.");
  if (!outside.some(({ text }) => text === ":")) return here(last, `A line that begins with ${keyword} needs a colon at its end.`);
  return keyword === "elif" && tokens[1].text === ":" ? here(tokens[0], "An elif needs a test. For every other case, write else.") : undefined;
}

function inTree(module, lines) {
  const lineAt = (position) => lines.findLastIndex(({ tokens }) => tokens[0].from <= position);
  const placed = (place, message) => {
    const line = lineAt(place.from);
    const until = lines[line]?.tokens.at(-1).to;
    return place.from <= until && { ...problem(place, message, until), line };
  };
  const [error] = module.errors;
  if (!error) return misplaced(module).map(([node, message]) => placed(node, message));
  // After its first error Lezer guesses, so nothing later is trusted.
  const index = lineAt(error.from);
  const { tokens } = lines[index] ?? {};
  if (!tokens || error.from > tokens.at(-1).to || isBeyondLezer(tokens)) return [];
  // It may notice only as the next line begins.
  const earlier = error.from === tokens[0].from && lines[index - 1]?.tokens;
  if (earlier && isBeyondLezer(earlier)) return [];
  if (earlier && /^([-+*/%.=<>]|and|or|not|in|[=!<>]=)$/.test(earlier.at(-1).text) && earlier.at(-2)?.text !== ".") return [placed(earlier.at(-1), UNFINISHED)];
  const format = error.parent.closest("FormatString");
  if (format?.text.includes(":=")) return [];
  if (format) return [placed(tokens.find(({ to }) => to > format.from), "In an f-string, each { needs a value and then a }. To show a brace itself, write it twice.")];
  const token = tokens.find(({ to }) => to > error.from);
  if (!token) return [placed(tokens.at(-1), UNFINISHED)];
  const before = tokens[tokens.indexOf(token) - 1];
  const lacksComma = token.depth && /^[\w"\])}]/.test(before.text) && /^[\w"{]/.test(token.text);
  if (lacksComma) return [placed(before, "A comma may be missing after this.")];
  return [placed(token, `Python does not expect ${token.text === '"' ? "a string" : token.text} here. Something before it may be missing.`)];
}

function hasLoneBrace({ children, source, from, to }) {
  const words = [...children, { from: to }].map((child, index) => source.slice(children[index - 1]?.to ?? from, child.from));
  return words.some((text) => text.replaceAll("}}", "").includes("}"));
}

/** Pairs of a node and a message, for what Lezer accepts and Python does not. */
function misplaced(module) {
  const within = (node, ...types) => node.closest("FunctionDefinition", "LambdaExpression", "ClassDefinition", ...types);
  const each = (type, isWrong, message) => module.all(type).filter(isWrong).map((node) => [node.children[0] ?? node, message]);
  const isOutsideLoop = (node) => !["ForStatement", "WhileStatement"].includes(within(node, "ForStatement", "WhileStatement")?.type);
  const isOutsideAsync = (node) => !within(node)?.child("async") && !node.closest("ComprehensionExpression");
  const targets = module.all("AssignStatement").flatMap(({ children }) => split(children, "AssignOp").slice(0, -1).flat());
  const afterKeyword = (list) => argumentsOf(list).filter(({ keyword, star }, index, all) => !keyword && !star && all[index - 1]?.keyword);
  const repeated = (list) => argumentsOf(list).filter(({ keyword }, index, all) => keyword && all.findIndex((other) => other.keyword === keyword) < index);
  const afterDefault = (node) => parametersOf(node).filter(({ byPosition, fallback }, index, all) => byPosition && !fallback && all[index - 1]?.fallback);
  const calls = module.all("ArgList").filter((list) => !list.child("for"));
  return [
    ...each("ReturnStatement", (node) => within(node)?.type !== "FunctionDefinition", "return works only inside a function. Check this line's indentation."),
    ...each("BreakStatement", isOutsideLoop, "break works only inside a loop. Check this line's indentation."),
    ...each("ContinueStatement", isOutsideLoop, "continue works only inside a loop. Check this line's indentation."),
    ...each("AwaitExpression", isOutsideAsync, "await works only inside a function that begins with async def."),
    ...["ForStatement", "WithStatement"].flatMap((type) => each(type, (node) => node.child("async") && isOutsideAsync(node), "This works only inside a function that begins with async def.")),
    ...module.all("FormatString").filter(hasLoneBrace).map((node) => [node, "This f-string has a } with no { before it. To show a brace itself, write it twice."]),
    ...targets.filter(({ type }) => NOT_TARGETS.includes(type)).map((node) => [node, "This cannot be given a value with =. To compare two things, write ==."]),
    ...calls.flatMap(afterKeyword).map(({ value }) => [value, "An argument with no name cannot come after one with a name. Name it, or move it forward."]),
    ...calls.flatMap(repeated).map(({ nodes, keyword }) => [nodes[0], `${keyword} is given twice in this call.`]),
    ...module.all("FunctionDefinition").flatMap(afterDefault).map(({ node }) => [node, "A parameter with no default cannot come after one that has a default."]),
  ];
}
