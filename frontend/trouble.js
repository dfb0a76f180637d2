import { showSignIn } from "./account.js";
import { showPane } from "./panes.js";
import { signInFault } from "./requests.js";
import { canRemember } from "./storage.js";

const RETRY_MS = 2000;
const OFFLINE = "The site cannot be reached. Try again when you are back online.";
const SIGNED_OUT = "That needs your sign-in, which has expired or changed.";
const OUTDATED = "This page is out of date. Reload it.";
const BROKEN = "The site could not do that just now. Try again in a moment.";
const aboutTheCode = () => (canRemember() ? "Your code is kept." : "This browser keeps no copy of your code.");

/** Says why a request failed, for as long as that is true. One that only reads is tried again. */
export function startTrouble() {
  const trouble = document.querySelector("#trouble");
  const clearIfOffline = () => (trouble.hidden ||= trouble.textContent.startsWith(OFFLINE));

  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    document.addEventListener(name, ({ target, detail: { xhr } }) => {
      const isWaiting = "waiting" in target.dataset;
      // To someone who is not signed in, a run does not exist.
      if (isWaiting && xhr.status === 404) showSignIn("expired");
      const message = isWaiting && xhr.status === 404 ? SIGNED_OUT : messageFor(xhr);
      const place = target.matches(".entry") ? target.querySelector("div") : trouble;
      Object.assign(place, { textContent: `${message} ${aboutTheCode()}`, hidden: false });
      if (place === trouble) {
        document.querySelector("#dialog").close();
        showPane("result");
      }
      if ([OFFLINE, BROKEN].includes(message)) setTimeout(() => htmx.trigger(target, "retry"), RETRY_MS);
    });
  }
  document.addEventListener("htmx:afterSwap", () => (trouble.hidden = true));
  document.addEventListener("reached", clearIfOffline);
  addEventListener("online", clearIfOffline);
}

function messageFor(xhr) {
  if (xhr.status === 0) return OFFLINE;
  if (signInFault(xhr.status, xhr.getResponseHeader("Sign-In"))) return SIGNED_OUT;
  return [403, 404].includes(xhr.status) ? OUTDATED : BROKEN;
}
