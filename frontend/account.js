/** Whom the page was made for, and what to say when that sign-in is over. */

import { canRemember, recall, remember } from "./storage.js";

const SIGNING_OUT = ["/accounts/logout/", "/admin/logout/", "/account/delete/"];
const NOT_KEPT = "This browser keeps no copy of what you typed, so leave this tab open.";
const notices = document.querySelector("#account");
const user = notices?.dataset.user;

/** On a visitor's page: the account that last used this browser, if it never signed out. */
export const expiredAccount = (user === "" && recall("account")) || "";

export const account = user || expiredAccount;

export const isLatestAccount = () => Boolean(user) && recall("account") === user;

/** So that what is typed in a tab that was left open has an owner. */
export function reloadWhenSomeoneSignsIn() {
  if (user) return;
  const reloadIfSo = () => (recall("account") ?? "") !== expiredAccount && location.reload();
  for (const name of ["storage", "pageshow"]) addEventListener(name, reloadIfSo);
}

/** "expired", "changed", or nothing if all is well. */
export function showSignIn(what) {
  for (const notice of notices.children) notice.hidden = notice.dataset.when !== what;
  if (!what || canRemember()) return;
  for (const claim of notices.querySelectorAll("[data-if-kept]")) claim.textContent = NOT_KEPT;
  notices.querySelector("a")?.setAttribute("target", "_blank");
}

export function watchAccount() {
  if (user) remember("account", user);
  if (expiredAccount) showSignIn("expired");
  document.addEventListener("submit", ({ target }) => {
    if (SIGNING_OUT.includes(target.getAttribute("action") ?? location.pathname)) remember("account", null);
  });
  document.addEventListener("click", ({ target }) => {
    if (!target.matches("[data-forget]")) return;
    remember("account", null);
    location.reload();
  });
}
