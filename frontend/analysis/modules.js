/** Modules by name: the libraries' stubs, and a program's files in front of them. */

import { bindNames } from "./scopes.js";
import { parse } from "./tree.js";

/** Sources by path without the ending, each parsed when it is first wanted. */
class Modules {
  #sources = new Map();
  #parsed = new Map();
  #folders = new Set();

  add(path, source) {
    const name = path.replace(/\/__init__$/, "").replaceAll("/", ".");
    this.#sources.set(name, { source, isPackage: path.endsWith("/__init__") });
    for (const { index } of name.matchAll(/\./g)) this.#folders.add(name.slice(0, index));
    return name;
  }

  find(name) {
    if (!this.#parsed.has(name) && (this.#sources.has(name) || this.#folders.has(name))) {
      const { source = "", isPackage = true } = this.#sources.get(name) ?? {};
      const module = Object.assign(bindNames(parse(source)), { name, isPackage, modules: this });
      this.#parsed.set(name, module);
    }
    return this.#parsed.get(name);
  }

  get names() {
    return [...new Set([...this.#sources.keys(), ...this.#folders])];
  }

  /** The last part of the name of each module in a package, or of each at the top. */
  within(name) {
    const prefix = name && `${name}.`;
    return this.names.filter((other) => other.startsWith(prefix)).map((other) => other.slice(prefix.length)).filter((rest) => !rest.includes("."));
  }
}

export class Libraries extends Modules {
  /** From the site's index: the library that holds each package, and Python's built-in names. */
  packages = new Map();
  builtins = null;
  /** The libraries that were looked for and are not here yet. */
  wanted = new Set();
  #here = new Set();
  libraries = this;

  addIndex({ packages, builtins }) {
    [this.packages, this.builtins] = [new Map(Object.entries(packages)), new Set(builtins)];
  }

  addLibrary(library, stubs) {
    for (const [path, source] of Object.entries(stubs)) this.add(path, source);
    this.#here.add(library);
  }

  find(name) {
    const library = this.packages.get(name.split(".")[0]);
    if (library && !this.#here.has(library)) this.wanted.add(library);
    return super.find(name);
  }

  within(name) {
    return name ? super.within(name) : [...this.packages.keys()];
  }
}

export class Program extends Modules {
  #names = new Map();

  /** `files` is an object from a file's name to its text. */
  constructor(files, libraries) {
    super();
    this.libraries = libraries;
    for (const [file, text] of Object.entries(files)) {
      if (file.endsWith(".py")) this.#names.set(file, this.add(file.slice(0, -3), text));
    }
  }

  get own() {
    return [...this.#names.keys()].map((file) => this.open(file));
  }

  open(file) {
    return super.find(this.#names.get(file));
  }

  find(name) {
    return super.find(name) ?? this.libraries.find(name);
  }

  within(name) {
    return [...super.within(name), ...this.libraries.within(name)];
  }
}

/** The module that `name` means in an import of `module`'s, where it may begin with dots. */
export function imported(module, name) {
  const [, dots, rest] = name.match(/^(\.*)(.*)/s);
  if (!dots) return module.modules.find(name);
  const parts = module.name.split(".");
  const base = parts.slice(0, Math.max(0, parts.length - dots.length + module.isPackage));
  return module.modules.find([...base, rest].filter(Boolean).join("."));
}
