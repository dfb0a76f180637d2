import { recall, remember } from "./storage.js";

const SMALLEST = 20;
const LARGEST = 80;
const KEY_STEPS = { ArrowLeft: -3, ArrowUp: -3, ArrowRight: 3, ArrowDown: 3 };

/** On a narrow screen, brings one pane to the front. A wide one shows them all. */
export function showPane(name) {
  document.querySelector("main").dataset.pane = name;
  for (const button of document.querySelectorAll("[data-show]")) {
    button.setAttribute("aria-pressed", button.dataset.show === name);
  }
}

export function startPanes() {
  for (const button of document.querySelectorAll("[data-show]")) {
    button.addEventListener("click", () => showPane(button.dataset.show));
  }
  document.querySelectorAll(".splitter").forEach(makeDraggable);
}

function makeDraggable(splitter) {
  const name = splitter.dataset.size;
  const resize = (percent) => {
    const size = Math.round(Math.min(LARGEST, Math.max(SMALLEST, percent)) * 10) / 10;
    splitter.parentElement.style.setProperty(`--${name}`, `${size}%`);
    splitter.setAttribute("aria-valuenow", size);
    remember(`size:${name}`, size);
  };
  const kept = recall(`size:${name}`);
  if (kept) resize(kept);

  splitter.addEventListener("pointerdown", (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  splitter.addEventListener("pointermove", (event) => {
    if (!splitter.hasPointerCapture(event.pointerId)) return;
    const box = splitter.parentElement.getBoundingClientRect();
    const upright = splitter.getAttribute("aria-orientation") === "vertical";
    resize(100 * (upright ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height));
  });
  splitter.addEventListener("keydown", (event) => {
    if (!KEY_STEPS[event.key]) return;
    event.preventDefault();
    resize(Number(splitter.getAttribute("aria-valuenow")) + KEY_STEPS[event.key]);
  });
}
