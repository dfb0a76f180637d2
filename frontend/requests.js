/** The cookie, because the page's own token goes stale when another tab signs in. */
const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

export function post(url, fields, options = {}) {
  const body = new URLSearchParams({ ...fields, csrfmiddlewaretoken: csrfToken() });
  return fetch(url, { method: "POST", body, ...options });
}

export function signRequests() {
  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (detail.verb === "post") detail.parameters.csrfmiddlewaretoken = csrfToken();
  });
}
