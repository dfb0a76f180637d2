/**
 * One tab's draft. Typed text is never replaced unless the learner chose that, and then it goes into
 * the history. This file touches no page, network or clock but through what it is handed.
 * Its `text` and `code` are a whole program, as files/packing.js makes one string of it.
 *
 *   state      means                                       ends with
 *   saved      the store has the text                      typing; news of another text
 *   saving     it has not yet                              its answer; a failure
 *   unsent     a save failed, for a `problem`              a save that works
 *   choosing   the store has a `rival` that this tab did   the learner's choice; the two texts
 *              not start from, so nothing is saved         becoming the same
 *
 * In every state but the first the browser holds a copy, under a key of this tab's own. The next
 * tab to open for the same account takes that up.
 */

/** The store said no, and would say the same again. */
export class Refused extends Error {}

const NO_VERSION = -1;

export class Draft {
  rival = null;
  problem = "";
  isCopied = false;
  /** What the store was last known to hold. */
  #base;
  /** A save with no answer yet. It is repeated until it has one, so it cannot return as a rival. */
  #sent = null;
  #toKeep = [];
  #queue = Promise.resolve();
  #store;
  #copies;
  #onChange;

  /** `store.read` and `store.save` give the `{code, version}` that it then holds. Version 0 is none. */
  constructor({ served, store, copies, onChange }) {
    [this.text, this.#base] = [served.code, served];
    [this.#store, this.#copies, this.#onChange] = [store, copies, onChange];
  }

  get state() {
    if (this.rival) return "choosing";
    if (!this.#isUnsaved) return "saved";
    return this.problem ? "unsent" : "saving";
  }

  get #isUnsaved() {
    return this.#sent !== null || this.text !== this.#base.code;
  }

  /** Takes up what other tabs left: the first as the text, and the rest into the history. */
  open(starter) {
    const served = this.#base;
    const { drafts, kept } = this.#copies.left();
    const [first, ...others] = drafts.filter((copy) => copy.isOurs || copy.code !== starter);
    this.#toKeep = kept;
    if (first) {
      const isUntyped = served.version === 0 || (!first.isOurs && served.code === starter);
      const isUnmoved = first.isOurs && first.version === served.version;
      this.text = first.code;
      if (isUnmoved) this.#sent = first.sent ?? null;
      else if (!isUntyped && ![first.code, first.sent].includes(served.code)) {
        this.rival = served;
        this.#base = { code: null, version: NO_VERSION };
      }
    }
    const rest = others.filter((copy) => ![this.text, served.code, starter].includes(copy.code));
    const areCopied = rest.map((copy) => this.#keep(copy.code)).every(Boolean);
    this.#changed();
    if (this.isCopied && areCopied) drafts.forEach((copy) => this.#copies.remove(copy));
    return rest.length;
  }

  type(text) {
    this.text = text;
    if (this.rival) this.#learn(this.rival);
    this.#changed();
  }

  /** Reset and Restore. */
  replace(text) {
    this.#keep(this.text);
    this.type(text);
  }

  choose(side) {
    const { rival } = this;
    this.#keep(side === "mine" ? rival.code : this.text);
    [this.#base, this.rival] = [rival, null];
    this.type(side === "mine" ? this.text : rival.code);
  }

  /** Saves what needs it. Gives false if that should be tried again. */
  sync({ look = false } = {}) {
    return (this.#queue = this.#queue.then(async () => {
      let failure = null;
      await this.#exchange(look).catch((error) => (failure = error));
      if (failure instanceof Refused) this.#sent = null;
      this.problem = failure?.message ?? "";
      this.#changed();
      return !failure || failure instanceof Refused;
    }));
  }

  async #exchange(look) {
    if (look && this.#sent === null) this.#learn(await this.#store.read());
    // What a choice gave up reaches the history before the choice is saved.
    while (this.#toKeep.length || (this.#isUnsaved && !this.rival)) {
      await (this.#toKeep.length ? this.#sendKept() : this.#save());
    }
  }

  async #sendKept() {
    const [copy] = this.#toKeep;
    try {
      await this.#store.keep(copy.code);
      this.#copies.remove(copy);
    } catch (error) {
      if (!(error instanceof Refused)) throw error; // If it is, the copy stays in the browser.
    }
    this.#toKeep.shift();
  }

  async #save() {
    this.#sent ??= this.text;
    this.#changed();
    this.#learn(await this.#store.save(this.#sent, this.#base.version));
    this.#sent = null;
  }

  #learn(found) {
    if (found.version === 0) return;
    const isKnown = [this.#sent, this.text, this.#base.code].includes(found.code);
    if (isKnown) this.#base = found;
    this.rival = isKnown || (found.version === this.#base.version && this.#sent === null) ? null : found;
  }

  #keep(code) {
    const copy = this.#copies.keep(code);
    this.#toKeep.push(copy);
    return copy.isStored;
  }

  #changed() {
    const copy = { code: this.text, version: this.#base.version, sent: this.#sent };
    this.isCopied = this.#copies.write(this.#isUnsaved ? copy : null);
    this.#onChange(this);
  }
}
