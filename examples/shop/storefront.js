// This file draws the products, the buyer's own orders, and the team that a friend's link names.
import { buy, buyer, follow, resume, showLink } from "./buy.js";
import { call, countdown, setClock, sleep, until, write, yuan } from "./page.js";
import { canJoin, ofBill, ofTeam } from "./words.js";

let products = [];
let bills = []; // this buyer's orders, newest first
let invitation; // stays undefined unless the visitor has come by a link

// loadProducts loads the bills too, so that the page never offers a team before it knows whether the buyer is in it.
async function loadProducts() {
  const [list, own] = await Promise.all([call("/products"), sessionStorage.hasOrdered && call(`/bills?${new URLSearchParams({ buyer_id: buyer })}`)]);
  setClock(list.now);
  if (products.length === 0) resume();
  products = list.items;
  bills = own?.items ?? bills;
  follow(bills);
}

async function loadInvitation() {
  if (!new URLSearchParams(location.search).has("team")) return;
  invitation = await call(`/invitation${location.search}`).catch((error) => (error.refusal ? null : Promise.reject(error)));
}

// repeat gives a parent one copy of a template for each item. It keeps the copies that are there, so that no click is lost.
function repeat(parent, template, items, draw) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  items.forEach((item, i) => draw(parent.children[i] ?? parent.appendChild(document.getElementById(template).content.firstElementChild.cloneNode(true)), item));
}

const live = () => bills.filter((bill) => bill.status !== "CANCELLED");
const seatedIn = (team) => live().some((bill) => bill.team_id === team.id);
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
  repeat(card.querySelector(".bills"), "bill", bills.filter((bill) => bill.sku === product.sku), (row, bill) => {
    write(row.firstChild, `Your order of ${yuan(bill.amount)}\n${ofBill(bill)}`);
    showLink(row.lastChild, canJoin(bill.team) && bill);
  });
}

function drawTier(row, tier, offer, item) {
  // A buyer gets the leader's price once in a campaign. can_open is false in an upcoming offer, so the checkout must decide that.
  const hadLeaderPrice = live().some((bill) => bill.promotion_id === offer.promotion_id && bill.leader_discount > 0);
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
  card.hidden = invitation === undefined;
  say("h2", team ? `${invitation.name}, in team ${team.id}` : "This link leads to no team");
  say("b", team ? yuan(invitation.price) : "");
  say(".about", team ? joined(`A team of ${team.size}`, seatedIn(team) && "you are in it", newBuyersNote(invitation)) : "");
  say(".clock", team ? ofTeam(team) : "");
  Object.assign(card.querySelector("button"), {
    hidden: !canJoin(team) || seatedIn(team),
    onclick: () => buy({ promotion_id: team.promotion_id, sku: invitation.sku, team_id: team.id }),
  });
}

function draw() {
  drawInvitation(document.getElementById("invitation"));
  repeat(document.querySelector("main"), "card", products, drawProduct);
}

// An unannounced sale, a pause and other buyers show only by asking again.
async function load() {
  const results = await Promise.allSettled([loadProducts(), loadInvitation()]);
  document.getElementById("offline").hidden = results.every((result) => result.status === "fulfilled");
}

document.querySelector("dialog").onclose = load;

// Nothing is drawn until both replies are in. An invitation that came later would push the buttons away from under the buyer's finger.
await load();
setInterval(draw, 50);
for (;;) await sleep(2000).then(load);
