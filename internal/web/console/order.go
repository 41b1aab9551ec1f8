package console

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// orderPath has the number in the query, since one such as ".." cannot be in a path.
func orderPath(o orders.Order) string { return "/order?no=" + url.QueryEscape(o.OrderNo) }

// order reads the one whose number is given, or else its id.
func (h campaignPages) order(r *request) (orders.Order, error) {
	f := orders.OrderFilter{Filter: orders.Filter{OrderNo: r.Get("no")}, ID: integer(r.Get("id"))}
	found, err := h.orders.Orders(r.ctx, r.actor(), f, database.Page{Limit: 1})
	if err != nil || len(found) == 0 || f == (orders.OrderFilter{}) {
		return orders.Order{}, cmp.Or[error](err, problem.NotFound("there is no order %q", cmp.Or(f.OrderNo, r.Get("id"))))
	}
	return found[0], nil
}

// orderPage has all that has happened to an order and its money.
func (h campaignPages) orderPage(r *request) error {
	var page struct {
		sales[orders.Refund]
		Order    orders.Order
		Team     orders.Team
		Payments []orders.Received
		Timeline listing[entry]
	}
	o, err := h.order(r)
	if err != nil {
		return err
	}
	db, its := h.db.WithContext(r.ctx), orders.Filter{OrderNo: o.OrderNo}
	if page.Promotion, err = h.about(r, o.PromotionID); err != nil {
		return err
	}
	page.Order = o
	if o.TeamID != 0 {
		if page.Team, err = h.orders.Team(r.ctx, r.actor(), o.TeamID); err != nil {
			return err
		}
	}
	if page.Payments, err = h.orders.Payments(r.ctx, r.actor(), orders.PaymentFilter{Filter: its}, orders.PaymentPage{Limit: maxPageSize}); err != nil {
		return err
	}
	if page.List.Items, err = h.orders.Refunds(r.ctx, r.actor(), orders.RefundFilter{Filter: its}, database.Page{Limit: maxPageSize}); err != nil {
		return err
	}
	if page.Timeline, err = r.timeline(db, page.Promotion, events.Subject{TeamID: o.TeamID, OrderNo: o.OrderNo}); err != nil {
		return err
	}
	return r.show("order", page)
}

// amount reads an input as money in an order's currency.
func (f *form) amount(name string, o orders.Order) int64 {
	return read(f, name, func(text string) (int64, error) { return parse.Price(text, o.Currency) })
}

// inMajorUnits restates the bounds of a refusal's amounts as the form takes them.
func inMajorUnits(err error, o orders.Order) error {
	causes := slices.Clone(problem.Causes(err))
	for i, c := range causes {
		if strings.HasSuffix(c.Field, "amount") {
			causes[i] = parse.InMajorUnits(c, o.Currency)
		}
	}
	return cmp.Or(causes.Err(), err)
}

func amountInputs(o orders.Order) url.Values {
	return url.Values{"shipping_amount": {parse.FormatPrice(o.ShippingAmount, o.Currency)}, "discount_amount": {parse.FormatPrice(o.DiscountAmount, o.Currency)}}
}

func (h campaignPages) amountsPage(r *request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if o.PayBy <= r.Now && !r.filled {
		return r.refuse(problem.Refuse("invalid_transition", "cannot change the amounts of an order whose time to pay has passed"), h.orderPage)
	}
	r.fillToEdit(amountInputs(o))
	return r.show("amounts", o)
}

func (h campaignPages) setAmounts(r *request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if !r.settle() {
		return h.amountsPage(r)
	}
	amounts := orders.Amounts{ShippingAmount: new(r.amount("shipping_amount", o)), DiscountAmount: new(r.amount("discount_amount", o))}
	_, err = h.orders.SetAmountsIf(r.ctx, r.actor(), o.OrderNo, amounts, func(o orders.Order) error { return r.unchanged("no", amountInputs(o)) })
	return r.finish(inMajorUnits(err, o), orderPath(o), "saved", h.amountsPage)
}

// returnNumber is the same for all who see an order with the same refunds. So of two people
// who answer one complaint, the second does not refund it again.
func returnNumber(o orders.Order) string {
	return fmt.Sprintf("console-%d-%d-%d", o.ID, o.RefundedAmount, o.ReturnedQuantity)
}

// returnPage keeps the number that its form was opened with, however often it is drawn again.
func (h campaignPages) returnPage(r *request) (err error) {
	var page struct {
		orders.Order
		// Earlier are the requests of the refunds that it has had.
		Earlier []entry
		// Overtaken is the number of its next refund, if it has had one since the form was opened.
		Overtaken string
	}
	if page.Order, err = h.order(r); err != nil {
		return err
	}
	p, err := h.about(r, page.PromotionID)
	if err != nil {
		return err
	}
	timeline, err := r.timeline(h.db.WithContext(r.ctx), p, events.Subject{TeamID: page.TeamID, OrderNo: page.OrderNo})
	if err != nil {
		return err
	}
	page.Earlier = slices.DeleteFunc(timeline.Items, func(e entry) bool { return e.Type != events.RefundRequested || e.OrderNo != page.OrderNo })
	r.fill(url.Values{"refund_no": {returnNumber(page.Order)}})
	if next := returnNumber(page.Order); next != r.Get("refund_no") {
		page.Overtaken = next
	}
	return r.show("return", page)
}

func (h campaignPages) makeReturn(r *request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	r.require("amount")
	asked := orders.Return{
		RefundNo: cmp.Or(r.Get("meant"), r.Get("refund_no")), Amount: r.amount("amount", o), Quantity: read(&r.form, "quantity", parse.Count),
		Restock: r.Has("restock"), Reason: r.Get("reason"),
	}
	if len(r.causes) > 0 {
		return h.returnPage(r)
	}
	created := false
	if asked.RefundNo == returnNumber(o) {
		_, created, err = h.orders.Return(r.ctx, r.actor(), o.OrderNo, asked)
	}
	if err == nil && !created || problem.Causes(err).Has("refund_no_taken") {
		err = problem.Refuse("version_conflict", "not refunded: someone else has refunded this order meanwhile; if more is owed, tick the box and send the form again")
	}
	return r.finish(inMajorUnits(err, o), orderPath(o), "returned", h.returnPage)
}
