// Puts questions to the editor's analysis, as its worker does. Reads and writes one JSON value a line.
// The first line is the libraries' index. A library that it lacks is asked for with {"wanted": name}.

import { createInterface } from "node:readline";

import { answer } from "../../frontend/analysis/answers.js";
import { Libraries } from "../../frontend/analysis/modules.js";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const read = async () => JSON.parse((await lines.next()).value ?? "null");
const write = (value) => console.log(JSON.stringify(value));

const libraries = new Libraries();
libraries.addIndex(await read());
for (let question = await read(); question; question = await read()) {
  for (;;) {
    const began = process.cpuUsage();
    const found = answer(question, libraries);
    if (!libraries.wanted.size) {
      const { user, system } = process.cpuUsage(began);
      write({ found, ms: (user + system) / 1000 });
      break;
    }
    for (const wanted of libraries.wanted) {
      write({ wanted });
      libraries.addLibrary(wanted, await read());
    }
  }
}
