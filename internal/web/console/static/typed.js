// Brings back what has been typed and ticked: after Back, a change of language or a sign-in.
// The server fills the page in, since it may need more lines, and holds the version that was edited.

// Word of what was done belongs to this visit, not to the address.
export const arrivedAt = location.href;
const address = new URL(location);
const done = address.searchParams.get("done") ?? "";
address.searchParams.delete("done");
// Back shows the stored copy of a reply to a form, with the same mark, unless its history is touched.
const visit = history.state?.visit ?? `typed ${document.querySelector("[name=once]")?.value}`;
if ("fresh" in document.body.dataset) history.replaceState({ visit }, "", address);

const next = document.body.dataset.page;

function typed() {
  const all = new URLSearchParams();
  for (const form of document.querySelectorAll("main form[method=post]")) {
    for (const [name, value] of new FormData(form)) if (typeof value === "string" && !/^(once|page)$|password/.test(name)) all.append(name, value);
  }
  return all.toString();
}

// Leaves the page by way of an address that leads back to it.
export function leave(action) {
  if (!typed() && !done) return location.assign(`${action}?${new URLSearchParams({ next })}`);
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  for (const [name, value] of Object.entries({ typed: typed(), next, page: next, done })) form.append(Object.assign(document.createElement("input"), { name, value }));
  document.body.appendChild(form).submit();
}

document.addEventListener("click", (event) => {
  if (!event.target.matches("nav [data-language]")) return;
  event.preventDefault();
  leave(event.target.pathname);
});

// A visit's work is kept until one of its forms has done something.
const keep = () => sessionStorage.setItem(visit, typed());
const wasTyped = "typed" in document.body.dataset;
if (done && !wasTyped) sessionStorage.removeItem(sessionStorage.sent);
document.addEventListener("submit", () => (sessionStorage.sent = visit));
for (const type of ["input", "change"]) document.addEventListener(type, ({ target }) => target.closest("main form[method=post]") && keep());

const kept = sessionStorage.getItem(visit);
if (wasTyped) keep();
else if (kept && kept !== typed() && document.getElementById("menu") && performance.getEntriesByType("navigation")[0].type === "back_forward") {
  fetch("/back", { method: "POST", body: new URLSearchParams({ typed: kept, next }) }).then((reply) => reply.redirected && location.replace(reply.url));
}
