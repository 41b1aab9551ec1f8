// This file draws the products, and the team that a friend's link names.
import { bills, buy, resume, showLink } from "./buy.js";
import { call, countdown, setClock, sleep, until, write, yuan } from "./page.js";

let products = [];
let invitation; // stays undefined unless the visitor has come by a link

async function loadProducts() {
  const list = await call("/products");
  setClock(list.now);
  if (products.length === 0) resume();
  products = list.items;
}

async function loadInvitation() {
  if (!new URLSearchParams(location.search).has("team")) return;
  invitation = await call(`/invitation${location.search}`).catch((error) => (error.refusal ? null : invitation));
}

// repeat gives a parent one copy of a template for each item. It keeps the copies that are there, so that no click is lost.
function repeat(parent, template, items, draw) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, i) => draw(parent.children[i] ?? parent.appendChild(document.getElementById(template).content.firstElementChild.cloneNode(true)), item));
}

const seatedIn = (team) => bills.some((bill) => bill.team_id === team.id);
const newBuyersNote = (terms) => terms.new_buyers_only && "only new buyers can join";
const joined = (...parts) => parts.filter(Boolean).join(" · ");

function drawProduct(card, product) {
  const say = (selector, text) => write(card.querySelector(selector), text);

  // The next offer takes over at its start, with no call to anyone.
  const next = product.next && until(product.next.starts_at) > 0 ? product.next : null;
  const offer = [product.next, product.current].find((o) => o && o !== next && until(o.ends_at) > 0);
  const selling = ["selling", "upcoming"].includes(offer?.state);
  const item = { promotion_id: offer?.promotion_id, sku: product.sku };
  card.id = product.sku;
  card.className = offer ? "offered" : "";
  say("h2", product.name);
  say("b", yuan((offer ?? product).price));
  say("s", offer ? yuan(product.price) : "");
  say(".about", offer ? joined(offer.name, { paused: "paused", sold_out: "sold out" }[offer.state] ?? (offer.left && `${offer.left} left`), newBuyersNote(offer)) : "");
  say(".clock", offer ? `Ends in ${countdown(offer.ends_at)}` : next ? `${yuan(next.price)} in ${countdown(next.starts_at)}` : "");
  Object.assign(card.querySelector(".buy"), { hidden: !selling || offer.team_size > 0, onclick: () => buy(item) });

  const tiers = selling && offer.team_size ? [offer, ...offer.tiers] : []; // An offer's own fields are its first tier.
  repeat(card.querySelector(".tiers"), "tier", tiers, (row, tier) => drawTier(row, tier, offer, item));

  const teams = product.teams?.filter((team) => selling && team.promotion_id === offer.promotion_id && until(team.expires_at) > 0 && !seatedIn(team));
  repeat(card.querySelector(".teams"), "team", teams ?? [], (button, team) => {
    const tier = tiers.find((tier) => tier.team_size === team.size);
    write(button, `Join team ${team.id} for ${yuan(tier.price)}\nneeds ${team.seats_left} of ${team.size} · ${countdown(team.expires_at)}`);
    button.onclick = () => buy({ ...item, team_id: team.id });
  });
  showLink(card.querySelector(".share"), bills.findLast((bill) => bill.sku === product.sku && bill.status === "PAID"));
}

function drawTier(row, tier, offer, item) {
  // A buyer gets the leader's price once in a campaign. can_open is false in an upcoming offer, so the checkout must decide that.
  const hadLeaderPrice = bills.some((bill) => bill.promotion_id === offer.promotion_id && bill.leader_discount > 0);
  const leaderPays = hadLeaderPrice ? tier.price : (tier.leader_price ?? tier.price);
  const canOpen = tier.can_open || offer.state === "upcoming";
  const [title, open, any] = row.children;
  write(title, `Team of ${tier.team_size} · ${yuan(tier.price)} each`);
  write(open, canOpen ? `Lead for ${yuan(leaderPays)}` : "Too few left");
  open.disabled = !canOpen;
  open.onclick = () => buy({ ...item, team_size: tier.team_size });
  any.onclick = () => buy({ ...item, team_size: tier.team_size, join: "any" });
}

function drawInvitation(card) {
  const say = (selector, text) => write(card.querySelector(selector), text);
  const team = invitation?.team;
  const open = team?.joinable && until(team.expires_at) > 0;
  card.hidden = invitation === undefined;
  say("h2", team ? `${invitation.name}, in team ${team.id}` : "This link leads to no team");
  say("b", team ? yuan(invitation.price) : "");
  say(".about", team ? joined(`A team of ${team.size}`, seatedIn(team) && "you are in it", newBuyersNote(invitation)) : "");
  say(".clock", open ? `Needs ${team.seats_left} more in ${countdown(team.expires_at)}` : team ? whyClosed(team) : "");
  Object.assign(card.querySelector("button"), {
    hidden: !open || seatedIn(team),
    onclick: () => buy({ promotion_id: team.promotion_id, sku: invitation.sku, team_id: team.id }),
  });
}

function whyClosed(team) {
  if (team.status === "SUCCEEDED") return "This team has succeeded.";
  if (team.status === "FORMING" && until(team.expires_at) > 0) return team.seats_left ? "This team cannot be joined at the moment." : "This team is full.";
  return team.status === "PENDING" ? "This team's leader has not paid yet." : "This team has ended.";
}

setInterval(() => {
  drawInvitation(document.getElementById("invitation"));
  repeat(document.querySelector("main"), "card", products, drawProduct);
}, 50);

// An unannounced sale, a pause and other buyers show only by asking again.
const load = () => Promise.allSettled([loadProducts(), loadInvitation()]);
document.querySelector("dialog").onclose = load;
for (;; await sleep(2000)) await load();
