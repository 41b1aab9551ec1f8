package orders

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/promotion"
)

// Balance is where the money is that was received in one currency, in its minor units.
type Balance struct {
	Currency      string `json:"currency"`
	Received      int64  `json:"received" doc:"It is the sum of the other five."`
	Held          int64  `json:"held" doc:"For orders whose teams are forming."`
	Earned        int64  `json:"earned" doc:"For confirmed orders, less their after-sale refunds."`
	RefundPending int64  `json:"refund_pending"`
	RefundFailed  int64  `json:"refund_failed"`
	Refunded      int64  `json:"refunded" doc:"What the shop has reported as returned."`
}

// Total adds balances up, by currency.
func Total(all []Balance) []Balance {
	sums := map[string]Balance{}
	for _, b := range all {
		s := sums[b.Currency]
		sums[b.Currency] = Balance{
			b.Currency, s.Received + b.Received, s.Held + b.Held, s.Earned + b.Earned,
			s.RefundPending + b.RefundPending, s.RefundFailed + b.RefundFailed, s.Refunded + b.Refunded,
		}
	}
	return each(slices.Sorted(maps.Keys(sums)), func(currency string) Balance { return sums[currency] })
}

// LedgerFilter selects the payments of a ledger. A zero field selects all.
type LedgerFilter struct {
	PromotionID int64
	MerchantID  string
}

// Ledger returns the balances of the payments received in each period, all as of one moment.
func (s *Service) Ledger(ctx context.Context, by promotion.Actor, f LedgerFilter, periods ...Period) (ledgers [][]Balance, err error) {
	if err := s.fillIn(ctx); err != nil {
		return nil, err
	}
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		for _, p := range periods {
			found, err := balances(tx, by, Filter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}, p)
			if err != nil {
				return err
			}
			ledgers = append(ledgers, found)
		}
		return nil
	})
	return ledgers, err
}

// balances takes what is earned to be the rest, which spares it a look at every
// order. Package audit proves that for each payment.
func balances(tx *gorm.DB, by promotion.Actor, f Filter, p Period) ([]Balance, error) {
	paid := f
	paid.Period = p
	var all []Balance
	err := PaymentFilter{Filter: paid}.of(tx, by).Select("currency, SUM(amount) AS received").Group("currency").Order("currency").Scan(&all).Error
	if err != nil || len(all) == 0 {
		return []Balance{}, err
	}
	for i := range all {
		b := &all[i]
		f.Currency = b.Currency
		err := p.of(OrderFilter{Filter: f, Status: OrderPaid}.of(tx, by), "paid_at").Select("COALESCE(SUM(amount), 0)").Scan(&b.Held).Error
		if err != nil {
			return nil, err
		}
		var r RefundSums
		if err := (RefundFilter{Filter: f, Received: p}).of(tx, by).Select(sumsByStatus).Scan(&r).Error; err != nil {
			return nil, err
		}
		b.RefundPending, b.RefundFailed, b.Refunded = r.RefundPendingAmount, r.RefundFailedAmount, r.RefundSucceededAmount
		b.Earned = b.Received - b.Held - b.RefundPending - b.RefundFailed - b.Refunded
	}
	return all, nil
}
