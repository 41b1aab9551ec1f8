// This file has what a buyer is told: of a refusal, of a payment, and of an order and its team.
import { countdown, until, yuan } from "./page.js";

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

// ofRefusal never shows the refusal's detail, which is for programmers.
export function ofRefusal({ code, errors }) {
  if (code === "limit_exceeded" && errors[0].field.endsWith("buyer_id")) { // The other limits name the quantity.
    return "You have already opened a team here, and have not paid for it. You can open another once that order is paid or has timed out.";
  }
  return refusals[code] ?? "Sorry, we cannot take this order. You have not been charged.";
}

// refunds says why a payment was not accepted.
const refunds = {
  late_payment: "The order closed before your payment arrived",
  duplicate_payment: "This order had been paid already",
  wrong_amount: "The amount to pay changed while you were paying",
};

// ofReceipt goes by the payment's outcome. The order's status alone does not say what became of this money.
export function ofReceipt({ outcome, refund, order }) {
  if (outcome === "accepted") return `Paid ${yuan(order.amount)} with shipping. ${ofBill(order)}`;
  if (outcome === "refund_requested") return `${refunds[refund.reason] ?? "We could not take your payment"}, so we are returning your ${yuan(refund.amount)}.`;
  return "This order can no longer be paid. You have not been charged.";
}

// ofBill says where an order stands.
export function ofBill({ status, cancel_reason, payment_id, team_id, team }) {
  const why = cancel_reason === "team_failed" ? `Team ${team_id} did not fill` : "Your order has been cancelled";
  switch (status) {
    case "UNPAID": return "Your order has not been paid.";
    case "PAID": return `It ships when team ${team_id} is full. ${team ? ofTeam(team) : ""}`;
    case "CONFIRMED": return "It is on its way.";
    default: return payment_id ? `${why}, so your money is being returned.` : `${why}.`;
  }
}

export const canJoin = (team) => team?.joinable && until(team.expires_at) > 0;

// ofTeam says what a team needs, or why nobody can join it.
export function ofTeam(team) {
  if (canJoin(team)) return `Needs ${team.seats_left} more in ${countdown(team.expires_at)}`;
  if (team.status === "SUCCEEDED") return "This team has succeeded.";
  if (team.status === "PENDING") return "This team's leader has not paid yet.";
  if (team.status !== "FORMING") return "This team has ended.";
  if (until(team.expires_at) <= 0) return "This team's time is up, and its result will soon be known.";
  return team.seats_left ? "This team cannot be joined at the moment." : `Every seat is taken, and ${team.size - team.paid_count} must still pay.`;
}
