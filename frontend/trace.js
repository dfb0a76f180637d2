import { showPane } from "./panes.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/** The tabs of a result, which stay chosen from run to run, and links to a step. */
export function startTrace() {
  const result = document.querySelector("#result");
  const tabs = () => [...result.querySelectorAll("[role=tab]")];
  let chosen = "tab-output";

  function show(id = chosen) {
    chosen = id;
    const shown = tabs().find((tab) => tab.id === id) ?? tabs()[0];
    for (const tab of tabs()) {
      tab.setAttribute("aria-selected", tab === shown);
      tab.tabIndex = tab === shown ? 0 : -1;
      document.getElementById(tab.getAttribute("aria-controls")).hidden = tab !== shown;
    }
    return shown;
  }

  show();
  result.addEventListener("htmx:load", () => show());
  result.addEventListener("keydown", ({ target, key }) => {
    if (!ARROWS[key] || target.role !== "tab") return;
    show(tabs().at((tabs().indexOf(target) + ARROWS[key]) % tabs().length).id).focus();
  });
  document.addEventListener("click", (event) => {
    const tab = event.target.closest("#result [role=tab]");
    if (tab) show(tab.id);
    const link = event.target.closest("a[href^='#step-']");
    if (!link) return;
    event.preventDefault();
    const step = document.getElementById(link.hash.slice(1));
    if (!step) return;
    showPane("result");
    show("tab-trace");
    step.querySelector("details").open = true;
    step.querySelector("summary").focus();
    step.scrollIntoView({ block: "start" });
  });
}
