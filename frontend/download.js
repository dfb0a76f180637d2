import { toFields } from "./files/packing.js";
import { post } from "./requests.js";

const FAILED = "The download failed. Check your connection and your sign-in, and try again.";

/** Sends the code that the editor shows, whatever has been saved. */
export function startDownload(form, editor) {
  const link = form.querySelector("[data-download]");
  const notice = document.querySelector("#no-download");

  async function download() {
    const response = await post(link.href, toFields(editor.text));
    if (!response.ok) return (await response.json()).error;
    const href = URL.createObjectURL(await response.blob());
    const name = response.headers.get("Content-Disposition").split('"')[1];
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(URL.revokeObjectURL, 60_000, href);
    return "";
  }

  link?.addEventListener("click", async (event) => {
    event.preventDefault();
    notice.textContent = await download().catch(() => FAILED);
    notice.hidden = !notice.textContent;
  });
  // Where a link to the download leads, once its visitor has signed in.
  if (location.hash === "#download" && form.dataset.user) {
    history.replaceState(history.state, "", location.pathname);
    link?.click();
  }
}
