/** The page's side of the worker in ../analysis/. It starts with the first question. */

export class Analyst {
  #urls;
  #worker;
  #isBroken = false;
  #waiting = new Map();
  #lastId = 0;

  constructor({ analysisUrl, librariesUrl }) {
    this.#urls = { analysisUrl, librariesUrl };
    addEventListener("online", () => (this.#isBroken = false));
  }

  /** Resolves to null if there is no answer. */
  ask(question) {
    if (this.#isBroken) return Promise.resolve(null);
    this.#worker ??= this.#start();
    const id = ++this.#lastId;
    this.#worker.postMessage({ id, librariesUrl: this.#urls.librariesUrl, question });
    return new Promise((resolve) => this.#waiting.set(id, resolve));
  }

  #start() {
    const worker = new Worker(this.#urls.analysisUrl);
    worker.onmessage = ({ data: { id, found } }) => {
      this.#waiting.get(id)(found);
      this.#waiting.delete(id);
    };
    worker.onerror = () => {
      worker.terminate();
      [this.#worker, this.#isBroken] = [undefined, true];
      for (const resolve of this.#waiting.values()) resolve(null);
      this.#waiting.clear();
    };
    return worker;
  }
}
