package orders

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// orderPath puts the order number in the query, since a number such as ".." cannot be in a path.
func orderPath(o orders.Order) string { return "/order?no=" + url.QueryEscape(o.OrderNo) }

// order reads the order that the query names, by its number or its id.
func (h pages) order(r *page.Request) (orders.Order, error) {
	f := reports.OrderFilter{Filter: reports.Filter{OrderNo: r.Get("no")}, ID: page.Integer(r.Get("id"))}
	found, err := h.Reports.Orders(r.Ctx, r.Actor(), f, database.Page{Limit: 1})
	if err != nil || len(found) == 0 || f == (reports.OrderFilter{}) {
		return orders.Order{}, cmp.Or[error](err, problem.NotFound("there is no order %q", cmp.Or(f.OrderNo, r.Get("id"))))
	}
	return found[0], nil
}

// orderPage shows all that has happened to an order and its money.
func (h pages) orderPage(r *page.Request) error {
	var data struct {
		list[orders.Refund]
		Order           orders.Order
		Team            orders.Team
		Payments        []reports.Received
		Timeline        page.Listing[history.Entry]
		AmountsEditable bool
	}
	o, err := h.order(r)
	if err != nil {
		return err
	}
	db, its := h.DB.WithContext(r.Ctx), reports.Filter{OrderNo: o.OrderNo}
	if data.Promotion, err = h.campaigns.Find(r, o.PromotionID); err != nil {
		return err
	}
	data.Order, data.AmountsEditable = o, checkAmountsEditable(r, o) == nil
	if o.TeamID != 0 {
		if data.Team, err = h.Reports.Team(r.Ctx, r.Actor(), o.TeamID); err != nil {
			return err
		}
	}
	if data.Payments, err = h.Reports.Payments(r.Ctx, r.Actor(), reports.PaymentFilter{Filter: its}, reports.PaymentPage{Limit: page.MaxLimit}); err != nil {
		return err
	}
	if data.List.Items, err = h.Reports.Refunds(r.Ctx, r.Actor(), reports.RefundFilter{Filter: its}, database.Page{Limit: page.MaxLimit}); err != nil {
		return err
	}
	if data.Timeline, err = history.Timeline(r, db, data.Promotion, events.Subject{TeamID: o.TeamID, OrderNo: o.OrderNo}); err != nil {
		return err
	}
	return r.Show("order", data)
}

// readAmount reads an input as money in an order's currency.
func readAmount(r *page.Request, name string, o orders.Order) int64 {
	return page.Read(r.Form, name, func(text string) (int64, error) { return parse.Price(text, o.Currency) })
}

// inMajorUnits restates the bounds of a refusal's amounts as the form takes them.
func inMajorUnits(err error, o orders.Order) error {
	causes := slices.Clone(problem.Causes(err))
	for i, c := range causes {
		if strings.HasSuffix(c.Field, "amount") || c.Field == "subsidy" {
			causes[i] = parse.InMajorUnits(c, o.Currency)
		}
	}
	return cmp.Or(causes.Err(), err)
}

func amountInputs(o orders.Order) url.Values {
	return url.Values{
		"shipping_amount": {parse.FormatPrice(o.ShippingAmount, o.Currency)}, "discount_amount": {parse.FormatPrice(o.DiscountAmount, o.Currency)},
		"platform_discount_amount": {parse.FormatPrice(o.PlatformDiscount, o.Currency)},
	}
}

// checkAmountsEditable returns the refusal that the API would give to a change of an order's amounts now.
func checkAmountsEditable(r *page.Request, o orders.Order) error {
	return o.CheckAmountsEditable(r.Now, func() bool { return r.Hold().Cause == holds.Restore })
}

func (h pages) amountsPage(r *page.Request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if err := checkAmountsEditable(r, o); err != nil && !r.Filled {
		return r.Refuse(err, h.orderPage)
	}
	r.FillToEdit(amountInputs(o))
	return r.Show("amounts", o)
}

func (h pages) setAmounts(r *page.Request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if !r.ApplyChoices() {
		return h.amountsPage(r)
	}
	amounts := orders.Amounts{
		ShippingAmount: new(readAmount(r, "shipping_amount", o)), DiscountAmount: new(readAmount(r, "discount_amount", o)),
		PlatformDiscount: new(readAmount(r, "platform_discount_amount", o)),
	}
	_, err = h.Orders.SetAmountsIf(r.Ctx, r.Actor(), o.OrderNo, amounts, func(o orders.Order) error { return r.CheckUnchanged("no", amountInputs(o)) })
	return r.Finish(inMajorUnits(err, o), orderPath(o), "saved", h.amountsPage)
}

// returnNumber makes the refund_no of an order's next refund. Everyone who sees the order with the same refunds
// gets the same number. So if two people answer one complaint, only the first refunds it.
func returnNumber(o orders.Order) string {
	return fmt.Sprintf("console-%d-%d-%d", o.ID, o.RefundedAmount, o.ReturnedQuantity)
}

// returnPage shows the form of an after-sale refund. The form keeps its first refund_no, however often it is drawn again.
func (h pages) returnPage(r *page.Request) (err error) {
	var data struct {
		orders.Order
		// Earlier holds the events of the order's earlier refunds.
		Earlier []history.Entry
		// Overtaken is the order's next refund_no. It is set only if the order has had a refund since the form was opened.
		Overtaken string
	}
	if data.Order, err = h.order(r); err != nil {
		return err
	}
	p, err := h.campaigns.Find(r, data.PromotionID)
	if err != nil {
		return err
	}
	timeline, err := history.Timeline(r, h.DB.WithContext(r.Ctx), p, events.Subject{TeamID: data.TeamID, OrderNo: data.OrderNo})
	if err != nil {
		return err
	}
	data.Earlier = slices.DeleteFunc(timeline.Items, func(e history.Entry) bool { return e.Type != events.RefundRequested || e.OrderNo != data.OrderNo })
	r.Fill(url.Values{"refund_no": {returnNumber(data.Order)}})
	if next := returnNumber(data.Order); next != r.Get("refund_no") {
		data.Overtaken = next
	}
	return r.Show("return", data)
}

func (h pages) makeReturn(r *page.Request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	r.Require("amount")
	asked := orders.Return{
		RefundNo: cmp.Or(r.Get("meant"), r.Get("refund_no")), Amount: readAmount(r, "amount", o), Quantity: page.Read(r.Form, "quantity", parse.Count),
		Restock: r.Has("restock"), Reason: r.Get("reason"),
	}
	if !r.Blank("subsidy") {
		asked.Subsidy = new(readAmount(r, "subsidy", o))
	}
	if len(r.Causes) > 0 {
		return h.returnPage(r)
	}
	created := false
	if asked.RefundNo == returnNumber(o) {
		_, created, err = h.Orders.Return(r.Ctx, r.Actor(), o.OrderNo, asked)
	}
	if err == nil && !created || problem.Causes(err).Has("refund_no_taken") {
		err = problem.Refuse("version_conflict", "not refunded: someone else has refunded this order meanwhile; if more is owed, tick the box and send the form again")
	}
	return r.Finish(inMajorUnits(err, o), orderPath(o), "returned", h.returnPage)
}

// reversible reads a refund, and refuses it unless it has succeeded. It also refuses a form that showed an attempt which has been reversed since.
func (h pages) reversible(r *page.Request) (orders.Refund, error) {
	refund, err := h.Reports.Refund(r.Ctx, r.Actor(), r.ID())
	if err != nil {
		return refund, err
	}
	if _, err := h.campaigns.Find(r, refund.PromotionID); err != nil {
		return refund, err
	}
	r.Fill(url.Values{"attempt": {page.Optional(refund.PaidBy())}})
	switch {
	case page.Integer(r.Get("attempt")) <= refund.ReversedAttempt:
		err = problem.Refuse("invalid_transition", "that reversal has been reported already")
	case refund.Status != orders.RefundSucceeded || refund.Amount == 0:
		err = problem.Refuse("invalid_transition", "only a refund that has paid money back can be reversed")
	}
	return refund, err
}

func (h pages) reversalPage(r *page.Request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	return r.Show("reversal", refund)
}

func (h pages) reverse(r *page.Request) error {
	refund, err := h.reversible(r)
	if err != nil {
		return err
	}
	_, err = h.Orders.ReportRefund(r.Ctx, r.Actor(), refund.ID, orders.RefundResult{Reversed: true, Attempt: page.Integer(r.Get("attempt")), Detail: r.Trimmed("detail")})
	return r.Finish(err, orderPath(orders.Order{OrderNo: refund.OrderNo}), "reversed", h.reversalPage)
}
