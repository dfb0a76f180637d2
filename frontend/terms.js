const GAP = 8;
const HOVER_MS = 250;

/** Shows a term's entry while the pointer is on either of them, or the term has the focus. */
export function startTerms() {
  let shown = null;
  let timer;

  function show(term) {
    clearTimeout(timer);
    shown?.entry.hidePopover();
    shown = term && { term, entry: document.getElementById(term.getAttribute("aria-describedby")) };
    shown?.entry.showPopover();
    place();
  }

  function place() {
    if (!shown) return;
    const [term, entry] = [shown.term.getBoundingClientRect(), shown.entry.getBoundingClientRect()];
    const pane = shown.term.closest(".reading").getBoundingClientRect();
    const fitsBelow = term.bottom + entry.height + GAP < innerHeight;
    shown.entry.style.visibility = term.bottom < pane.top || term.top > pane.bottom ? "hidden" : "";
    shown.entry.style.top = `${fitsBelow ? term.bottom + 2 : Math.max(GAP, term.top - entry.height - 2)}px`;
    shown.entry.style.left = `${Math.max(GAP, Math.min(term.left, innerWidth - entry.width - GAP))}px`;
  }

  document.addEventListener("pointerover", ({ target }) => {
    clearTimeout(timer);
    const term = target.closest(".term") ?? document.activeElement.closest(".term");
    if (!target.closest(".definition") && (shown || target.closest(".term"))) timer = setTimeout(show, HOVER_MS, term);
  });
  document.addEventListener("focusin", ({ target }) => show(target.closest(".term")));
  document.addEventListener("click", ({ target }) => target.closest(".definition") || show(target.closest(".term")));
  document.addEventListener("keydown", ({ key }) => key === "Escape" && show(null));
  document.addEventListener("scroll", place, { capture: true, passive: true });
}
