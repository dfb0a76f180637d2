/**
 * Plays seeded random sequences against the real draft machine, copies and stores. The network and
 * the site's two rules are simulated, so that thousands take seconds: `node sequences.mjs FIRST LAST`.
 *
 * Each keystroke appends a word that is never typed again, so a word that is nowhere has been lost.
 */

import assert from "node:assert/strict";

import { Copies } from "../../frontend/drafts/copies.js";
import { Draft } from "../../frontend/drafts/machine.js";
import { browserStore, siteStore } from "../../frontend/drafts/stores.js";

const STARTER = "starter";
const STEPS = 120;
const settle = () => new Promise(setImmediate);
const pick = (items) => items[Math.floor(Math.random() * items.length)];
const seen = {};

class Site {
  drafts = {};
  history = { A: [], B: [] };

  draftOf(user) {
    return this.drafts[user] ?? { code: STARTER, version: 0 };
  }

  answer({ signedIn, user, url, fields }) {
    const held = this.draftOf(user);
    if (signedIn !== user) return [401, {}];
    if (!fields) return [200, held];
    if (url === "history") return this.history[user].push(fields.code), [200, {}];
    if (held.version && held.code === fields.code) return [200, { version: held.version }];
    if (held.version && held.version !== fields.version) return [409, held];
    this.drafts[user] = { code: fields.code, version: held.version + 1 };
    return [200, { version: held.version + 1 }];
  }

  textOf(user) {
    return [this.draftOf(user).code, ...this.history[user]].join(" ");
  }
}

class Device {
  signedIn = "";
  items = new Map();
  recall = (key) => structuredClone(this.items.get(key)) ?? null;
  recallAll = (prefix) => [...this.items].filter(([key]) => key.startsWith(prefix)).map(([key, item]) => ({ ...item, key }));
  remember = (key, item) => (item === null ? this.items.delete(key) : this.items.set(key, structuredClone(item)), true);

  get text() {
    return [...this.items.values()].map((item) => item.code).join(" ");
  }
}

async function play(seed) {
  let state = ((seed * 2654435761) % 2147483646) + 1;
  let time = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
  Date.now = () => (time += pick([0, 1]));
  const site = new Site();
  const devices = [new Device(), new Device()];
  const words = [];
  let [tabs, inFlight, ids] = [[], [], 0];

  function open(device, previous) {
    const tab = { device, user: device.signedIn };
    const request = (url, fields) =>
      new Promise((resolve, reject) => inFlight.push({ tab, user: tab.user, signedIn: device.signedIn, url, fields, resolve, reject }));
    tab.copies = new Copies({ storage: device, user: tab.user, lesson: 1, id: `tab${ids++}`, previous });
    tab.store = tab.user
      ? siteStore({ draftUrl: "draft", snapshotsUrl: "history" }, { get: request, post: request })
      : browserStore(device, tab.copies, STARTER);
    const served = tab.user ? site.draftOf(tab.user) : tab.store.read();
    tab.draft = new Draft({ served, store: tab.store, copies: tab.copies, onChange() {} });
    tab.draft.open(STARTER);
    tab.shown = tab.draft.text;
    tab.draft.sync();
    tabs.push(tab);
    return tab;
  }

  function close(tab) {
    tabs = tabs.filter((each) => each !== tab);
    tab.copies.write = tab.copies.keep = tab.copies.remove = () => ({});
    tab.store.save = tab.store.keep = tab.store.read = () => new Promise(() => {});
  }

  function deliver(request, fate) {
    if (fate !== "arrives late") inFlight = inFlight.filter((each) => each !== request);
    const [status, body] = ["answered", "answer lost"].includes(fate) ? site.answer(request) : [];
    if (fate !== "answered") return request.reject(new TypeError());
    request.resolve({ status, ok: status === 200, headers: new Headers(), json: async () => structuredClone(body) });
  }

  async function deliverAll() {
    for (await settle(); inFlight.length; await settle()) deliver(inFlight[0], "answered");
  }

  function act(tab, change) {
    change(tab.draft);
    tab.shown = tab.draft.text;
  }

  const type = (tab) => act(tab, (draft) => {
    words.push(`<${tab.user || "visitor"}:${words.length}>`);
    draft.type(`${draft.text} ${words.at(-1)}`);
  });
  const network = () => inFlight.length && deliver(pick(inFlight), pick(["answered", "answered", "answered", "lost", "answer lost", "arrives late"]));
  const actions = [
    type, type, type, network, network, network, network,
    (tab) => tab.draft.sync(),
    (tab) => tab.draft.sync(),
    (tab) => tab.draft.sync({ look: true }),
    (tab) => tab.draft.rival && act(tab, (draft) => draft.choose(pick(["mine", "theirs"]))),
    (tab) => pick([0, 0, 1]) && act(tab, (draft) => draft.replace(STARTER)),
    (tab) => pick([0, 1]) && (close(tab), open(tab.device, tab.copies.key)),
    (tab) => (tabs.length > 3 ? close(tab) : open(pick(devices))),
    (tab) => pick([0, 1]) && (tab.device.signedIn = pick(["", "A", "A", "B"])),
  ];

  function check() {
    const stored = [site.textOf("A"), site.textOf("B"), ...devices.map((device) => device.text)].join(" ");
    assert.deepEqual(words.filter((word) => !stored.includes(word)), [], "typed text is stored nowhere");
    assert.doesNotMatch(site.textOf("A"), /<B:/, "B's code is in A's account");
    assert.doesNotMatch(site.textOf("B"), /<A:/, "A's code is in B's account");
    for (const { draft, shown, user } of tabs) {
      assert.equal(draft.text, shown, "a tab's text changed by itself");
      assert.doesNotMatch(shown, new RegExp(`<(?!${user}:|visitor:)`), "a tab shows another account's code");
      seen[draft.state] = (seen[draft.state] ?? 0) + 1;
    }
  }

  devices.forEach((device) => (device.signedIn = pick(["", "A", "A"])));
  open(devices[0]);
  for (let step = 0; step < STEPS; step++) {
    pick(actions)(pick(tabs));
    await settle();
    check();
  }

  // With the network back, a tab that says "Saved" is right.
  await deliverAll();
  for (const tab of tabs.filter(({ user }) => user)) {
    tab.device.signedIn = tab.user;
    tab.draft.sync({ look: true });
    await deliverAll();
    const held = site.draftOf(tab.user);
    assert.equal(tab.draft.state, held.code === tab.draft.text ? "saved" : "choosing");
  }
  // And once everyone has signed in again on every device, their accounts have it all.
  tabs.forEach(close);
  for (const [device, user] of devices.flatMap((device) => [[device, "A"], [device, "B"]])) {
    device.signedIn = user;
    const tab = open(device);
    await deliverAll();
    if (tab.draft.rival) act(tab, (draft) => draft.choose(pick(["mine", "theirs"])));
    tab.draft.sync();
    await deliverAll();
    close(tab);
  }
  check();
  assert.deepEqual(devices.map((device) => device.text), ["", ""], "the browser still holds code");
}

const [first, last] = process.argv.slice(2).map(Number);
for (let seed = first; seed <= last; seed++) {
  await play(seed).catch((error) => {
    console.error(`Seed ${seed}`);
    throw error;
  });
}
console.log(JSON.stringify(seen));
