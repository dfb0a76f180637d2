/** Draws one moment of a recorded run into the panel. */

import { conversationIn } from "./conversation.js";
import { counted, element, muted } from "./elements.js";
import { innermost } from "./moves.js";
import { drawValue, Values } from "./values.js";

const EXCERPT_LINES = 4;
const OUTPUT_LINES = 200;
const CHECKS_FOLLOWED = "The checks came after this, and what they tried is not recorded.";

const within = (call) => (call.function === "<module>" ? "at the top level" : `in ${call.function}`);

export class MomentView {
  #panel;
  #run;
  #values;
  #printed;
  #open = new Map();
  #shownWorld = null;

  constructor(panel, run) {
    this.#panel = panel;
    this.#run = run;
    this.#values = new Values(run.values);
    this.#printed = new TextEncoder().encode(run.output);
  }

  /** What is open stays so from moment to moment. */
  remember(details) {
    if (details.dataset.path) this.#open.set(details.dataset.path, details.open);
  }

  /** `chosen` is the call whose variables are shown. Gives the moment in words. */
  draw(at, chosen) {
    const stop = this.#run.stops[at];
    const scopes = this.#scopes(at, chosen);
    const changes = this.#changes(at, this.#scopes(at, innermost(stop)));
    const heading = this.#heading(stop);
    const gap = stop.left_out && `${counted(stop.left_out, "line")} before this ran, and ${stop.left_out === 1 ? "is" : "are"} left out.`;
    const isLast = at === this.#run.stops.length - 1;
    const focused = document.activeElement.closest("[data-path]")?.dataset.path;
    this.#fill("now",
      gap && element("p", { className: "notice" }, gap),
      element("p", { className: "heading" }, heading),
      isLast && this.#run.ending && element("p", { className: "notice error" }, this.#run.ending.replaceAll("`", "")),
      element("p", { className: "muted" }, isLast && this.#run.was_checked ? `${changes} ${CHECKS_FOLLOWED}` : changes),
      this.#steps(at));
    this.#fill("excerpt", ...this.#excerpt(chosen === innermost(stop) ? stop.span : [chosen.line, chosen.line], chosen.file));
    this.#fill("calls", ...this.#calls(stop, chosen));
    this.#fill("variables", ...scopes.flatMap((scope) => this.#variables(scope)));
    this.#fill("output", this.#output(stop) || muted("Nothing yet."));
    this.#world(stop);
    if (focused) this.#panel.querySelector(`[data-path="${CSS.escape(focused)}"] > summary`)?.focus();
    const code = this.#lines(innermost(stop).file)[stop.span[0] - 1]?.trim();
    return [gap, heading, stop.event === "line" && code, changes, isLast && this.#run.ending].filter(Boolean).join(" ");
  }

  #fill(name, ...children) {
    this.#panel.querySelector(`[data-${name}]`).replaceChildren(...children.filter(Boolean));
  }

  #lines(file) {
    return this.#run.program[file].split("\n");
  }

  #heading(stop) {
    const call = innermost(stop);
    const place = `line ${stop.span[0]}${Object.keys(this.#run.program).length > 1 ? ` of ${call.file}` : ""}`;
    const value = stop.value === null ? "" : this.#values.brief(stop.value);
    const error = value && this.#values.at(stop.value).label;
    return {
      line: `About to run ${place}, ${within(call)}${stop.is_in_a_thread ? ", in a thread" : ""}.`,
      request: `A request is being sent from ${place}.`,
      return: `${call.function} returns ${value}`,
      raise: `${error} is raised at ${place}.`,
      crash: `${error} at ${place} ends the program.`,
      end: "The program has ended.",
    }[stop.event];
  }

  /** The call's own variables and its file's, each with what they were when last seen. */
  #scopes(at, call) {
    const earlier = this.#run.stops.slice(0, at).flatMap((stop) => stop.stack);
    const ofFile = {
      title: `Variables of ${call.file}`,
      key: call.file,
      now: call.globals,
      before: earlier.findLast((each) => each.file === call.file)?.globals,
    };
    if (call.function === "<module>") return [ofFile];
    const before = earlier.findLast((each) => each.number === call.number)?.variables;
    return [{ title: `Variables of ${call.function}`, key: call.function, now: call.variables, before }, ofFile];
  }

  #named({ now, before }) {
    const earlier = new Map(before === undefined ? [] : this.#values.at(before).parts);
    return this.#values.at(now).parts.map(([name, number]) => ({
      name, number, before: earlier.get(name), isDefinition: this.#values.at(number).kind === "definition",
    }));
  }

  #changes(at, scopes) {
    const [stop, last] = [this.#run.stops[at], this.#run.stops[at - 1]];
    const things = [
      ...scopes.flatMap((scope) => this.#named(scope)).filter((each) => each.number !== each.before).map((each) => each.name),
      ...(last && stop.printed > last.printed ? ["the output"] : []),
      ...stop.world.filter((view, place) => last && view !== null && view !== last.world[place]).map((view) => this.#run.views[view].title),
    ];
    return things.length ? `Just changed: ${things.join(", ")}.` : "Nothing has just changed.";
  }

  #steps(at) {
    const rows = [...this.#run.trace.entries()].filter(([, step]) => step.stop === at).map(([place, step]) =>
      element("li", {}, step.is_in_original ? element("a", { href: `#step-${place + 1}` }, `Trace step ${place + 1}`) : "This time", `: ${step.words}`));
    return rows.length && element("ul", { className: "leads-to" }, ...rows);
  }

  #excerpt([first, last], file) {
    const from = Math.max(first - 1, 1);
    const lines = this.#lines(file).slice(from - 1, from - 1 + EXCERPT_LINES);
    const indent = Math.min(...lines.map((text) => text.search(/\S/)).filter((place) => place >= 0));
    return lines.map((text, place) => {
      const number = from + place;
      return element(first <= number && number <= last ? "mark" : "span", {}, muted(`${number}`.padStart(3)), `  ${text.slice(indent)}`);
    });
  }

  #calls(stop, chosen) {
    const rows = stop.stack.map((call, depth) => element("li", {},
      element("button", { type: "button", ariaPressed: String(call === chosen), dataset: { depth } },
        call.function === "<module>" ? call.file : call.function, muted(` line ${call === innermost(stop) ? stop.span[0] : call.line}`))));
    if (stop.calls_left_out) rows.splice(1, 0, element("li", { className: "muted" }, counted(stop.calls_left_out, "more call")));
    return rows;
  }

  #variables(scope) {
    const values = this.#values;
    const drawing = { values, isOpen: (path) => this.#open.get(path), conversation: (now, before) => conversationIn(values, now, before) };
    const all = this.#named(scope);
    const rows = all.filter((each) => !each.isDefinition)
      .map(({ name, number, before }) => drawValue(drawing, `${scope.key.replaceAll("/", ".")}:${name}`, name, number, before));
    const defined = all.filter((each) => each.isDefinition).map((each) => each.name);
    if (defined.length) rows.push(element("li", { className: "muted" }, `Functions, classes and modules: ${defined.join(", ")}`));
    const { leftOut } = values.at(scope.now);
    if (leftOut) rows.push(element("li", { className: "muted" }, `${counted(leftOut, "more variable")}, not kept`));
    return [element("h3", {}, scope.title), rows.length ? element("ul", { className: "values" }, ...rows) : element("p", { className: "muted" }, "None yet.")];
  }

  #output(stop) {
    const lines = new TextDecoder().decode(this.#printed.subarray(0, stop.printed)).split("\n");
    return (lines.length > OUTPUT_LINES ? "…\n" : "") + lines.slice(-OUTPUT_LINES).join("\n");
  }

  #world(stop) {
    if (this.#shownWorld === String(stop.world)) return;
    this.#shownWorld = String(stop.world);
    this.#fill("world", ...stop.world.flatMap((view) => {
      if (view === null) return [element("p", { className: "muted" }, "A part of the world had changed too often to be kept at this moment.")];
      const { title, html } = this.#run.views[view];
      // The site has drawn this, with the templates of the result's tabs.
      return [element("h3", {}, `${title} at this moment`), element("div", { innerHTML: html })];
    }));
  }
}
