package orders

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
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

// orderPath has the number in the query, since one such as ".." cannot be in a path.
func orderPath(o orders.Order) string { return "/order?no=" + url.QueryEscape(o.OrderNo) }

// order reads the one whose number is given, or else its id.
func (h pages) order(r *page.Request) (orders.Order, error) {
	f := reports.OrderFilter{Filter: reports.Filter{OrderNo: r.Get("no")}, ID: page.Integer(r.Get("id"))}
	found, err := h.Reports.Orders(r.Ctx, r.Actor(), f, database.Page{Limit: 1})
	if err != nil || len(found) == 0 || f == (reports.OrderFilter{}) {
		return orders.Order{}, cmp.Or[error](err, problem.NotFound("there is no order %q", cmp.Or(f.OrderNo, r.Get("id"))))
	}
	return found[0], nil
}

// orderPage has all that has happened to an order and its money.
func (h pages) orderPage(r *page.Request) error {
	var data struct {
		sales[orders.Refund]
		Order    orders.Order
		Team     orders.Team
		Payments []reports.Received
		Timeline page.Listing[history.Entry]
	}
	o, err := h.order(r)
	if err != nil {
		return err
	}
	db, its := h.DB.WithContext(r.Ctx), reports.Filter{OrderNo: o.OrderNo}
	if data.Promotion, err = h.campaigns.Find(r, o.PromotionID); err != nil {
		return err
	}
	data.Order = o
	if o.TeamID != 0 {
		if data.Team, err = h.Reports.Team(r.Ctx, r.Actor(), o.TeamID); err != nil {
			return err
		}
	}
	if data.Payments, err = h.Reports.Payments(r.Ctx, r.Actor(), reports.PaymentFilter{Filter: its}, reports.PaymentPage{Limit: page.MaxPageSize}); err != nil {
		return err
	}
	if data.List.Items, err = h.Reports.Refunds(r.Ctx, r.Actor(), reports.RefundFilter{Filter: its}, database.Page{Limit: page.MaxPageSize}); err != nil {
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
		if strings.HasSuffix(c.Field, "amount") {
			causes[i] = parse.InMajorUnits(c, o.Currency)
		}
	}
	return cmp.Or(causes.Err(), err)
}

func amountInputs(o orders.Order) url.Values {
	return url.Values{"shipping_amount": {parse.FormatPrice(o.ShippingAmount, o.Currency)}, "discount_amount": {parse.FormatPrice(o.DiscountAmount, o.Currency)}}
}

func (h pages) amountsPage(r *page.Request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if o.PayBy <= r.Now && !r.Filled {
		return r.Refuse(problem.Refuse("invalid_transition", "cannot change the amounts of an order whose time to pay has passed"), h.orderPage)
	}
	r.FillToEdit(amountInputs(o))
	return r.Show("amounts", o)
}

func (h pages) setAmounts(r *page.Request) error {
	o, err := h.order(r)
	if err != nil {
		return err
	}
	if !r.Settle() {
		return h.amountsPage(r)
	}
	amounts := orders.Amounts{ShippingAmount: new(readAmount(r, "shipping_amount", o)), DiscountAmount: new(readAmount(r, "discount_amount", o))}
	_, err = h.Orders.SetAmountsIf(r.Ctx, r.Actor(), o.OrderNo, amounts, func(o orders.Order) error { return r.Unchanged("no", amountInputs(o)) })
	return r.Finish(inMajorUnits(err, o), orderPath(o), "saved", h.amountsPage)
}

// returnNumber is the same for all who see an order with the same refunds. So of two people
// who answer one complaint, the second does not refund it again.
func returnNumber(o orders.Order) string {
	return fmt.Sprintf("console-%d-%d-%d", o.ID, o.RefundedAmount, o.ReturnedQuantity)
}

// returnPage keeps the number that its form was opened with, however often it is drawn again.
func (h pages) returnPage(r *page.Request) (err error) {
	var data struct {
		orders.Order
		// Earlier are the requests of the refunds that it has had.
		Earlier []history.Entry
		// Overtaken is the number of its next refund, if it has had one since the form was opened.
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
