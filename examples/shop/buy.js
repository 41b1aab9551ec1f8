// This file makes a purchase, and makes it once. It stands in for the payment provider too.
//
// A purchase gets its order number before the first request, and is stored until its outcome is known. After a lost reply or a reload,
// the page sends the same number again, so pintuan answers with the same order. The dialog covers the page from the first click on.
import { call, sleep, until, write, yuan } from "./page.js";

const name = (kind) => `${kind}-${Math.random().toString(36).slice(2, 10)}`;
const buyer = (sessionStorage.buyer ??= name("buyer")); // so each tab is another buyer
const dialog = document.querySelector("dialog");

// bills has this buyer's orders, each as it was just after its payment.
export const bills = JSON.parse(sessionStorage.bills ?? "[]");

// refusals has a buyer's words for pintuan's codes.
const refusals = {
  join_only: "Too few are left to open a new team, but some teams still have free seats. Join one of those.",
  outranked: "A bigger sale has just begun for this product, so no new team can open. You can buy it at that sale's price, or join a friend's team by its link.",
  not_new_buyer: "Only new buyers can join this team. You can lead a team of your own, and invite friends who are new here.",
  limit_exceeded: "That is more than one buyer may have.",
  sold_out: "This has sold out.",
  stopped: "This is no longer on offer.",
  team_full: "Someone has just taken this team's last seat. Try joining any team.",
  team_not_joinable: "This team has ended. Try joining any team.",
  already_in_team: "You are in this team already.",
  not_started: "This sale has not begun yet.",
  paused: "This sale is paused.",
  not_approved: "This sale is paused.",
  ended: "This sale has ended.",
};

function wordsFor({ code, detail, errors }) {
  if (code === "limit_exceeded" && errors[0].field.endsWith("buyer_id")) { // The other limits name the quantity.
    return "You have already opened a team here, and have not paid for it. You can open another once that order is paid or has timed out.";
  }
  return refusals[code] ?? `Sorry: ${detail}.`;
}

// buy orders one unit of an item, and pays for it.
export function buy(item) {
  if (!dialog.open && !sessionStorage.purchase) {
    sessionStorage.purchase = JSON.stringify({ ...item, order_no: name("order"), quantity: 1 });
    complete();
  }
}

// complete tries the stored purchase until it is paid or refused.
async function complete() {
  tell("Placing your order…");
  while (sessionStorage.purchase) {
    try {
      const bill = await orderAndPay(JSON.parse(sessionStorage.purchase));
      if (["PAID", "CONFIRMED"].includes(bill.status)) {
        bills.push(bill);
        sessionStorage.bills = JSON.stringify(bills);
        finish(`Paid ${yuan(bill.amount)} with shipping. ` + (bill.status === "PAID" ? `It ships when team ${bill.team_id} is full.` : "It is on its way."), bill);
      } else {
        finish("This order can no longer be paid. If you have been charged, the money will come back.");
      }
    } catch (error) {
      if (error.refusal) return finish(wordsFor(error.refusal));
      tell("The shop has not answered, so we are trying again. You will not be charged twice.");
      await sleep(1000);
    }
  }
}

async function orderAndPay(item) {
  const [bill] = (await call("/checkout", { buyer_id: buyer, items: [item] })).items;
  if (bill.status !== "UNPAID" || until(bill.pay_by) <= 0) return bill;
  const notice = { payment_id: `pay-${bill.order_no}`, parts: [{ order_no: bill.order_no, amount: bill.amount }] };
  return (await call("/paid", notice)).items[0].order;
}

function finish(text, bill) {
  delete sessionStorage.purchase;
  tell(text, bill);
}

function tell(text, bill) {
  write(document.getElementById("said"), text);
  showLink(dialog.querySelector(".share"), bill);
  dialog.querySelector("form").hidden = "purchase" in sessionStorage;
  if (!dialog.open) dialog.showModal();
}

// showLink shows the link to a bill's team, or hides the paragraph if the bill waits for no team.
export function showLink(paragraph, bill) {
  paragraph.hidden = bill?.status !== "PAID";
  if (!paragraph.hidden) {
    const link = paragraph.querySelector("a");
    link.href = `/?${new URLSearchParams({ team: bill.team_id, sku: bill.sku })}`;
    write(link, link.href);
  }
}

// The second half of a double click may land on the dialog. It must not close the dialog before the buyer has read it.
dialog.addEventListener("click", (click) => click.detail > 1 && click.preventDefault());

// resume takes up a purchase that a reload has cut short. Call it once, when the page knows pintuan's clock.
export const resume = () => sessionStorage.purchase && complete();
