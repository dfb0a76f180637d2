export const cookie = (name) => document.cookie.match(`(?:^|; )${name}=([^;]*)`)?.[1] ?? "";

/** The cookie, because a page's own token goes stale when another tab signs in. */
export const csrfToken = () => cookie("csrftoken");
