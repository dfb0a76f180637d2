/** What has been worked out for the question in hand. It also ends every circle, and bounds the work. */

const MOST_STEPS = 200_000;

const tables = [];
let steps = 0;

export class TooMuchWork extends Error {}

export function forget() {
  for (const table of tables) table.clear();
  steps = 0;
}

export function step() {
  if (++steps > MOST_STEPS) throw new TooMuchWork();
}

/** A function of one object that gives a list. Asked again while it is at work, it gives an empty one. */
export function remembered(work) {
  const table = new Map();
  tables.push(table);
  return (key) => {
    if (!key) return [];
    step();
    if (!table.has(key)) table.set(key, []).set(key, work(key));
    return table.get(key);
  };
}
