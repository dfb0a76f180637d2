/** Whom the page was made for, and what to say when that sign-in is over. */

import { recall, remember } from "./storage.js";

const SIGNING_OUT = ["/accounts/logout/", "/admin/logout/", "/account/delete/"];
const notices = document.querySelector("#account");
const user = notices?.dataset.user;

/** On a visitor's page: the account that last used this browser, if it never signed out. */
export const expiredAccount = () => (user === "" && recall("account")) || "";

export const account = () => user || expiredAccount();

/** "expired", "changed", or nothing if all is well. */
export function showSignIn(what) {
  for (const notice of notices.children) notice.hidden = notice.dataset.when !== what;
}

export function watchAccount() {
  if (user) remember("account", user);
  if (expiredAccount()) showSignIn("expired");
  document.addEventListener("submit", ({ target }) => {
    if (SIGNING_OUT.includes(target.getAttribute("action") ?? location.pathname)) remember("account", null);
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-forget]")) return;
    remember("account", null);
    location.reload();
  });
}
