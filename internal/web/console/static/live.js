// Keeps a page current: countdowns run, and a page marked live fetches itself
// again and applies the differences.

import { labelCells } from "./forms.js";
import { arrivedAt, leave } from "./typed.js";

const pause = 3000;
const staleAfter = 15000;
let skew = Number(document.body.dataset.now) - Date.now(); // Countdowns follow the server's clock.
let due = Date.now() + pause;
let fetching = false;

function tick() {
  // Live figures warn by their age too, since a request that hangs takes long to fail.
  const asOf = document.querySelector("[data-as-of]")?.dataset.asOf;
  if (Date.now() + skew - asOf > staleAfter) document.getElementById("stale").hidden = false;

  for (const countdown of document.querySelectorAll("[data-until]")) {
    const left = Number(countdown.dataset.until) - Date.now() - skew;
    const seconds = Math.max(Math.ceil(left / 1000), 0);
    const days = Math.floor(seconds / 86400);
    const text = (days ? `${days} ${document.body.dataset.days} ` : "") + new Date((seconds % 86400) * 1000).toISOString().slice(11, 19);
    if (countdown.textContent === text) continue;
    countdown.textContent = text;
    if (seconds === 0) due = Math.min(due, Date.now() + 200); // A deadline has come, so refresh soon.
  }
}

// Patching in place keeps the focus, the scroll, the ticks and what is being typed.
// Nodes with an id are matched by it, so a tick stays with its row when rows move.
function patch(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== next.nodeValue) old.nodeValue = next.nodeValue;
    return;
  }
  if (old.hasAttribute("data-keep") || old.isEqualNode(next)) return;
  if (old.matches("input, select, textarea")) return; // Inputs keep what the user has typed.
  for (const { name } of [...old.attributes]) if (!next.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of next.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);

  const id = (node) => node.getAttribute?.("id") ?? node.getAttribute?.("name"); // form.id would return the form's input named "id".
  const spare = Map.groupBy([...old.childNodes], (node) => id(node) ?? node.nodeName);
  const children = [...next.childNodes].map((node) => {
    const match = spare.get(id(node) ?? node.nodeName)?.shift();
    if (match?.nodeName !== node.nodeName) return match?.remove(), node;
    return patch(match, node), match;
  });
  for (const gone of [...spare.values()].flat()) gone.remove();
  children.forEach((child, i) => old.childNodes[i] === child || old.insertBefore(child, old.childNodes[i] ?? null));
}

async function refresh() {
  const began = Date.now();
  let fresh = false;
  fetching = true;
  try {
    const reply = await fetch(arrivedAt, { signal: AbortSignal.timeout(15000) });
    if (reply.redirected) return leave("/sign-in");
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if ((fresh = page.getElementById("live") !== null || reply.status === 404)) {
      skew = Number(page.body.dataset.now) - began;
      labelCells(page);
      for (const part of document.querySelectorAll("main, #menu")) patch(part, page.getElementById(part.id));
      tick();
    }
  } catch {
    // The "stale" notice tells the user, and the next try may work.
  }
  document.getElementById("stale").hidden = fresh;
  // A page that is costly to make is asked for less often. Live figures are shared among
  // their watchers, so a slow reply there means trouble, and they should be back soon after it.
  const longest = document.querySelector("[data-as-of]") ? 2 * pause : 30000;
  due = Date.now() + Math.min(Math.max(pause, 10 * (Date.now() - began)), longest);
  fetching = false;
}

document.addEventListener("click", ({ target }) => {
  if (target.id === "full-screen") document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen?.();
});

setInterval(() => {
  tick();
  if (document.getElementById("live") && !document.hidden && !fetching && Date.now() >= due) refresh();
}, 200);
