// Brings a form back as it was left, after Back, a reload, a change of language or a sign-in. The form keeps its mark, which tells
// the server whether it has acted. The server fills in the page, since the form may need more lines, and must keep the version that was edited.

// "done" finds the message about the last form. It is removed from the address, so that a reload does not show the message again.
export const arrivedAt = location.href;
const address = new URL(location);
const done = address.searchParams.get("done") ?? "";
address.searchParams.delete("done");

const page = document.body.dataset;
const [next, fresh, resumed] = [page.page, "fresh" in page, "resumed" in page];
const arrival = performance.getEntriesByType("navigation")[0].type;
const signedIn = document.getElementById("menu") !== null;
const ownForms = "main form[method=post]:not(#sent *)";
const forms = () => [...document.querySelectorAll(ownForms)];

// If a form that is sent to the page's own address fails, the browser's error page takes the page's place in the history, and Back skips it.
// An empty fragment makes the two addresses differ.
if (forms().some((form) => new URL(form.getAttribute("action"), address).href === address.href)) address.hash = "#";

// The last form that was sent from this tab, until the person has been told what came of it.
const unanswered = JSON.parse(sessionStorage.unanswered ?? "{}");
const [acted, told] = [done && !resumed, document.getElementById("sent") !== null];
if (acted) sessionStorage.removeItem(unanswered.visit);
if (acted || told || (!fresh && arrival === "navigate" && signedIn && forms().length)) sessionStorage.removeItem("unanswered");

// A page that the server has drawn anew takes back its earlier mark. That is in this tab's history, or in "unanswered" if a reply was lost.
// After a lost reply the user may come by a link, and not by Back.
const before = fresh && arrival !== "navigate" ? history.state : null;
const awaited = sessionStorage.unanswered && forms().some((form) => form.getAttribute("action") === unanswered.action);
const lost = fresh && !resumed && awaited;
const visit = before?.visit ?? `typed ${page.visit}`;
let mark;
function useMark(given) {
  mark = given;
  // The history of a reply to a form is left alone, so that Back shows its stored copy, with the same mark.
  if (fresh) history.replaceState({ visit, mark }, "", address);
}
useMark(before?.mark ?? (lost ? unanswered.mark : page.mark));
// This is set if the page has the very form that got no answer. It may have been sent from a later page, such as a refusal or a preview.
const sentFrom = awaited && unanswered.mark === mark && unanswered.next === next ? unanswered.visit : null;
const wasSent = () => sessionStorage.getItem(`sent ${mark}`) !== null;

// Gives the page's forms a new mark, once a script has shown what they did under the old one.
export function renew(given) {
  sessionStorage.removeItem("unanswered");
  useMark(given);
}

document.addEventListener("formdata", ({ formData }) => formData.has("once") && formData.set("once", mark));
document.addEventListener("submit", ({ target: form }) => {
  if (!signedIn || !form.matches(ownForms)) return;
  keep();
  sessionStorage.setItem(`sent ${mark}`, "");
  sessionStorage.unanswered = JSON.stringify({ visit, mark, next, action: form.getAttribute("action") });
});

function typed() {
  const all = new URLSearchParams();
  for (const form of forms()) {
    for (const [name, value] of new FormData(form)) if (typeof value === "string" && !/^(once|page)$|password/.test(name)) all.append(name, value);
  }
  return all.toString();
}

// Leaves the page by way of an address that leads back to it.
export function leave(action) {
  if (!typed() && !done && !wasSent()) return location.assign(`${action}?${new URLSearchParams({ next })}`);
  const form = Object.assign(document.createElement("form"), { method: "post", action, hidden: true });
  for (const [name, value] of Object.entries({ typed: typed(), once: mark, next, page: next, done })) form.append(Object.assign(document.createElement("input"), { name, value }));
  document.body.appendChild(form).submit();
}

document.addEventListener("click", (event) => {
  if (!event.target.matches("nav [data-language]")) return;
  event.preventDefault();
  leave(event.target.pathname);
});

// What is typed during a visit is kept until one of the page's forms has acted.
function keep() {
  for (const key of [visit, sentFrom ?? visit]) sessionStorage.setItem(key, typed());
}
// The window hears an event last, so this also keeps what other scripts have filled in, as "Select all" does.
for (const type of ["input", "change"]) addEventListener(type, ({ target }) => target.closest(ownForms) && keep());
if (resumed) keep();

// Asks the server to draw the page again, if the page has lost what was typed or one of its forms has acted.
async function resume(kept) {
  const emptied = kept !== typed();
  if (!signedIn || !(emptied || (wasSent() && !told))) return;
  let replaced = false;
  document.body.ariaBusy = "true"; // The page may yet make way for another.
  try {
    const reply = await fetch("/back", { method: "POST", body: new URLSearchParams({ typed: kept, once: mark, next }) });
    const drawn = new DOMParser().parseFromString(await reply.text(), "text/html");
    if ((replaced = reply.redirected && (emptied || drawn.getElementById("sent")))) location.replace(reply.url);
  } finally {
    if (!replaced) document.body.ariaBusy = null;
  }
}
if (arrival === "back_forward" || (lost && sentFrom)) resume(sessionStorage.getItem(sentFrom ?? visit) ?? typed());
else if (mark !== page.mark) resume(typed());
// A page from the back/forward cache runs no script again.
addEventListener("pageshow", ({ persisted }) => {
  if (!persisted) return;
  const last = JSON.parse(sessionStorage.unanswered ?? "{}");
  resume((last.mark === mark && last.next === next && sessionStorage.getItem(last.visit)) || typed());
});
