/** The site's rules for a file's name, from lessons/lab/values/program.py. A test holds the two together. */

const NAME_BYTES = 120;
const DEPTH = 5;
const PART = /^[\p{L}\p{M}\p{N}_](?:[\p{L}\p{M}\p{N}_ .,'()+-]*[\p{L}\p{M}\p{N}_)])?$/u;
const DEVICE = /^(con|prn|aux|nul|com[1-9]|lpt[1-9])(\..*)?$/i;

export const tidyName = (typed) => typed.trim().normalize("NFC").replace(/^\.\//, "");

/** Empty if a file can have this name beside the `others`. */
export function faultIn(name, others) {
  const parts = name.split("/");
  if (!name) return "A file needs a name.";
  if (/^([/\\~]|[A-Za-z]:)/.test(name) || name.split(/[/\\]/).includes("..")) return "That leads outside the program's folder.";
  if (new TextEncoder().encode(name).length > NAME_BYTES || parts.length > DEPTH) {
    return `That is too long. A name has up to ${NAME_BYTES} plain letters, and ${DEPTH - 1} folders.`;
  }
  const reserved = parts.find((part) => part === "__pycache__" || DEVICE.test(part));
  if (reserved) return `“${reserved}” is reserved, by Python or by Windows. Choose another name.`;
  if (!parts.every((part) => PART.test(part))) {
    return "That is not a file's name. Begin with a letter, use letters, digits, _, - and dots, and put / after a folder.";
  }
  if (others.includes(name)) return `There is already a file named ${name}.`;
  for (const [path, theirs] of pathsOf(name).flatMap((path) => others.flatMap(pathsOf).map((theirs) => [path, theirs]))) {
    if (path !== theirs && folded(path) === folded(theirs)) return `${theirs} and ${path} are the same name on some computers.`;
  }
  return "";
}

/** Its folders, and itself. */
const pathsOf = (name) => [...[...name.matchAll(/\//g)].map(({ index }) => name.slice(0, index + 1)), name];
const folded = (path) => path.replace(/\/$/, "").toLowerCase().toUpperCase();
