/**
 * Reads a file into Python's logical lines. Lezer passes over faults of indentation, and reports
 * those of brackets and quotes far from their cause.
 */

const TOKEN = /(?<space>[ \t\f]+|\\\n|#.*)|(?<newline>\n)|(?<quote>(?:[rRbBuUfF]{1,2})?(?:"""|'''|"|'))|(?<word>[\p{XID_Continue}]+)|(?<sign>[=!<>:+\-*/%&|^@]=|->|[^])/uy;
const CLOSING = { "(": ")", "[": "]", "{": "}" };
const SIGNS = /^[()[\]{},:;.=!<>+\-*/%&|^@~]/;
const CURLY_QUOTES = "“”‘’";

/** `until` is where the text ends in which more typing may mend it. */
export const problem = ({ from, to }, message, until = to) => ({ from, to, until, message });

/** Gives the `lines`, each with its `indent` and `tokens`, as far as the first `fault`. */
export function readLines(source) {
  const [lines, open] = [[], []];
  let tokens = [];
  const endLine = () => {
    if (tokens.length) lines.push({ tokens, indent: source.slice(source.lastIndexOf("\n", tokens[0].from) + 1, tokens[0].from) });
    tokens = [];
  };
  const failing = (fault) => ({ lines, fault });
  for (let from = Number(source.startsWith("\ufeff")), to; from < source.length; from = to) {
    TOKEN.lastIndex = from;
    const { 0: text, groups: { space, newline, quote, word } } = TOKEN.exec(source);
    to = quote ? endOfString(source, from + text.length, text.replace(/^\w+/, "")) : from + text.length;
    if (to < 0) return failing(unclosedString(source, from, text));
    if (newline && !open.length) endLine();
    if (space || newline) continue;
    const token = { text: quote ? '"' : text, from, to, depth: open.length };
    tokens.push(token);
    if (quote || word) continue;
    if (!SIGNS.test(text)) return failing(problem(token, strange(text)));
    if (text in CLOSING) open.push(token);
    else if (")]}".includes(text)) {
      const opening = open.pop();
      if (!opening) return failing(problem(token, `This ${text} closes nothing. Remove it, or add the bracket that opens it.`));
      if (CLOSING[opening.text] !== text) return failing(problem(opening, `This ${opening.text} needs a ${CLOSING[opening.text]}, but the next bracket to close is a ${text}.`, to));
    }
  }
  const opening = open.pop();
  if (opening) return failing(problem(opening, `This ${opening.text} is never closed. Add a ${CLOSING[opening.text]}.`, source.length));
  endLine();
  return { lines };
}

function endOfString(source, from, quote) {
  for (let at = from; at < source.length; at += source[at] === "\\" ? 2 : 1) {
    if (source.startsWith(quote, at)) return at + quote.length;
    if (source[at] === "\n" && quote.length === 1) break;
  }
  return -1;
}

function unclosedString(source, from, start) {
  const quote = start.replace(/^\w+/, "");
  const to = `${source}\n`.indexOf("\n", from);
  if (quote.length === 1) return problem({ from, to }, `This string is not closed on its line. Add a ${quote} at its end.`);
  return problem({ from, to }, `This string is never closed. Add ${quote} at its end.`, source.length);
}

function strange(character) {
  if (CURLY_QUOTES.includes(character)) return `Python needs straight quotes. Type " in place of ${character}.`;
  if (/[\p{Z}\p{C}]/u.test(character)) return "Here is an invisible character that Python does not accept. Delete it, and type a space if one is needed.";
  if (character === "\\") return "Outside a string, a \\ must be the last thing on its line.";
  return `Python does not accept ${character} outside a string or a comment.`;
}
