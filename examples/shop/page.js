// This file has what the page's other scripts share: calls to the shop, the clock, and text.

// call returns the shop's reply. If it throws an error that has a refusal, nothing has changed. After any other error, that is not known.
export async function call(path, body) {
  const reply = await fetch(path, { method: body ? "POST" : "GET", body: JSON.stringify(body), signal: AbortSignal.timeout(10_000) });
  if (reply.ok) return reply.json();
  throw Object.assign(new Error(reply.statusText), { refusal: reply.status < 500 && (await reply.json()) });
}

let skew = 0; // pintuan's clock decides, not the buyer's
export const setClock = (now) => (skew = Date.parse(now) - Date.now());
export const until = (time) => Date.parse(time) - Date.now() - skew;
export const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));

export function countdown(time) {
  const seconds = Math.max(Math.ceil(until(time) / 1000), 0);
  return [seconds / 3600, (seconds / 60) % 60, seconds % 60].map((n) => String(Math.floor(n)).padStart(2, "0")).join(":");
}

export const yuan = (minor) => `¥${(minor / 100).toFixed(2)}`;

// write leaves a node alone if it has the text already, so that a buyer can select the text.
export const write = (node, text) => node.textContent === text || (node.textContent = text);
