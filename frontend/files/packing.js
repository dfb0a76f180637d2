/**
 * In the page a program travels as one string, so that two can be compared and kept like any text.
 * That of a lone main.py is its code, which is also what release 0.1 left in browsers.
 */

export const MAIN = "main.py";
const SEVERAL = "\0files:";

const inOrder = ([one], [other]) => (other === MAIN) - (one === MAIN) || (one < other ? -1 : 1);

/** `files` gives pairs of a name and a text. */
export function pack(files) {
  const pairs = [...files].sort(inOrder);
  const [[, main]] = pairs;
  return pairs.length === 1 && !main.startsWith(SEVERAL) ? main : SEVERAL + JSON.stringify(pairs);
}

export const unpack = (packed) => new Map(packed.startsWith(SEVERAL) ? JSON.parse(packed.slice(SEVERAL.length)) : [[MAIN, packed]]);

/** The site writes a program as an object from name to text. */
export const fromObject = (files) => pack(Object.entries(files));
export const fromJson = (json) => json && fromObject(JSON.parse(json));
export const toJson = (packed) => JSON.stringify(Object.fromEntries(unpack(packed)));

/** As a form sends it. */
export function toFields(packed) {
  const [[, code], ...others] = unpack(packed);
  return others.length ? { code, files: JSON.stringify(Object.fromEntries(others)) } : { code };
}

export function listing(packed) {
  const files = [...unpack(packed)];
  return files.map(([name, text]) => (files.length > 1 ? `──── ${name}\n${text}` : text)).join("\n");
}
