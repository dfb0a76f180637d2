import { isLatestAccount } from "./account.js";
import { csrfToken } from "./cookies.js";

// After this a form can be sent again, in case its sending was stopped.
const PATIENCE_MS = 10_000;

const buttonAt = (target) => (target.closest(".cm-editor") ? null : target.closest("button, input[type=submit], [data-download]"));

/**
 * A double click, or a second Enter, acts once: even on the page that the first has led to.
 * Buttons within `data-repeats` are meant to be clicked fast, and act each time.
 */
export function actOnce() {
  const sentAt = new Map();
  let firstPressed = null;

  // The second press would also take the focus from where the first click put it, and
  // lands on whatever has taken the button's place.
  for (const name of ["mousedown", "click"]) {
    document.addEventListener(name, (event) => {
      const button = buttonAt(event.target);
      if (name === "mousedown" && event.detail < 2) firstPressed = button;
      if (event.detail < 2 || !(button || firstPressed)) return;
      if (button === firstPressed && button.closest("[data-repeats]")) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { capture: true });
  }

  addEventListener("submit", (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    if (Date.now() - (sentAt.get(form) ?? 0) < PATIENCE_MS) return event.preventDefault();
    sentAt.set(form, Date.now());
    const token = form.elements.csrfmiddlewaretoken;
    // The old token is what keeps this form from acting for another account that has signed in since.
    if (token && isLatestAccount()) token.value = csrfToken() || token.value;
  });
  addEventListener("input", ({ target }) => sentAt.delete(target.form));
  addEventListener("pageshow", () => sentAt.clear());
}
