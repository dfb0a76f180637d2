/** What was typed at each turn, for as long as the tab lives. The page works without it. */

const PREFIX = "reply:";

export function recallTyped() {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + location.pathname));
  } catch {
    return null;
  }
}

export function keepTyped(typed) {
  try {
    sessionStorage.setItem(PREFIX + location.pathname, JSON.stringify(typed));
  } catch {
    // Storage is refused, or full.
  }
}

/** A new play begins afresh, but for what was typed and never sent. */
export function forgetSent() {
  try {
    const keys = Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
    for (const key of keys) if (JSON.parse(sessionStorage.getItem(key)).isSent) sessionStorage.removeItem(key);
  } catch {
    // Storage is refused.
  }
}
