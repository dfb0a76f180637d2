import { get, post } from "../requests.js";

const OFFLINE = "The site cannot be reached. Try again when you are back online.";
const REFUSED = {
  403: "Your sign-in has expired. Sign in again: your code is kept.",
  404: "This run is no longer kept. Run your program again.",
};

/** Has the site repeat a run, and gives what it recorded. Its errors are for the learner to read. */
export async function recordingOf(runUrl, isStillWanted) {
  const asked = await answerTo(post(`${runUrl}steps/`, {}));
  const timeline = `${asked.headers.get("Location")}timeline/`;
  while (isStillWanted()) {
    const run = await (await answerTo(get(timeline))).json();
    if (run.state === "done") return run;
  }
  return null;
}

async function answerTo(request) {
  const response = await request.catch(() => Promise.reject(new Error(OFFLINE)));
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? REFUSED[response.status] ?? "The site could not do that just now. Try again in a moment.");
}
