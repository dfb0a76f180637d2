/** Shows a call's parameters above it, from a typed bracket or comma until the cursor leaves the call. */

import { StateEffect, StateField } from "@codemirror/state";
import { ViewPlugin, showTooltip } from "@codemirror/view";

import { pinned } from "./explaining.js";
import { element, prose } from "./notes.js";

const PAUSE_MS = 150;

const show = StateEffect.define();

const shown = StateField.define({
  create: () => null,
  update(tooltip, transaction) {
    const asked = transaction.effects.find((effect) => effect.is(show));
    if (asked) return asked.value && { pos: asked.value.from, above: true, strictSide: true, create: () => ({ dom: draw(asked.value) }) };
    if (transaction.isUserEvent("select.pointer")) return null;
    return tooltip && transaction.docChanged ? { ...tooltip, pos: transaction.changes.mapPos(tooltip.pos) } : tooltip;
  },
  provide: (field) => showTooltip.compute([field, pinned], (state) => (state.field(pinned) ? null : state.field(field))),
});

function draw({ name, parameters, active, parameter }) {
  const names = parameters.flatMap((text, index) => [index ? ", " : "", index === active ? element("strong", "", text) : text]);
  const heading = element("p", "heading", `${name}(`, ...names, ")");
  // Its first sentence is enough to type by. The rest is a key away.
  const about = parameter?.doc ? [prose(parameter.doc.split(/(?<=\.) (?=[A-Z])/)[0])] : [];
  return element("div", "editor-note signature", heading, ...about);
}

function opensArgument(transaction) {
  const { head } = transaction.newSelection.main;
  return transaction.isUserEvent("input.type") && /[(,]/.test(transaction.newDoc.sliceString(head - 1, head));
}

export function signatures(ask) {
  const watcher = ViewPlugin.define((view) => {
    let timer;
    let turn = 0;
    let isWanted = false;
    async function refresh(mine) {
      const found = await ask(view.state, { kind: "signature", position: view.state.selection.main.head });
      if (mine !== turn) return;
      isWanted = Boolean(found?.parameters.length);
      view.dispatch({ effects: show.of(isWanted ? found : null) });
    }
    function stop() {
      clearTimeout(timer);
      [turn, isWanted] = [turn + 1, false];
    }
    return {
      update({ transactions, docChanged, selectionSet }) {
        if (transactions.some((transaction) => transaction.isUserEvent("select.pointer"))) return stop();
        isWanted ||= transactions.some(opensArgument);
        if (!isWanted || !(docChanged || selectionSet)) return;
        clearTimeout(timer);
        timer = setTimeout(refresh, PAUSE_MS, ++turn);
      },
      close() {
        stop();
        if (view.state.field(shown)) view.dispatch({ effects: show.of(null) });
      },
      destroy: stop,
    };
  }, {
    eventObservers: {
      keydown(event) {
        if (event.key === "Escape") this.close();
      },
      blur() {
        // The editor may be in the middle of an update.
        queueMicrotask(() => this.close());
      },
    },
  });
  return [shown, watcher];
}
