/** Answers the editor's questions. Each has a `kind`, the program's `files`, the `file` that is open and a `position` in it. */

import { complete } from "./completion.js";
import { explain, signature } from "./explaining.js";
import { TooMuchWork, forget } from "./memory.js";
import { Program } from "./modules.js";
import { syntaxProblem, withColon } from "./syntax.js";
import { undefinedNames } from "./undefined.js";

const LONGEST_FILE = 200_000;

const ANSWERS = {
  explain: (open, { position }) => explain(open(), position),
  signature: (open, { position }) => signature(open(), position),
  /** A letter at the cursor makes `client.` and `create(` into something that parses. */
  complete: (open, { position }) => complete(open("x"), position + 1),
  /** What `explain` would say if a completion were taken. */
  preview: (open, { label, from }) => explain(open(label.replace(/=$/, "=x"), from), from),
  problems(open) {
    const module = open();
    const fault = syntaxProblem(module);
    return fault ? [{ ...fault, isSyntax: true }] : undefinedNames(module);
  },
  /** Looks for each import, so that its library is wanted before a name in it is. */
  prepare(open) {
    const module = open();
    const imports = [...module.scope.names.values()].flat().filter(({ kind }) => kind === "import");
    for (const name of ["builtins", ...imports.map(({ from }) => from)]) module.modules.find(name);
    return null;
  },
};

/** Null if there is nothing to say. Afterwards `libraries.wanted` has the libraries that it lacked. */
export function answer(question, libraries) {
  const { kind, files, file, position = 0 } = question;
  const text = files[file];
  const open = (inserted = "", from = position) => {
    const source = text.slice(0, from) + inserted + text.slice(position);
    return new Program({ ...files, [file]: kind === "problems" ? source : withColon(source, position) }, libraries).open(file);
  };
  forget();
  libraries.wanted.clear();
  try {
    return text.length > LONGEST_FILE ? null : ANSWERS[kind](open, question);
  } catch (error) {
    // The stack runs out on brackets a thousand deep. Firefox has its own name for that.
    if (error instanceof TooMuchWork || error instanceof RangeError || error.name === "InternalError") return null;
    throw error;
  }
}
