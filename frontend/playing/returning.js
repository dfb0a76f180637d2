import { showPane } from "../panes.js";

/** A play comes back to the workbench with `?run=`, which holds until another run takes its place. */
export function showRunReturnedWith() {
  if (!new URLSearchParams(location.search).has("run")) return;
  const result = document.querySelector("#result");
  showPane("result");
  result.closest("[tabindex]").focus();
  document.addEventListener("htmx:beforeSwap", ({ detail }) => {
    if (detail.target === result) history.replaceState(null, "", location.pathname);
  });
}
