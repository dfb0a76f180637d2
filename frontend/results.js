import { announce } from "./announce.js";
import { showPane } from "./panes.js";

/** Ties the result to the editor: the line at fault, and whether the code has changed since. */
export function startResults(form, editor) {
  const pane = document.querySelector(".results");
  const shown = () => pane.querySelector(".result");
  const isStale = () => ![undefined, editor.code].includes(shown()?.dataset.code);
  const markStale = () => pane.classList.toggle("is-stale", isStale());
  const markLine = () => editor.markLine(isStale() ? 0 : Number(shown()?.dataset.line));

  markStale();
  markLine();

  form.elements.code.addEventListener("input", markStale);
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#line-'], a[href='#program']");
    if (!link) return;
    event.preventDefault();
    showPane("code");
    if (link.hash === "#program") editor.focus();
    else editor.goToLine(parseInt(link.hash.replace("#line-", "")) || 1);
  });

  pane.addEventListener("htmx:load", ({ target }) => {
    if (!target.matches(".result")) return;
    markStale();
    markLine();
    if ("waiting" in target.dataset) return;
    pane.querySelector(".results-scroll").scrollTop = 0;
    announce([...target.querySelectorAll(".verdict > :not(.actions)")].map((part) => part.textContent).join(". "));
  });
}
