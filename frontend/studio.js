import { spellOutDates, suggestTimeZones } from "./studio/dates.js";
import { keepEdits } from "./studio/edits.js";
import { addProgram, startEditors } from "./studio/fields.js";

const form = document.querySelector("#content-main form");
const notice = document.querySelector("#kept-edits");

form.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) {
    // A mistake, or another right program, is most often the solution with a small change.
    const list = target.closest(".programs");
    addProgram(list, undefined, "arePrograms" in list.dataset ? form.elements.solution.value : "").querySelector("input").focus();
  } else if (target.matches("[data-remove]")) {
    target.closest(".program").remove();
  } else return;
  form.dispatchEvent(new Event("change"));
});

// After Back, a browser would put old text into fields whose editors show the new.
if (notice) form.autocomplete = "off";
startEditors(form);
if (form.elements.timezone) suggestTimeZones(form.elements.timezone);
// After Django's own scripts, which add rows to an inline.
django.jQuery(() => {
  if (notice) keepEdits(form, notice);
  spellOutDates(form);
});
