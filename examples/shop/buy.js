// This file makes a purchase, and makes it once. It stands in for the payment provider too.
//
// A purchase gets its order number before the first request, and is stored until its outcome is known. After a lost reply or a reload,
// the page sends the same number again, so pintuan answers with the same order. The dialog covers the page from the first click on.
import { call, sleep, until, write } from "./page.js";
import { ofReceipt, ofRefusal } from "./words.js";

const name = (kind) => `${kind}-${Math.random().toString(36).slice(2, 10)}`;
export const buyer = (sessionStorage.buyer ??= name("buyer")); // so each tab is another buyer
const dialog = document.querySelector("dialog");
let waiting; // the order in the dialog, while it waits for its team

// buy orders one unit of an item, and pays for it.
export function buy(item) {
  if (!dialog.open && !sessionStorage.purchase) {
    sessionStorage.purchase = JSON.stringify({ item: { ...item, order_no: name("order"), quantity: 1 } });
    sessionStorage.hasOrdered = true;
    complete();
  }
}

// complete tries the stored purchase until it is paid or refused.
async function complete() {
  const purchase = JSON.parse(sessionStorage.purchase);
  tell("Placing your order…");
  for (;; await sleep(1000)) {
    try {
      const receipt = await orderAndPay(purchase);
      return finish(ofReceipt(receipt), receipt.outcome === "accepted" ? receipt.order : undefined);
    } catch (error) {
      if (error.refusal && purchase.notice) return finish(`We could not record your payment. Please contact us, and quote ${purchase.item.order_no}.`);
      if (error.refusal) return finish(ofRefusal(error.refusal));
      tell("The shop has not answered, so we are trying again. You will not be charged twice.");
    }
  }
}

// orderAndPay returns the payment's receipt. Once the buyer has been charged, it sends that notice however late it is, or the money would never come back.
async function orderAndPay(purchase) {
  if (!purchase.notice) {
    const [bill] = (await call("/checkout", { buyer_id: buyer, items: [purchase.item] })).items;
    if (bill.payment_id) return { outcome: "accepted", order: bill }; // A copy of this tab has paid.
    if (bill.status !== "UNPAID" || until(bill.pay_by) <= 0) return { outcome: "not_accepted", order: bill };
    purchase.notice = { payment_id: `pay-${bill.order_no}`, parts: [{ order_no: bill.order_no, amount: bill.amount }] };
    sessionStorage.purchase = JSON.stringify(purchase);
  }
  return (await call("/paid", purchase.notice)).items[0];
}

function finish(text, bill) {
  delete sessionStorage.purchase;
  tell(text, bill);
}

function tell(text, bill) {
  waiting = bill?.status === "PAID" ? bill : undefined;
  write(document.getElementById("said"), text);
  showLink(dialog.querySelector(".share"), waiting);
  dialog.querySelector("form").hidden = "purchase" in sessionStorage;
  if (!dialog.open) dialog.showModal();
}

// follow rewrites an open dialog once its order no longer waits for a team.
export function follow(bills) {
  const order = bills.find((bill) => bill.order_no === waiting?.order_no && ["CONFIRMED", "CANCELLED"].includes(bill.status));
  if (order && dialog.open) tell(ofReceipt({ outcome: "accepted", order }));
}

// showLink shows the link to a bill's team, or hides the paragraph if there is no bill.
export function showLink(paragraph, bill) {
  paragraph.hidden = !bill;
  if (bill) {
    const link = paragraph.querySelector("a");
    link.href = `/?${new URLSearchParams({ team: bill.team_id, sku: bill.sku })}`;
    write(link, link.href);
  }
}

// The second half of a double click may land on the dialog. It must not close the dialog before the buyer has read it.
dialog.addEventListener("click", (click) => click.detail > 1 && click.preventDefault());

// resume takes up a purchase that a reload has cut short. Call it once, when the page knows pintuan's clock.
export const resume = () => sessionStorage.purchase && complete();
