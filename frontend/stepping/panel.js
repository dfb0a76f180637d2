import { announce } from "../announce.js";
import { fromObject } from "../files/packing.js";
import { showPane } from "../panes.js";
import { element } from "./elements.js";
import { recordingOf } from "./loading.js";
import { MomentView } from "./moment.js";
import { innermost, modelCalls, MOVES } from "./moves.js";

const KEYS = { ArrowLeft: "back", ArrowRight: "forward", Home: "start", End: "end", o: "over", u: "out", m: "nextCall" };

/** Steps through the run whose result is shown. Its panel stands in the lesson's place. */
export function startStepping(editor) {
  const panel = document.querySelector("#stepper");
  const result = document.querySelector("#result");
  const part = (name) => panel.querySelector(`[data-${name}]`);
  const slider = panel.querySelector("input");
  const paneButton = document.querySelector("[data-show=lesson]");
  const paneName = paneButton.textContent;
  const shownUrl = () => result.querySelector(".result")?.dataset.url;
  let url = null;
  let turn = 0;
  let loading, run, view, at, chosen;

  function setOpen(isOpen) {
    panel.hidden = !isOpen;
    paneButton.textContent = isOpen ? "Steps" : paneName;
  }

  function setProgress(text, isError = false) {
    Object.assign(part("progress"), { textContent: text, hidden: !text, className: isError ? "notice error" : "muted" });
    for (const each of panel.querySelectorAll("[data-when-ready]")) each.hidden = Boolean(text);
    part("count").textContent = "";
    if (text) announce(text);
  }

  async function load(wanted) {
    [url, run] = [wanted, null];
    const mine = ++turn;
    setProgress("Running your program again, and recording each line…");
    try {
      const recorded = await recordingOf(wanted, () => mine === turn);
      if (mine !== turn) return;
      if (!recorded.stops.length) throw new Error(recorded.notes.join(" ").replaceAll("`", ""));
      [run, view] = [recorded, new MomentView(panel, recorded)];
      at = run.ending ? run.stops.length - 1 : 0;
      setProgress("");
      panel.querySelector(".moment").scrollTop = 0;
      slider.max = run.stops.length - 1;
      part("notes").replaceChildren(...run.notes.map((note) => element("p", { className: "notice" }, note)));
      panel.querySelector(".marks").replaceChildren(...modelCalls(run).map(markAt));
    } catch (error) {
      if (mine !== turn) return;
      url = null;
      setProgress(error.message, true);
    }
  }

  function markAt(stop) {
    const mark = element("span", {});
    mark.style.left = `${(100 * stop) / Math.max(run.stops.length - 1, 1)}%`;
    return mark;
  }

  /** `step` is one of the trace's, counted from 1. */
  async function open(step) {
    setOpen(true);
    showPane("lesson");
    panel.querySelector("h2").focus();
    if (url !== shownUrl()) loading = load(shownUrl());
    const mine = turn;
    await loading;
    if (!run || mine !== turn) return;
    const its = run.trace[step - 1];
    goTo(its?.is_in_original ? its.stop : at);
    if (panel.contains(document.activeElement)) slider.focus();
  }

  function close() {
    if (panel.contains(document.activeElement)) result.closest("[tabindex]").focus();
    [url, run, turn] = [null, null, turn + 1];
    setOpen(false);
    markPlace();
  }

  function leave() {
    close();
    showPane("result");
    result.querySelector("[data-step-through]")?.focus();
  }

  function goTo(stop, depth = -1) {
    [at, chosen] = [stop, run.stops[stop].stack.at(depth)];
    const words = view.draw(at, chosen);
    slider.value = at;
    part("count").textContent = `${at + 1} of ${run.stops.length}`;
    slider.ariaValueText = `${part("count").textContent}. ${words}`;
    for (const button of panel.querySelectorAll("[data-move]")) button.ariaDisabled = MOVES[button.dataset.move](run, at) === at;
    if (document.activeElement !== slider) announce(words);
    markPlace({ bringsIntoView: true });
    result.querySelector(".is-now > details > summary")?.scrollIntoView({ block: "nearest" });
  }

  function markPlace({ bringsIntoView = false } = {}) {
    const isStale = Boolean(run) && fromObject(run.program) !== editor.text;
    part("stale").hidden = !isStale;
    panel.classList.toggle("is-stale", isStale);
    const stop = run?.stops[at];
    const isMarked = stop && chosen && !isStale && stop.event !== "end";
    const [first, last] = isMarked && chosen !== innermost(stop) ? [chosen.line, chosen.line] : (stop?.span ?? []);
    editor.markCurrent(isMarked ? { file: chosen.file, first, last } : null, bringsIntoView);
    for (const [place, step] of result.querySelectorAll("#view-trace .step").entries()) {
      step.classList.toggle("is-now", Boolean(run?.trace[place]?.is_in_original) && run.trace[place].stop === at);
    }
  }

  slider.addEventListener("input", () => goTo(slider.valueAsNumber));
  panel.addEventListener("toggle", ({ target }) => view.remember(target), { capture: true });
  panel.addEventListener("click", ({ target }) => {
    const { move, depth, close } = target.closest("button")?.dataset ?? {};
    if (move) goTo(MOVES[move](run, at));
    if (close !== undefined) leave();
    if (depth === undefined) return;
    goTo(at, Number(depth));
    panel.querySelector(`[data-depth="${depth}"]`).focus();
  });
  panel.addEventListener("keydown", (event) => {
    if (event.key === "Escape") return leave();
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const move = key === "m" && event.shiftKey ? "lastCall" : KEYS[key];
    if (!run || !move || event.ctrlKey || event.metaKey || event.altKey) return;
    // A wide table scrolls by the arrows.
    const table = event.target.closest(".table, .differences");
    if (key.startsWith("Arrow") && table && table.scrollWidth > table.clientWidth) return;
    event.preventDefault();
    goTo(MOVES[move](run, at));
    if (!panel.contains(document.activeElement)) slider.focus();
  });
  editor.onChange(() => run && markPlace());

  result.addEventListener("htmx:load", ({ target }) => {
    if (target.matches(".result") && !panel.hidden && shownUrl() !== url) close();
    else if (run) markPlace();
  });
  document.addEventListener("click", async ({ target }) => {
    const button = target.closest("[data-step-through]");
    if (!button) return;
    // One in the history names its run, whose result is shown first.
    if (button.dataset.url) {
      button.closest("dialog").close();
      await htmx.ajax("GET", button.dataset.url, { target: result });
      if (shownUrl() !== button.dataset.url) return;
    }
    open(Number(button.dataset.stepThrough));
  });
}
