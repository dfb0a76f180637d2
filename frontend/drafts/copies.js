/**
 * The browser's copies of one lesson's code, under `draft:<account or "visitor">:<lesson>:<id>`.
 * One whose `at` is 0 is bound for the history. An account never reads another's.
 */
export class Copies {
  #storage;
  #ours;
  #visitors;
  #count = 0;
  /** What the browser would not store is held for as long as the page is. */
  #unstored = [];

  /** `previous` is this tab's key before a reload. `brought` is a visitor's code, from the server. */
  constructor({ storage, user, lesson, id, previous, brought }) {
    this.#storage = storage;
    this.#visitors = `draft:visitor:${lesson}:`;
    this.#ours = user ? `draft:${user}:${lesson}:` : this.#visitors;
    this.visitorsDraft = `${this.#visitors}saved`;
    this.visitorsHistory = `${this.#visitors}history`;
    Object.assign(this, { id, key: this.#ours + id, previous, brought });
  }

  /** What is waiting to be taken up: this tab's own draft first, and then the newest. */
  left() {
    const found = this.#under(this.#ours).map((copy) => ({ ...copy, isOurs: true }));
    if (this.#ours !== this.#visitors) found.push(...this.#under(this.#visitors));
    if (this.brought) found.push({ code: this.brought, at: 1 });
    const waiting = found.filter(({ key, isOurs }) => !(isOurs && this.#isInVisitorsStore(key)));
    const wasThisTab = (copy) => copy.key === this.previous;
    waiting.sort((one, other) => wasThisTab(other) - wasThisTab(one) || other.at - one.at);
    return { drafts: waiting.filter((copy) => copy.at), kept: waiting.filter((copy) => !copy.at) };
  }

  /** The part of the history that no server has, newest first. */
  kept() {
    return [...this.#under(this.#ours).filter((copy) => !copy.at), ...this.#unstored].reverse();
  }

  write(copy) {
    return this.#storage.remember(this.key, copy && { ...copy, at: Date.now() });
  }

  keep(code, prefix = this.key) {
    const key = `${prefix}:${this.id}:${this.#count++}`;
    const copy = { code, at: 0, keptAt: Date.now() };
    const isStored = this.#storage.remember(key, copy);
    if (!isStored) this.#unstored.push({ ...copy, key });
    return { code, key, isStored };
  }

  remove({ key }) {
    this.#unstored = this.#unstored.filter((copy) => copy.key !== key);
    if (key) this.#storage.remember(key, null);
  }

  #isInVisitorsStore(key) {
    return key === this.visitorsDraft || key.startsWith(this.visitorsHistory);
  }

  #under(prefix) {
    const copies = this.#storage.recallAll(prefix).filter((copy) => typeof copy.code === "string");
    return copies.sort((one, other) => (one.keptAt ?? 0) - (other.keptAt ?? 0));
  }
}
