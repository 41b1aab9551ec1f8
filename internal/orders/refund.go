package orders

import (
	"context"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// RefundStatus is what the shop has reported of a refund.
type RefundStatus string

// A failed refund can be requested again. Success is final.
const (
	RefundPending   RefundStatus = "PENDING"
	RefundSucceeded RefundStatus = "SUCCEEDED"
	RefundFailed    RefundStatus = "FAILED"
)

var refundEvents = map[RefundStatus]events.Type{
	RefundPending: events.RefundRequested, RefundSucceeded: events.RefundSucceeded, RefundFailed: events.RefundFailed,
}

// Refund asks the shop to return an order's part of a payment: in full, or
// after the sale, in any amount. Its JSON is what events and the API show.
type Refund struct {
	ID          int64        `json:"id" doc:"The same on every attempt."`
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
	Detail      string       `json:"detail,omitempty" doc:"From the shop's report on this attempt."`
	CreatedAt   instant.Time `json:"created_at"`
	FinishedAt  instant.Time `json:"finished_at"`

	// Of an after-sale refund:
	RefundNo  string `json:"refund_no,omitempty" doc:"The shop's, on an after-sale refund."`
	Quantity  int64  `json:"quantity" doc:"The units that were returned after the sale."`
	Restock   bool   `json:"restock"`
	Restocked int64  `json:"restocked" doc:"The units that went back to the quota: none, if the campaign had finished."`
	Note      string `json:"note,omitempty" doc:"The reason that an after-sale refund was given."`

	// ReceivedAt is its payment's, which places it in the ledger.
	ReceivedAt instant.Time `json:"-"`

	origin events.Origin // in a change
}

// refund gives back a part in full, unless that is nothing.
func (c *change) refund(o *Order, part Received, why Reason) *Refund {
	if part.Amount == 0 {
		return nil
	}
	return c.addRefund(o, part, why)
}

func (c *change) addRefund(o *Order, part Received, why Reason) *Refund {
	r := &Refund{
		PaymentID: part.ID, OrderNo: o.OrderNo, PromotionID: o.PromotionID, MerchantID: o.MerchantID, TeamID: o.TeamID,
		Amount: part.Amount, Currency: o.Currency, Reason: why, Status: RefundPending, Attempt: 1, CreatedAt: c.now,
		ReceivedAt: part.ReceivedAt, origin: o.origin,
	}
	c.refunds = append(c.refunds, r)
	return r
}

func (r *Refund) record(log *events.Log, now instant.Time, origin events.Origin) {
	subject := events.Subject{MerchantID: r.MerchantID, PromotionID: r.PromotionID, TeamID: r.TeamID, OrderNo: r.OrderNo, RefundID: r.ID}
	log.Add(refundEvents[r.Status], now, origin, subject, r)
}

// RefundResult is the shop's report on an attempt at a refund.
type RefundResult struct {
	Succeeded bool   `json:"succeeded"`
	Attempt   int64  `json:"attempt,omitempty" minimum:"1" maximum:"1000000" doc:"The default is the present one."`
	Detail    string `json:"detail,omitempty" maxLength:"2000"`
}

// ReportRefund records a result. Reports can repeat and come out of order, so
// one that is no news changes nothing, and is no error.
func (s *Service) ReportRefund(ctx context.Context, by promotion.Actor, id int64, result RefundResult) (Refund, error) {
	return s.changeRefund(ctx, by, id, func(r *Refund, now instant.Time) error {
		var causes problem.List
		causes.Text("detail", result.Detail, maxDetail)
		if result.Attempt != 0 {
			causes.Range("attempt", result.Attempt, 1, r.Attempt)
		}
		switch {
		case causes != nil:
			return causes
		case r.Status == RefundSucceeded:
		case result.Succeeded: // on whichever attempt, the money has gone back
			r.Status, r.Detail, r.FinishedAt = RefundSucceeded, result.Detail, now
		case r.Status == RefundPending && (result.Attempt == 0 || result.Attempt == r.Attempt):
			r.Status, r.Detail, r.FinishedAt = RefundFailed, result.Detail, now
		}
		return nil
	})
}

// RetryRefund requests a failed refund again.
func (s *Service) RetryRefund(ctx context.Context, by promotion.Actor, id int64) (Refund, error) {
	return s.changeRefund(ctx, by, id, func(r *Refund, _ instant.Time) error {
		if r.Status != RefundFailed {
			return problem.Refuse("invalid_transition", "cannot retry a refund that is %s", strings.ToLower(string(r.Status)))
		}
		r.Status, r.Attempt, r.Detail, r.FinishedAt = RefundPending, r.Attempt+1, "", 0
		return nil
	})
}

// changeRefund calls fn with a locked refund, and stores it if its status has changed.
func (s *Service) changeRefund(ctx context.Context, by promotion.Actor, id int64, fn func(*Refund, instant.Time) error) (Refund, error) {
	if err := checkActor(by); err != nil {
		return Refund{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Refund, error) {
		r, err := findRefund(database.Exclusive.Rows(tx, "refunds"), by, id)
		if err != nil {
			return r, err
		}
		was, now := r.Status, s.now()
		if err := fn(&r, now); err != nil || r.Status == was {
			return r, err
		}
		if err := tx.Select("status", "attempt", "detail", "finished_at").Updates(&r).Error; err != nil {
			return r, err
		}
		var log events.Log
		r.record(&log, now, by.Origin())
		return r, log.Write(tx)
	})
}
