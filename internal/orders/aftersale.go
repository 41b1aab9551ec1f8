package orders

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// Return asks for an after-sale refund: some of a confirmed order's money, some of its units, or both.
type Return struct {
	RefundNo string `json:"refund_no" maxLength:"128" doc:"The shop's own, unique across orders."`
	Amount   int64  `json:"amount" minimum:"0" maximum:"10000000000000" doc:"With 0, only units are returned, and the refund has succeeded at once."`
	Quantity int64  `json:"quantity,omitempty" minimum:"0" maximum:"1000000"`
	Subsidy  *int64 `json:"subsidy,omitempty" minimum:"0" maximum:"10000000000000" doc:"What the merchant gives back of the order's platform_discount_amount. The default is the return's share by units, or by amount if it has none. For a return that completes the units or the money, it is all the rest."`
	Restock  bool   `json:"restock,omitempty" doc:"Give the units back to the quota, unless the campaign has finished or the SKU is stopped."`
	Reason   string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the event, and is the refund's note."`
}

// matches reports whether the request asks for this refund.
func (asked Return) matches(r *Refund) bool {
	return *cmp.Or(asked.Subsidy, &r.Subsidy) == r.Subsidy && asked == Return{r.RefundNo, r.Amount, r.Quantity, asked.Subsidy, r.Restock, r.Note}
}

// Return makes an after-sale refund. A repeat of the request returns that refund as it is now, with created false.
func (s *Service) Return(ctx context.Context, by promotion.Actor, orderNo string, asked Return) (refund Refund, created bool, err error) {
	var causes problem.List
	causes.Required("refund_no", asked.RefundNo, maxID)
	causes.Range("amount", asked.Amount, 0, pricing.MaxAmount)
	causes.Range("quantity", asked.Quantity, 0, maxQuantity)
	if asked.Subsidy != nil {
		causes.Range("subsidy", *asked.Subsidy, 0, pricing.MaxAmount)
	}
	if asked.Amount == 0 && asked.Quantity == 0 {
		causes.Add(problem.Field("amount", "cannot be 0 unless units are returned"))
	}
	if causes != nil {
		return refund, false, causes
	}
	by.Reason = asked.Reason
	var r *Refund
	_, err = s.changeOrder(ctx, by, orderNo, func(c *change, o *lockedOrder) (err error) {
		r = new(Refund)
		err = c.tx.Where("payment_id = ? AND order_no = ? AND refund_no = ?", o.PaymentID, o.OrderNo, asked.RefundNo).Find(r).Error
		created = !asked.matches(r)
		if err == nil && created {
			r, err = c.refundAfterSale(o, asked)
		}
		return err
	})
	if err != nil {
		return refund, false, err
	}
	return *r, created, nil
}

func (c *change) refundAfterSale(o *lockedOrder, asked Return) (*Refund, error) {
	err := c.tx.Exec("INSERT INTO refund_numbers (refund_no) VALUES (?)", asked.RefundNo).Error
	switch {
	case errors.Is(err, gorm.ErrDuplicatedKey):
		return nil, problem.Refuse("refund_no_taken", "belongs to another refund").At("refund_no")
	case err != nil:
		return nil, err
	}
	returned := pricing.Share{Amount: o.RefundedAmount, Quantity: o.ReturnedQuantity}
	err = database.ByIndex(c.tx, "refunds", "refunds_order").Where("order_no = ?", o.OrderNo).Select("COALESCE(SUM(subsidy), 0)").Scan(&returned.Subsidy).Error
	if err != nil {
		return nil, err
	}
	share, err := o.shareOf(asked, returned)
	if err != nil {
		return nil, err
	}

	part := o.accepted()
	part.Amount = asked.Amount
	r := c.addRefund(o, part, AfterSale)
	r.RefundNo, r.Quantity, r.Subsidy, r.Restock, r.Note = asked.RefundNo, asked.Quantity, share.Subsidy, asked.Restock, asked.Reason
	if r.Amount == 0 { // the shop has nothing to pay back
		r.Status, r.FinishedAt = RefundSucceeded, c.now
	}
	if r.Restock && !o.campaign.Over(c.now) && !isStopped(o.campaign, o.SKU) {
		r.Restocked = r.Quantity
		c.stock[GoodsKey{o.PromotionID, o.SKU}] -= r.Restocked
	}
	o.RefundedAmount += r.Amount
	o.ReturnedQuantity += r.Quantity
	return r, database.UpdateIn(c.tx, "orders", []int64{o.ID}, "refunded_amount = ?, returned_quantity = ?", o.RefundedAmount, o.ReturnedQuantity)
}

// shareOf returns what a return takes of the order, or refuses it. returned is what the earlier returns have taken.
func (o *Order) shareOf(asked Return, returned pricing.Share) (pricing.Share, error) {
	share, bought := pricing.Share{Amount: asked.Amount, Quantity: asked.Quantity}, pricing.Share{Amount: o.Amount, Quantity: o.Quantity, Subsidy: o.PlatformDiscount}
	if o.Status != OrderConfirmed {
		return share, problem.Refuse("invalid_transition", "cannot make an after-sale refund for an order that is %s", strings.ToLower(string(o.Status)))
	}
	share.Subsidy = *cmp.Or(asked.Subsidy, new(pricing.DefaultSubsidy(share, bought, returned)))
	last := returned.Amount+share.Amount == bought.Amount && returned.Quantity+share.Quantity == bought.Quantity
	if last && returned.Subsidy+share.Subsidy < bought.Subsidy { // No later return could give back the rest.
		return share, problem.Field("subsidy", "must be all the rest of the order's subsidy, since nothing else is left to return: leave it out")
	}
	return share, pricing.CheckReturn(share, bought, returned)
}
