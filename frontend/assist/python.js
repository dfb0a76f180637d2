/** Python for a learner's editor: the language, with completion, signatures, notes and marks. */

import { pythonLanguage } from "@codemirror/lang-python";

import { completing } from "./completing.js";
import { explaining } from "./explaining.js";
import { marking } from "./problems.js";
import { signatures } from "./signatures.js";

/** `program()` gives all the `files`, and the name that this `file` now has. */
export function assistedPython(analyst, program) {
  async function ask(state, question) {
    const { file, files } = program();
    if (!file?.endsWith(".py")) return null;
    return analyst.ask({ ...question, file, files: { ...files, [file]: state.doc.toString() } });
  }
  return [pythonLanguage, completing(ask), marking(ask), explaining(ask), signatures(ask)];
}
