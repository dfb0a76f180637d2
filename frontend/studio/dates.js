const IN_WORDS = new Intl.DateTimeFormat("en-GB", { dateStyle: "full", timeZone: "UTC" });

/** A date picker shows numbers, in an order that depends on the browser. This says which day it is. */
export function spellOutDates(form) {
  function spell() {
    for (const input of form.querySelectorAll("input[type=date]")) {
      input.ariaLabel ??= input.labels.length ? null : "Due"; // Django labels an inline's column only.
      if (!input.nextElementSibling?.matches("output")) input.after(document.createElement("output"));
      input.nextElementSibling.textContent = input.valueAsDate ? IN_WORDS.format(input.valueAsDate) : "";
    }
  }
  for (const name of ["input", "click"]) form.addEventListener(name, spell);
  spell();
}

/** A new class begins in its maker's time zone, and the others are suggested. */
export function suggestTimeZones(input) {
  const list = Object.assign(document.createElement("datalist"), { id: "time-zones" });
  list.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));
  input.after(list);
  input.setAttribute("list", list.id);
  const isNew = location.pathname.endsWith("/add/") && !document.querySelector(".errornote");
  if (isNew) input.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
