package reports

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Received is an order's part of a payment, as it was recorded. Its JSON is what the API shows.
type Received struct {
	ID             string         `json:"payment_id" doc:"A payment for several orders has an item for each."`
	Part           int            `json:"-"`
	OrderID        int64          `json:"-"`
	OrderNo        string         `json:"order_no" gorm:"-"`
	PromotionID    int64          `json:"promotion_id"`
	MerchantID     string         `json:"merchant_id"`
	BuyerID        string         `json:"buyer_id" gorm:"-"`
	Amount         int64          `json:"amount" doc:"It is held_amount + earned_amount + refunded_amount."`
	HeldAmount     int64          `json:"held_amount" gorm:"-" doc:"While the order's team is forming."`
	EarnedAmount   int64          `json:"earned_amount" gorm:"-"`
	RefundedAmount int64          `json:"refunded_amount" gorm:"-" doc:"In refunds of any status."`
	Currency       string         `json:"currency"`
	Outcome        orders.Outcome `json:"outcome" gorm:"-" enum:"accepted,refund_requested,not_accepted" doc:"When it arrived."`
	ReceivedAt     instant.Time   `json:"received_at" doc:"By pintuan."`
	PaidAt         instant.Time   `json:"paid_at" doc:"The provider's time, if the notice gave it."`

	// RefundStatus says how far the refund of a payment that was not accepted has come.
	RefundStatus orders.RefundStatus `json:"-" gorm:"-"`
}

// TableName tells gorm which table to read.
func (Received) TableName() string { return "payments" }

// derive fills in the fields that come from the part's order.
func (p *Received) derive(o *orders.Order) {
	p.OrderNo, p.BuyerID, p.Outcome = o.OrderNo, o.BuyerID, o.OutcomeOf(p.ID, p.Amount)
	switch {
	case p.Outcome == orders.Accepted && o.Status == orders.OrderPaid:
		p.HeldAmount = p.Amount
	case p.Outcome == orders.Accepted && o.Status == orders.OrderConfirmed:
		p.EarnedAmount = p.Amount - o.RefundedAmount
	}
	p.RefundedAmount = p.Amount - p.HeldAmount - p.EarnedAmount
}

// PaymentState is where the money of an accepted payment is.
type PaymentState string

// The money is held while the team is forming. Once the order is confirmed, it is earned, less any after-sale refunds.
const (
	Held   PaymentState = "held"
	Earned PaymentState = "earned"
)

// PaymentFilter selects the parts of payments. A zero field selects all.
type PaymentFilter struct {
	Filter
	State PaymentState
	// Paid limits the provider's time of payment.
	Paid Period
}

// orders returns the filter of the payments' orders.
func (f PaymentFilter) orders() OrderFilter {
	return OrderFilter{
		Filter: Filter{PromotionID: f.PromotionID, OrderNo: f.OrderNo, BuyerID: f.BuyerID},
		Status: map[PaymentState]orders.OrderStatus{Held: orders.OrderPaid, Earned: orders.OrderConfirmed}[f.State],
	}
}

func paymentsByOrder(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "payments", "payments_order") }

// index starts a query on the best index for the filter.
func (f PaymentFilter) index(db *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.OrderNo != "" || f.BuyerID != "" {
		return paymentsByOrder(db).Where("order_id IN (?)", f.orders().of(db, promotion.Actor{}).Select("id"))
	}
	if f.PaymentID != "" {
		return db.Table("payments")
	}
	return byBestIndex(db, "payments",
		indexChoice{f.Paid.bounded(), "paid"}, indexChoice{f.PromotionID != 0, "promotion"}, indexChoice{f.oneMerchant(by), "merchant"}, indexChoice{true, "received"})
}

// matching narrows a query from [PaymentFilter.index] to the filter, apart from the time of receipt.
func (f PaymentFilter) matching(q *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.PaymentID != "" {
		q = q.Where("payments.id = ?", f.PaymentID)
	}
	if f.State != "" {
		q = q.Where("(SELECT payment_id = payments.id AND status = ? FROM orders WHERE orders.id = order_id)", f.orders().Status)
	}
	return f.Paid.ofKnown(f.narrow(q, by), "paid_at")
}

func (f PaymentFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	return f.Period.of(f.matching(f.index(db, by), by), "received_at")
}

var byReceipt = timeOrder[Received]{
	table: "payments", columns: []string{"received_at", "id", "part"},
	time:     func(p Received) instant.Time { return p.ReceivedAt },
	byKey:    func(a, b Received) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Part, b.Part)) },
	campaign: func(p Received) int64 { return p.PromotionID },
}

// order returns how the filter's list is sorted, and the period of that time.
func (f PaymentFilter) order() (timeOrder[Received], Period) {
	if !f.Paid.bounded() {
		return byReceipt, f.Period
	}
	byPaying := byReceipt
	byPaying.columns, byPaying.time = []string{"paid_at", "id", "part"}, func(p Received) instant.Time { return p.PaidAt }
	return byPaying, f.Paid
}

// read returns a page of the parts as they are stored.
func (f PaymentFilter) read(db *gorm.DB, by promotion.Actor, p pager[Received]) ([]Received, error) {
	if exist, err := f.owners(by).exist(db); !exist {
		return nil, err
	}
	if f.Paid.bounded() {
		return p.read(f.of(db, by))
	}
	if f.pinpoints() || f.State == "" && (!f.picksCampaigns() || f.PromotionID != 0) {
		return p.read(f.matching(f.index(db, by), by))
	}
	scope := PaymentFilter{Filter: Filter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}}
	parts, done, err := p.readNearby(scope.of(db, by), func(q *gorm.DB) *gorm.DB { return f.matching(q, by) })
	if err != nil || done {
		return parts, err
	}
	paid := f.orders()
	paid.PlatformSaleID, paid.MerchantID, paid.Currency = f.PlatformSaleID, f.MerchantID, f.Currency
	campaigns, err := paid.campaigns(db, by, p.page)
	if err != nil {
		return nil, err
	}
	if f.State == "" {
		return f.readAcross(db, by, p, campaigns)
	}
	return f.readState(db, by, p, campaigns)
}

func (f PaymentFilter) readAcross(db *gorm.DB, by promotion.Actor, p pager[Received], campaigns []int64) ([]Received, error) {
	return p.readAcross(f.matching(database.ByIndex(db, "payments", "payments_promotion"), by), campaigns)
}

// readState merges the page from some campaigns. A state is the order's, so no index of payments has it.
// Where a campaign has few orders in the state, it starts from those. Elsewhere it tests the payments in turn.
func (f PaymentFilter) readState(db *gorm.DB, by promotion.Actor, p pager[Received], campaigns []int64) ([]Received, error) {
	few := p.page.Budget()
	if f.State == Earned { // Most payments are, so testing them soon fills a page.
		few = p.page.Limit
	}
	type order struct{ ID, PromotionID int64 }
	var large []int64
	first := shortlist[Received]{limit: p.page.Limit, compare: p.compare(p.page.Newest)}
	slices.Sort(campaigns)
	err := skim(campaigns, few, func(o *order) int64 { return o.PromotionID }, func(some []int64, n int) ([]*order, error) {
		found, err := database.Scan[order](database.ByIndex(db, "orders", "orders_status").Select("id, promotion_id").
			Where("status = ? AND promotion_id IN ?", f.orders().Status, some).Order("promotion_id").Limit(n))
		if err != nil {
			return nil, err
		}
		byCampaign := map[int64][]int64{}
		for _, o := range found {
			byCampaign[o.PromotionID] = append(byCampaign[o.PromotionID], o.ID)
		}
		var ids []int64
		for campaign, its := range byCampaign {
			if len(its) < few {
				ids = append(ids, its...)
			} else {
				large = append(large, campaign)
			}
		}
		parts, err := p.read(f.matching(paymentsByOrder(db).Where("order_id IN ?", ids), by))
		first.add(parts)
		return found, err
	})
	if err != nil {
		return nil, err
	}
	if last, full := first.last(); full {
		p = p.until(last.ReceivedAt)
	}
	parts, err := f.readAcross(db, by, p, large)
	first.add(parts)
	return first.rows, err
}

// PaymentPage selects a page of payments. They are in the order of receipt, or of the provider's time if the filter limits that.
type PaymentPage struct {
	// After is the [Received.Cursor] of the last part of the page before.
	After  string
	Limit  int
	Newest bool // reverses the order
}

const paymentCursor = "%d %d %q"

// Cursor is the part's place in a list.
func (p Received) Cursor() string { return writeCursor(paymentCursor, p.ReceivedAt, p.Part, p.ID) }

// pager returns the pager of a page of the filter's list.
func (f PaymentFilter) pager(db *gorm.DB, page PaymentPage) (pager[Received], error) {
	var last Received
	if err := readCursor(page.After, paymentCursor, &last.ReceivedAt, &last.Part, &last.ID); err != nil {
		return pager[Received]{}, err
	}
	order, period := f.order()
	if f.Paid.bounded() && last.ID != "" {
		err := db.Table("payments").Where("id = ? AND part = ?", last.ID, last.Part).Pluck("paid_at", (*int64)(&last.PaidAt)).Error
		if err != nil || last.PaidAt == 0 {
			return pager[Received]{}, cmp.Or(err, errCursor)
		}
	}
	at := order.time(last)
	return order.pageAfter(at, gorm.Expr("(?, ?, ?)", at, last.ID, last.Part), period, database.Page{Limit: page.Limit, Newest: page.Newest}), nil
}

// Payments returns a page of the parts that match f and the actor sees.
func (s *Service) Payments(ctx context.Context, by promotion.Actor, f PaymentFilter, page PaymentPage) (parts []Received, err error) {
	db := s.db.WithContext(ctx)
	p, err := f.pager(db, page)
	if err != nil {
		return nil, err
	}
	parts, err = f.read(db, by, p)
	if err != nil {
		return nil, err
	}
	byOrder := map[int64][]*Received{}
	for i, p := range parts {
		byOrder[p.OrderID] = append(byOrder[p.OrderID], &parts[i])
	}
	found, err := database.FindIn[*orders.Order](db.Select("id, order_no, buyer_id, status, payment_id, refunded_amount"), "id", slices.Collect(maps.Keys(byOrder)))
	for _, o := range found {
		for _, p := range byOrder[o.ID] {
			p.derive(o)
		}
	}
	if err != nil {
		return nil, err
	}
	return parts, addRefundStatuses(db, parts)
}

// addRefundStatuses fills in RefundStatus. It sends no query if all the parts were accepted.
func addRefundStatuses(db *gorm.DB, parts []Received) error {
	refused, ids := map[[2]string]*Received{}, []string{}
	for i, p := range parts {
		if p.Outcome == orders.RefundRequested {
			refused[[2]string{p.ID, p.OrderNo}], ids = &parts[i], append(ids, p.ID)
		}
	}
	refunds, err := database.FindIn[orders.Refund](database.ByIndex(db, "refunds", "refunds_part").Select("payment_id, order_no, status"), "payment_id", ids)
	for _, r := range refunds {
		if p := refused[[2]string{r.PaymentID, r.OrderNo}]; p != nil {
			p.RefundStatus = r.Status
		}
	}
	return err
}

// AnyPayments returns a page of the parts that match any of the filters.
func (s *Service) AnyPayments(ctx context.Context, by promotion.Actor, filters []PaymentFilter, page PaymentPage) ([]Received, error) {
	order, _ := filters[0].order()
	return database.Union(filters, page.Limit, order.compare(page.Newest), func(f PaymentFilter) ([]Received, error) { return s.Payments(ctx, by, f, page) })
}
