package reports

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Balance says what has become of the money received in one currency. Its amounts are in minor units.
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
	return slices.SortedFunc(maps.Values(sums), func(a, b Balance) int { return cmp.Compare(a.Currency, b.Currency) })
}

// LedgerFilter selects the payments of a ledger. A zero field selects all.
type LedgerFilter struct {
	PromotionID int64
	MerchantID  string
}

// Ledger returns the balances of the payments received in each period, all as of one moment.
func (s *Service) Ledger(ctx context.Context, by promotion.Actor, f LedgerFilter, periods ...Period) (ledgers [][]Balance, err error) {
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		l := ledgerQuery{tx: tx, by: by, of: Filter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}}
		if len(periods) > 1 {
			if err := l.paidOrders().Select("COALESCE(MIN(paid_at), ?)", int64(math.MaxInt64)).Scan((*int64)(&l.heldSince)).Error; err != nil {
				return err
			}
		}
		for _, p := range periods {
			found, err := l.balances(p)
			if err != nil {
				return err
			}
			ledgers = append(ledgers, found)
		}
		return nil
	})
	return ledgers, err
}

// ledgerQuery reads a ledger's balances from one snapshot.
type ledgerQuery struct {
	tx *gorm.DB
	by promotion.Actor
	of Filter
	// heldSince is the earliest payment that is still held. A period that ends before it need not read the paid orders.
	heldSince instant.Time
}

func (l ledgerQuery) paidOrders() *gorm.DB {
	return OrderFilter{Filter: l.of, Status: orders.OrderPaid}.of(l.tx, l.by)
}

// balances returns one period's balances. It takes Earned to be whatever is neither held nor in a refund, so it
// need not read every order. Package invariants checks that this is true of each payment.
func (l ledgerQuery) balances(p Period) ([]Balance, error) {
	payments := PaymentFilter{Filter: l.of}
	payments.Period = p
	all, err := received(payments.of(l.tx, l.by).Session(&gorm.Session{}))
	if err != nil {
		return nil, err
	}
	for i := range all {
		sum := &all[i]
		l.of.Currency = sum.Currency
		if p.To == 0 || p.To > l.heldSince {
			if err := p.of(l.paidOrders(), "paid_at").Select("COALESCE(SUM(amount), 0)").Scan(&sum.Held).Error; err != nil {
				return nil, err
			}
		}
		var r RefundSums
		if err := (RefundFilter{Filter: l.of, Received: p}).of(l.tx, l.by).Select(sumsByStatus).Scan(&r).Error; err != nil {
			return nil, err
		}
		sum.RefundPending, sum.RefundFailed, sum.Refunded = r.RefundPendingAmount, r.RefundFailedAmount, r.RefundSucceededAmount
		sum.Earned = sum.Received - sum.Held - sum.RefundPending - sum.RefundFailed - sum.Refunded
	}
	return all, nil
}

// received sums payments by currency. Most shops have one currency, so it first tries without a GROUP BY, which takes 50% longer.
func received(payments *gorm.DB) (all []Balance, err error) {
	var whole struct {
		Currency, Last string
		Received       int64
	}
	err = payments.Select("MIN(currency) AS currency, MAX(currency) AS last, SUM(amount) AS received").Scan(&whole).Error
	switch {
	case err != nil || whole.Currency == "":
		return []Balance{}, err
	case whole.Currency == whole.Last:
		return []Balance{{Currency: whole.Currency, Received: whole.Received}}, nil
	}
	err = payments.Select("currency, SUM(amount) AS received").Group("currency").Order("currency").Scan(&all).Error
	return all, err
}
