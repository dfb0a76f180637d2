/** Edits to a form, as values by key, beside the `base` that they began from. */

// These say where the edits began, so that the site can tell what a colleague has saved since.
const ORIGIN = ["version", "taught_before"];
const isSame = (one, other) => (one || "") === (other || "");

export function changedKeys(values, base) {
  const keys = new Set([...Object.keys(values), ...Object.keys(base)]);
  return [...keys].filter((key) => !ORIGIN.includes(key) && !isSame(values[key], base[key]));
}

/** Only what was changed goes on top of what is saved now. It `clashes` if that has changed too. */
export function merge({ edits, base }, saved) {
  const changed = changedKeys(edits, base).filter((key) => key in saved || key.includes(" new "));
  const clashes = changed.some((key) => !isSame(saved[key], base[key]) && !isSame(saved[key], edits[key]));
  const origin = ORIGIN.filter((key) => key in saved && (clashes || edits[key] !== base[key]));
  const values = { ...saved };
  for (const key of [...changed, ...origin]) values[key] = edits[key];
  return { values, clashes };
}
