/** Where Lezer's grammar is not Python's. */

import { readLines } from "./lines.js";

/**
 * Text of the same length that Lezer can parse. It has Python 2's `print`, lacks a bare `yield` and
 * `24.`, and loses count of the brackets after `with`. Nodes keep the real text.
 */
export function forLezer(source) {
  return (/\bwith\s*\(/.test(source) ? withoutBracketsAfterWith(source) : source)
    .replace(/\bprint\b/g, "Print")
    .replace(/\byield(?=[ \t]*([#)}\];,]|$))/gm, "00000")
    .replace(/(?<![\w.])(\d[\d_]*)\.(?![\w.])/g, (_, digits) => `${digits}0`);
}

function withoutBracketsAfterWith(source) {
  const letters = source.split("");
  for (const { tokens } of readLines(source).lines) {
    const [keyword, ...rest] = tokens.slice(tokens[0].text === "async" ? 1 : 0);
    if (keyword?.text !== "with" || rest[0]?.text !== "(") continue;
    const end = rest.findIndex(({ text, depth }) => text === ")" && depth === 1);
    if (rest[end + 1]?.text === ":") {
      const kept = rest.slice(1, rest[end - 1].text === "," ? end - 1 : end);
      letters.fill(" ", keyword.to, rest[end].to);
      for (const { from, to } of kept) for (let at = from; at < to; at++) letters[at] = source[at];
      if (kept[0]?.text === "(") letters[keyword.to] = "+";
    } else if (letters[keyword.to] === " ") letters[keyword.to] = "+";
  }
  return letters.join("");
}

/** Rare forms that it lacks, as tokens with spaces between them. */
const BEYOND_LEZER = [
  /^(async )?with .*\bas ([([]|\w+ [.[])/,
  /^(async )?with \(/,
  /^@ (?!\w+( \. \w+)*( \(.*\))?$)/,
  /\blambda [^:]*\//,
  /^(async )?for .*\bin (.*, )?\*/,
  /^(match|case) .*:/,
  /[[:] \*|\[.*, \* /,
  /\bfor .*\* \w+.* in /,
];

/** Whether a line is to be given the benefit of the doubt. */
export function isBeyondLezer(tokens) {
  const spelt = tokens.map(({ text }) => text).join(" ");
  return BEYOND_LEZER.some((form) => form.test(spelt.slice(0, 1000)));
}
