/** The thread in which a program is analysed, so that typing never waits for it. */

import { answer } from "./answers.js";
import { Fetcher } from "./fetching.js";
import { Libraries } from "./modules.js";

// Past this, a question is answered from the libraries that have arrived.
const PATIENCE_MS = 8000;

const libraries = new Libraries();
let fetcher;

async function answerFully(question) {
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, []));
  await Promise.race([fetcher.index(), late]);
  for (;;) {
    const found = answer(question, libraries);
    const arrivals = await Promise.race([Promise.all([...libraries.wanted].map((name) => fetcher.library(name))), late]);
    if (!arrivals.includes(true)) return found;
  }
}

self.onmessage = async ({ data: { id, librariesUrl, question } }) => {
  fetcher ??= new Fetcher(librariesUrl, libraries);
  let found = null;
  try {
    found = await answerFully(question);
  } finally {
    self.postMessage({ id, found });
  }
};
