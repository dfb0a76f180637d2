/** Fetches the libraries' stubs from the site, which may first have to write them. */

const MOST_TRIES = 30;
const QUIET_MS = 30_000;

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

export class Fetcher {
  #url;
  #libraries;
  #begun = new Map();

  constructor(url, libraries) {
    [this.#url, this.#libraries] = [url, libraries];
  }

  index() {
    return this.#once("", (index) => this.#libraries.addIndex(index));
  }

  library(name) {
    return this.#once(`${name}.json`, (stubs) => this.#libraries.addLibrary(name, stubs));
  }

  /** Resolves to whether it arrived. After a failure it is not asked for again for a while. */
  #once(path, keep) {
    if (!this.#begun.has(path)) {
      this.#begun.set(path, this.#fetch(path).then((found) => {
        if (found) keep(found);
        else setTimeout(() => this.#begun.delete(path), QUIET_MS);
        return Boolean(found);
      }));
    }
    return this.#begun.get(path);
  }

  async #fetch(path) {
    try {
      for (let tries = 1; tries <= MOST_TRIES; tries++) {
        const response = await fetch(this.#url + path);
        if (response.status !== 202) return response.ok ? await response.json() : null;
        await pause(500 * tries);
      }
    } catch {
      // Offline, or something other than the site has answered.
    }
    return null;
  }
}
