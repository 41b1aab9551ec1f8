package orders

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Amounts are the parts of an order's cost that the shop decides. A nil field keeps its value.
type Amounts struct {
	ShippingAmount   *int64 `json:"shipping_amount,omitempty" minimum:"0" maximum:"10000000000000"`
	DiscountAmount   *int64 `json:"discount_amount,omitempty" minimum:"0" maximum:"10000000000000"`
	PlatformDiscount *int64 `json:"platform_discount_amount,omitempty" minimum:"0" maximum:"10000000000000" doc:"The part of discount_amount that the platform pays for."`
}

func (a Amounts) check() (causes problem.List) {
	if a.ShippingAmount != nil {
		causes.Range("shipping_amount", *a.ShippingAmount, 0, pricing.MaxAmount)
	}
	if a.DiscountAmount != nil {
		causes.Range("discount_amount", *a.DiscountAmount, 0, pricing.MaxAmount)
	}
	if a.PlatformDiscount != nil && a.DiscountAmount != nil && *a.DiscountAmount >= 0 {
		causes.Range("platform_discount_amount", *a.PlatformDiscount, 0, *a.DiscountAmount)
	}
	return causes
}

// CheckAmountsEditable refuses a change of the amounts, unless the order is unpaid and can still be paid. The time to pay
// does not count during the hold after a restore, because the shop must then be able to repeat old edits.
func (o *Order) CheckAmountsEditable(now instant.Time, restoring func() bool) error {
	switch {
	case o.Status != OrderUnpaid:
		return problem.Refuse("not_editable", "cannot change the amounts of an order that is %s", strings.ToLower(string(o.Status)))
	case now >= o.PayBy && !restoring():
		return problem.Refuse("not_editable", "cannot change the amounts of an order whose time to pay has passed")
	}
	return nil
}

// SetAmounts changes what an unpaid order costs.
func (s *Service) SetAmounts(ctx context.Context, by promotion.Actor, orderNo string, a Amounts) (Order, error) {
	return s.SetAmountsIf(ctx, by, orderNo, a, func(Order) error { return nil })
}

// SetAmountsIf is SetAmounts with one more check. It calls allow with the locked order, and changes nothing if allow returns an error.
func (s *Service) SetAmountsIf(ctx context.Context, by promotion.Actor, orderNo string, a Amounts, allow func(Order) error) (Order, error) {
	if err := a.check().Err(); err != nil {
		return Order{}, err
	}
	return s.changeOrder(ctx, by, orderNo, func(c *change, o *lockedOrder) error {
		if err := o.CheckAmountsEditable(c.now, func() bool { return c.delays.holds.Restoring(c.now) }); err != nil {
			return err
		}
		next := Amounts{cmp.Or(a.ShippingAmount, &o.ShippingAmount), cmp.Or(a.DiscountAmount, &o.DiscountAmount), cmp.Or(a.PlatformDiscount, &o.PlatformDiscount)}
		cost := pricing.Cost{Goods: o.GoodsAmount, Shipping: *next.ShippingAmount, Discount: *next.DiscountAmount}
		if err := cmp.Or(allow(*o.Order), cost.Check(), next.check().Err()); err != nil {
			return err
		}
		return c.setAmounts(o, cost, *next.PlatformDiscount)
	})
}

func (c *change) setAmounts(o *lockedOrder, cost pricing.Cost, platformDiscount int64) error {
	changes := map[string]events.Change{}
	set := func(name string, field *int64, value int64) {
		if *field != value {
			changes[name] = events.Change{Old: digits(*field), New: digits(value)}
			*field = value
		}
	}
	set("shipping_amount", &o.ShippingAmount, cost.Shipping)
	set("discount_amount", &o.DiscountAmount, cost.Discount)
	set("platform_discount_amount", &o.PlatformDiscount, platformDiscount)
	set("amount", &o.Amount, cost.Total())
	if len(changes) == 0 {
		return nil
	}
	c.log.Add(events.OrderUpdated, c.now, o.origin, o.subject(), struct {
		*Order
		events.Detail
	}{o.Order, events.Detail{Changes: changes}})
	return database.UpdateIn(c.tx, "orders", []int64{o.ID}, "shipping_amount = ?, discount_amount = ?, platform_discount_amount = ?, amount = ?",
		o.ShippingAmount, o.DiscountAmount, o.PlatformDiscount, o.Amount)
}

func digits(n int64) json.RawMessage { return strconv.AppendInt(nil, n, 10) }
