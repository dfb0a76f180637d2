/** The browser's copies of admin forms that are being written, under `edits:<account>:<address>:<id>`. */

import { account } from "../account.js";
import { cookie } from "../cookies.js";
import { recallAll, remember } from "../storage.js";

export const prefixFor = (address) => `edits:${account}:${address}:`;

/** The site names in a cookie the form that it has just saved. */
export function dropSavedEdits() {
  const sent = cookie("sent");
  for (const copy of sent ? recallAll("edits:") : []) {
    if (copy.sentAs === sent) remember(copy.key, null);
  }
}
