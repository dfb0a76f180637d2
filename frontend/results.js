import { announce } from "./announce.js";
import { showPane } from "./panes.js";

const RETRY_MS = 2000;
const OFFLINE = "The site cannot be reached. Your code is kept in this browser: try again when you are back online.";
const EXPIRED = "Your sign-in has changed or expired. Reload the page: your code is kept.";
const BROKEN = "The site could not do that just now. Your code is kept: try again in a moment.";

export function startResults(form, editor) {
  const pane = document.querySelector(".results");
  const trouble = document.querySelector("#trouble");
  const shown = () => pane.querySelector(".result");
  const isStale = () => ![undefined, editor.code].includes(shown()?.dataset.code);
  const markStale = () => pane.classList.toggle("is-stale", isStale());
  const markLine = () => editor.markLine(isStale() ? 0 : Number(shown()?.dataset.line));
  let isLiveUnderWay = false;

  form.elements.timezone.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (/Mac|iP/.test(navigator.platform)) form.querySelector("kbd").textContent = "⌘ Enter";
  markStale();
  markLine();

  form.elements.code.addEventListener("input", markStale);
  form.addEventListener("submit", () => showPane("result"));
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
    event.preventDefault();
    form.requestSubmit();
  });
  document.addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='#line-']");
    if (!link) return;
    event.preventDefault();
    showPane("code");
    editor.goToLine(parseInt(link.hash.replace("#line-", "")) || 1);
  });
  pane.querySelector(".talking")?.addEventListener("click", ({ target, currentTarget: talking }) => {
    if (!("suggestion" in target.dataset)) return;
    talking.elements.message.value = target.textContent;
    talking.requestSubmit();
  });

  pane.querySelector(".talking")?.addEventListener("submit", (event) => {
    // A live run costs one of the plan's, so another waits until this one has its result.
    if (event.submitter?.name !== "live") return;
    if (isLiveUnderWay) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
    isLiveUnderWay = true;
  }, { capture: true });

  pane.addEventListener("htmx:load", ({ target }) => {
    if (!target.matches(".result")) return;
    trouble.hidden = true;
    markStale();
    markLine();
    if ("waiting" in target.dataset) return;
    isLiveUnderWay = false;
    pane.querySelector(".results-scroll").scrollTop = 0;
    const revision = target.dataset.revision ?? form.dataset.revision;
    document.querySelector("#lesson-changed").hidden = Number(revision) <= Number(form.dataset.revision);
    announce([...target.querySelectorAll(".verdict > :not(.actions)")].map((part) => part.textContent).join(". "));
  });

  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.xhr.status === 503 && !detail.xhr.response) Object.assign(detail, { shouldSwap: false, isError: true });
  });
  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(name, ({ target, detail: { xhr } }) => {
      const isLost = [403, 404].includes(xhr.status);
      trouble.textContent = xhr.status === 0 ? OFFLINE : isLost ? EXPIRED : BROKEN;
      trouble.hidden = isLiveUnderWay = false;
      showPane("result");
      if ("waiting" in target.dataset && !isLost) setTimeout(() => htmx.trigger(target, "retry"), RETRY_MS);
    });
  }
}
