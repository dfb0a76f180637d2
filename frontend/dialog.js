import { listing, toJson } from "./files/packing.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Opens the dialog whenever htmx fills it. `kept` gives the history that only this browser has. */
export function startDialog(kept) {
  const dialog = document.querySelector("#dialog");
  dialog.addEventListener("htmx:afterSwap", () => {
    dialog.querySelector("[data-kept-here]")?.replaceWith(...kept().map(entryFor));
    for (const time of dialog.querySelectorAll("time")) time.textContent = WHEN.format(new Date(time.dateTime));
    if (!dialog.open) dialog.showModal();
    else if (!dialog.contains(document.activeElement)) dialog.querySelector("summary, button").focus();
  });
  dialog.addEventListener("htmx:confirm", (event) => {
    if (event.target.matches("details") && !(event.target.open && dialog.open)) event.preventDefault();
  });
}

function entryFor({ code, keptAt }) {
  const entry = document.querySelector("#kept-here").content.cloneNode(true);
  entry.querySelector("time").dateTime = new Date(keptAt ?? Date.now()).toISOString();
  entry.querySelector("pre").textContent = listing(code);
  entry.querySelector("button").dataset.restore = toJson(code);
  return entry;
}
