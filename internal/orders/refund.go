package orders

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// RefundStatus is what the shop has reported of a refund.
type RefundStatus string

// A failed refund can be requested again. Success is final, unless the provider reverses it.
const (
	RefundPending   RefundStatus = "PENDING"
	RefundSucceeded RefundStatus = "SUCCEEDED"
	RefundFailed    RefundStatus = "FAILED"
)

var refundEvents = map[RefundStatus]events.Type{
	RefundPending: events.RefundRequested, RefundSucceeded: events.RefundSucceeded, RefundFailed: events.RefundFailed,
}

// Refund asks the shop to pay back an order's part of a payment. An after-sale refund can be for any amount, and any other is in full.
// It is a row of the table refunds, and its JSON is what events and the API show.
type Refund struct {
	ID          int64        `json:"id" doc:"The same on every attempt."`
	Key         string       `json:"key" gorm:"-" doc:"The idempotency key for the payment provider. A restore from a backup leaves it the same, and only a reversal changes it."`
	PaymentID   string       `json:"payment_id"`
	OrderNo     string       `json:"order_no"`
	PromotionID int64        `json:"promotion_id"`
	MerchantID  string       `json:"merchant_id"`
	TeamID      int64        `json:"team_id"`
	Amount      int64        `json:"amount"`
	Currency    string       `json:"currency"`
	Reason      Reason       `json:"reason" enum:"requested,team_failed,terminated,late_payment,duplicate_payment,wrong_amount,after_sale"`
	Status      RefundStatus `json:"status" enum:"PENDING,SUCCEEDED,FAILED"`
	Attempt     int64        `json:"attempt" doc:"It starts at 1."`
	Reversals   int64        `json:"reversals" doc:"How often the provider has taken back its success."`
	Detail      string       `json:"detail,omitempty" doc:"From the shop's report on this attempt."`
	CreatedAt   instant.Time `json:"created_at"`
	FinishedAt  instant.Time `json:"finished_at"`

	// Only an after-sale refund has these.
	RefundNo  string `json:"refund_no,omitempty" doc:"The shop's, on an after-sale refund."`
	Quantity  int64  `json:"quantity" doc:"The units that were returned after the sale."`
	Subsidy   int64  `json:"subsidy" doc:"What the merchant gives back of the order's platform_discount_amount."`
	Restock   bool   `json:"restock"`
	Restocked int64  `json:"restocked" doc:"The units that went back to the quota: none, if the campaign had finished or the SKU was stopped."`
	Note      string `json:"note,omitempty" doc:"The reason that an after-sale refund was given."`

	// ReceivedAt is when the payment was received. The ledger counts the refund at that time.
	ReceivedAt instant.Time `json:"-"`

	// Reports on the attempts up to ReversedAttempt are out of date. Read SucceededAttempt through [Refund.PaidBy].
	ReversedAttempt  int64 `json:"-"`
	SucceededAttempt int64 `json:"-"`
}

// newRefund is a refund that a change has yet to insert, with the origin and the place of its event.
type newRefund struct {
	*Refund
	origin events.Origin
	place  events.Recorder
}

// deriveKey computes Key from the shop's own ids and the count of reversals, so a refund that is made again after a restore gets the same key.
// Payment providers keep these keys, so the formula must never change.
func (r *Refund) deriveKey() {
	var text []byte
	for _, name := range []string{r.PaymentID, r.OrderNo, r.RefundNo} {
		text = fmt.Appendf(text, "%d:%s", len(name), name)
	}
	sum := sha256.Sum256(fmt.Appendf(text, ":%d", r.Reversals))
	r.Key = hex.EncodeToString(sum[:16])
}

// AfterFind is called by gorm for each refund that it reads.
func (r *Refund) AfterFind(*gorm.DB) error {
	r.deriveKey()
	return nil
}

// refund gives back a part in full. For a part of 0, it returns nil.
func (c *change) refund(o *lockedOrder, part paymentRow, why Reason) *Refund {
	if part.Amount == 0 {
		return nil
	}
	return c.addRefund(o, part, why)
}

func (c *change) addRefund(o *lockedOrder, part paymentRow, why Reason) *Refund {
	r := &Refund{
		PaymentID: part.ID, OrderNo: o.OrderNo, PromotionID: o.PromotionID, MerchantID: o.MerchantID, TeamID: o.TeamID,
		Amount: part.Amount, Currency: o.Currency, Reason: why, Status: RefundPending, Attempt: 1, CreatedAt: c.now,
		ReceivedAt: part.ReceivedAt,
	}
	c.refunds = append(c.refunds, newRefund{Refund: r, origin: o.origin})
	return r
}

// placeRefundEvents puts the events of the latest refunds after the other events so far, and before those of any later request.
func (c *change) placeRefundEvents() {
	for i, r := range c.refunds {
		if r.place == nil {
			c.refunds[i].place = c.log.Reserve()
		}
	}
}

func (r *Refund) record(add events.Recorder, now instant.Time, origin events.Origin) {
	subject := events.Subject{MerchantID: r.MerchantID, PromotionID: r.PromotionID, TeamID: r.TeamID, OrderNo: r.OrderNo, RefundID: r.ID}
	add(refundEvents[r.Status], now, origin, subject, r)
}

// FindRefund reads a refund that the actor sees. To lock the refund, pass a locking query as q.
func FindRefund(q *gorm.DB, by promotion.Actor, id int64) (r Refund, err error) {
	if err := q.Where("id = ?", id).Find(&r).Error; err != nil || r.ID == 0 || !by.Sees(r.MerchantID) {
		return Refund{}, cmp.Or[error](err, problem.NotFound("there is no refund %d", id))
	}
	return r, nil
}
