/** Has a screen reader say the text, even when it is the same as last time. */
export function announce(text) {
  const line = document.createElement("span");
  line.textContent = text.replace(/\s+/g, " ").trim();
  document.querySelector("#announcer").replaceChildren(line);
}
