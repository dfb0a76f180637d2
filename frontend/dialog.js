const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

/** Opens the dialog whenever htmx fills it. */
export function startDialog() {
  const dialog = document.querySelector("#dialog");
  dialog.addEventListener("htmx:afterSwap", () => {
    for (const time of dialog.querySelectorAll("time")) time.textContent = WHEN.format(new Date(time.dateTime));
    if (!dialog.open) dialog.showModal();
    else if (!dialog.contains(document.activeElement)) dialog.querySelector("summary, button").focus();
  });
}
