// Conveniences for forms and tables. Every page works without them.

import { leave, renew } from "./typed.js";

const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => event.target.matches?.(selector) && handle(event.target, event));

// Gives each cell its column's heading, to show on a narrow screen.
export function labelCells(root) {
  for (const table of root.querySelectorAll("table")) {
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent.trim());
    for (const cell of table.querySelectorAll("tbody td")) if (headings[cell.cellIndex]) cell.dataset.label = headings[cell.cellIndex];
    for (const all of table.querySelectorAll("[data-all]")) all.parentNode.dataset.label = all.ariaLabel;
  }
}
labelCells(document);

// On a narrow screen, a long filter shows only its first input and those that are in use, until the user asks for the rest.
for (const form of document.querySelectorAll(".filters[role=search]")) {
  const unused = (input) => (input.matches("select") ? input.selectedIndex <= 0 : !input.value && !input.required);
  const spare = [...form.querySelectorAll(".field")].slice(1).filter((field) => unused(field.querySelector("[name]")));
  if (spare.length < 3) continue;
  for (const field of spare) field.classList.add("spare");
  form.append(Object.assign(document.createElement("button"), { type: "button", className: "unfold", textContent: document.body.dataset.filters }));
  form.dataset.keep = ""; // A live page must not fold it again.
}
on("click", ".unfold", (button) => button.remove());

document.cookie = `pintuan_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;
document.getElementById("zones")?.append(...["UTC", ...Intl.supportedValuesOf("timeZone")].map((zone) => new Option(zone)));

on("submit", "[data-confirm]", (form, event) => confirm(form.dataset.confirm) || event.preventDefault());

// A second click would hang up on the reply that signs in, and then find the link used.
on("submit", "#link", (form) => (form.querySelector("button").disabled = true));

on("change", "[data-all]", (all) => {
  for (const box of all.form.querySelectorAll("[name=id]")) box.checked = all.checked;
});

on("click", ".picker", (picker) => {
  picker.value = picker.previousElementSibling.value.replace(" ", "T").slice(0, 16);
  picker.showPicker();
});
on("change", ".picker", ({ value, previousElementSibling: input }) => {
  input.value = value.replace("T", " ");
  input.dispatchEvent(new Event("input", { bubbles: true })); // A picked time counts as a typed one.
});

on("click", "[data-more]", () => {
  const lines = document.querySelector(".lines");
  const line = lines.lastElementChild.cloneNode(true);
  for (const error of line.querySelectorAll(".error")) error.remove();
  for (const input of line.querySelectorAll("[aria-invalid]")) ["aria-invalid", "aria-describedby"].forEach((name) => input.removeAttribute(name));
  for (const node of line.querySelectorAll("input, label, .hint")) {
    for (const attribute of node.attributes) attribute.value = attribute.value.replace(/\[\d+\]/, `[${lines.children.length}]`);
    node.type === "checkbox" ? (node.checked = false) : (node.value = "");
  }
  lines.append(line);
  line.querySelector("input").focus();
});

// Each line of goods shows its tiers' sizes. A preview of the prices is valid only for what it was made from.
on("input", "[name^='tiers[']", ({ name, value }) => {
  for (const size of document.querySelectorAll(`[data-size-of="${name}"] span`)) [size.hidden, size.firstElementChild.textContent] = [!value, value];
});
on("input", "form:has(> #prices) *", () => document.getElementById("prices").remove());

// A quota is a number or no limit, and never both.
on("input", "[name$='.quota']", (quota) => quota.value && quota.parentNode.querySelectorAll(":checked").forEach((box) => (box.checked = false)));
on("input", "[name$='.unlimited']", (box) => box.checked && (box.closest(".field").querySelector("input").value = ""));

// A schedule's form shows the next firings as its cron is typed.
let asking;
on("input", "#schedule :is([name=cron], [name=time_zone])", async ({ form: { elements } }) => {
  asking?.abort();
  asking = new AbortController();
  const query = new URLSearchParams({ cron: elements.cron.value, time_zone: elements.time_zone.value });
  try {
    const reply = await fetch(`/schedule/edit?${query}`, { signal: asking.signal });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    document.getElementById("firings").replaceChildren(...page.getElementById("firings").childNodes);
  } catch (error) {
    if (error.name !== "AbortError") document.getElementById("firings").replaceChildren();
  }
});

// The script sends an import, so that its file stays chosen from the preview to
// the confirmation. The reply is the page, after a comment for each step of progress.
on("submit", "#import", async (form, event) => {
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  const [outcome, progress, broken, edited] = ["outcome", "progress", "broken", "edited"].map((id) => document.getElementById(id));
  const show = (text, done, total) => {
    progress.querySelector("span").textContent = text;
    const bar = progress.querySelector("progress");
    total > 0 ? (bar.value = done / total) : bar.removeAttribute("value");
  };
  outcome.replaceChildren();
  show(progress.dataset.sending);
  [form.inert, progress.hidden, broken.hidden, edited.hidden] = [true, false, true, true];
  try {
    const reply = await fetch("/import", { method: "POST", body });
    if (reply.redirected) return new URL(reply.url).pathname === "/sign-in" ? leave("/sign-in") : location.assign(reply.url);
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    let html = "";
    for (let part; !(part = await reader.read()).done; ) {
      html += part.value;
      const step = [...part.value.matchAll(/<!--(\d+)\/(\d+) (.*?)-->/g)].pop();
      if (step) show(step[3], step[1], step[2]);
    }
    const page = new DOMParser().parseFromString(html, "text/html");
    if (page.getElementById("imported")) renew(page.body.dataset.mark), (form.elements.file.value = ""); // The form is now ready for the next sheet.
    labelCells(page);
    page.querySelector("noscript")?.remove();
    outcome.replaceChildren(...(page.getElementById("outcome") ?? page.querySelector("main")).childNodes);
  } catch {
    // A browser will not read a file that has been edited since it was chosen.
    await body.get("file").slice(0, 1).text().then(() => (broken.hidden = false), () => (edited.hidden = false));
  }
  [form.inert, progress.hidden] = [false, true];
  outcome.focus();
});
on("click", "#input-file", (input) => (input.value = "")); // Otherwise choosing the same file again would fire no change event.
// The size is checked here too. The server hangs up on a file that is too large, so its refusal would be lost.
on("change", "#input-file", (input) => {
  const large = input.files[0]?.size > input.form.dataset.megabytes << 20;
  input.setCustomValidity(large ? document.getElementById("about-file").textContent : "");
  if (large) input.reportValidity();
});
// A preview is valid only for the file and the options that it was made from.
on("change", "#import *", () => document.getElementById("outcome").replaceChildren());
