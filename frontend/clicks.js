/** A double click on a button that sends something acts once. Its second click is dropped. */
export function dropSecondClicks() {
  const drop = (event) => {
    if (event.detail < 2 || !event.target.closest("form button, [data-retry], [data-ask]")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  document.addEventListener("click", drop, { capture: true });
}
