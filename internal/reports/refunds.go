package reports

import (
	"cmp"
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// RefundFilter selects refunds. A zero field selects all.
type RefundFilter struct {
	Filter
	Status orders.RefundStatus
	// Owed selects the refunds that are pending or have failed.
	Owed bool
	// Received limits when the refunds' payments were received, which is how the ledger dates refunds.
	Received Period
	// Finished limits when the refunds got their present results.
	Finished Period
}

// statuses returns the statuses that the filter selects. The indexes are in the order of time only within a status.
func (f RefundFilter) statuses() []orders.RefundStatus {
	if f.Status != "" {
		return []orders.RefundStatus{f.Status}
	}
	if f.Owed {
		return []orders.RefundStatus{orders.RefundPending, orders.RefundFailed}
	}
	return []orders.RefundStatus{orders.RefundPending, orders.RefundSucceeded, orders.RefundFailed}
}

// byStatus starts a query on the index that has the filter's campaign or merchant, its status, and the time of the first request.
func (f RefundFilter) byStatus(db *gorm.DB, by promotion.Actor) *gorm.DB {
	q := byBestIndex(db, "refunds", indexChoice{f.PromotionID != 0, "promotion"}, indexChoice{f.oneMerchant(by), "merchant"}, indexChoice{true, "status_created"})
	return Filter{PromotionID: f.PromotionID, MerchantID: f.MerchantID}.narrow(q, by).Where("status IN ?", f.statuses())
}

// index starts a query on the best index for the filter.
func (f RefundFilter) index(db *gorm.DB, by promotion.Actor) *gorm.DB {
	if !f.pinpoints() && !f.Received.bounded() && !f.Finished.bounded() {
		return f.byStatus(db, by)
	}
	q := byBestIndex(db, "refunds", indexChoice{f.PaymentID != "", "part"}, indexChoice{f.pinpoints(), "order"},
		indexChoice{f.Finished.bounded(), "finished"}, indexChoice{true, "received"})
	if f.BuyerID != "" {
		q = q.Where("order_no IN (?)", OrderFilter{Filter: Filter{BuyerID: f.BuyerID}}.of(db, by).Select("order_no"))
	}
	return q
}

// matching narrows a query from [RefundFilter.index] to the filter, apart from the times that a list is sorted by.
func (f RefundFilter) matching(q *gorm.DB, by promotion.Actor) *gorm.DB {
	if f.Owed {
		q = q.Where("status <> ?", orders.RefundSucceeded)
	}
	return f.Finished.ofKnown(f.narrow(q, by), "finished_at").Where(&orders.Refund{OrderNo: f.OrderNo, PaymentID: f.PaymentID, Status: f.Status})
}

func (f RefundFilter) of(db *gorm.DB, by promotion.Actor) *gorm.DB {
	return f.Received.of(f.Period.of(f.matching(f.index(db, by), by), "created_at"), "received_at")
}

// order returns how the filter's list is sorted, and the period of that time.
func (f RefundFilter) order() (timeOrder[orders.Refund], Period) {
	order := timeOrder[orders.Refund]{
		table: "refunds", columns: []string{"created_at", "id"},
		time:     func(r orders.Refund) instant.Time { return r.CreatedAt },
		byKey:    func(a, b orders.Refund) int { return cmp.Compare(a.ID, b.ID) },
		campaign: func(r orders.Refund) int64 { return r.PromotionID },
	}
	if !f.Received.bounded() {
		return order, f.Period
	}
	order.columns[0], order.time = "received_at", func(r orders.Refund) instant.Time { return r.ReceivedAt }
	return order, f.Received
}

// readByRequest returns a page of the refunds in the filter's one status, by the time of their first request.
func (f RefundFilter) readByRequest(db *gorm.DB, by promotion.Actor, p pager[orders.Refund]) ([]orders.Refund, error) {
	if !f.picksCampaigns() || f.PromotionID != 0 {
		return p.read(f.matching(f.byStatus(db, by), by))
	}
	refunds, done, err := p.readNearby(f.byStatus(db, by), func(q *gorm.DB) *gorm.DB { return f.matching(q, by) })
	if err != nil || done {
		return refunds, err
	}
	campaigns, err := f.owners(by).all(db)
	if err != nil {
		return nil, err
	}
	return p.readAcross(f.matching(database.ByIndex(db, "refunds", "refunds_promotion"), by), campaigns)
}

// readByReceipt returns a page of the refunds by the time of their payments. That time has only one index, which
// is for all refunds. So if the rest of the filter selects few refunds, it is quicker to sort those.
func (f RefundFilter) readByReceipt(db *gorm.DB, by promotion.Actor, p pager[orders.Refund]) ([]orders.Refund, error) {
	q := f.Period.of(f.byStatus(db, by), "created_at").Session(&gorm.Session{})
	many, err := database.Exceeds(q, p.page.Budget())
	if err != nil {
		return nil, err
	}
	if many {
		q = f.Period.of(f.index(db, by), "created_at")
	}
	return p.read(f.matching(q, by))
}

// readFinished returns a page of the refunds that finished in a period. A retry changes that time, so the list cannot be in its order.
// Each page therefore sorts the period's entries of the index, and then reads only its own rows.
func (f RefundFilter) readFinished(db *gorm.DB, by promotion.Actor, p pager[orders.Refund]) ([]orders.Refund, error) {
	var ids []int64
	if err := p.sorted(f.of(db, by)).Limit(p.page.Limit).Pluck("id", &ids).Error; err != nil {
		return nil, err
	}
	refunds, err := database.FindIn[orders.Refund](database.InKeyOrder(db, "refunds"), "id", ids)
	slices.SortFunc(refunds, p.compare(p.page.Newest))
	return refunds, err
}

// Refunds returns a page of the refunds that match f and the actor sees, in the order of time. The list of all refunds is by id.
func (s *Service) Refunds(ctx context.Context, by promotion.Actor, f RefundFilter, page database.Page) (refunds []orders.Refund, err error) {
	db := s.db.WithContext(ctx)
	if f == (RefundFilter{}) && by.MerchantID == "" {
		err = page.Of(database.InKeyOrder(db, "refunds")).Find(&refunds).Error
		return refunds, err
	}
	order, period := f.order()
	p, err := order.pageAfterID(db, period, page)
	if err != nil {
		return nil, err
	}
	switch exist, err := f.owners(by).exist(db); {
	case !exist:
		return nil, err
	case f.pinpoints():
		return p.read(f.of(db, by))
	case f.Finished.bounded():
		return f.readFinished(db, by, p)
	case f.Received.bounded():
		return f.readByReceipt(db, by, p)
	case f.Status != "":
		return f.readByRequest(db, by, p)
	}
	// Without the snapshot, a refund could move from a status that is yet to be read into one that has been, and be missed.
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		refunds, err = database.Union(f.statuses(), page.Limit, order.compare(page.Newest), func(status orders.RefundStatus) ([]orders.Refund, error) {
			f.Status = status
			return f.readByRequest(tx, by, p)
		})
		return err
	})
	return refunds, err
}

// AnyRefunds returns a page of the refunds that match any of the filters.
func (s *Service) AnyRefunds(ctx context.Context, by promotion.Actor, filters []RefundFilter, page database.Page) ([]orders.Refund, error) {
	if slices.Contains(filters, RefundFilter{}) {
		return s.Refunds(ctx, by, RefundFilter{}, page)
	}
	order, _ := filters[0].order()
	return database.Union(filters, page.Limit, order.compare(page.Newest), func(f RefundFilter) ([]orders.Refund, error) { return s.Refunds(ctx, by, f, page) })
}

// Refund returns a refund that the actor sees.
func (s *Service) Refund(ctx context.Context, by promotion.Actor, id int64) (orders.Refund, error) {
	return orders.FindRefund(s.db.WithContext(ctx), by, id)
}

// RefundSums is the money in some refunds, by their status.
type RefundSums struct {
	RefundPendingAmount   int64 `json:"refund_pending_amount"`
	RefundFailedAmount    int64 `json:"refund_failed_amount"`
	RefundSucceededAmount int64 `json:"refund_succeeded_amount"`
}

// Owed is what the shop has yet to return.
func (r RefundSums) Owed() int64 { return r.RefundPendingAmount + r.RefundFailedAmount }

const sumsByStatus = `SUM(amount * (status = 'PENDING')) AS refund_pending_amount, SUM(amount * (status = 'FAILED')) AS refund_failed_amount,
	SUM(amount * (status = 'SUCCEEDED')) AS refund_succeeded_amount`

// RefundTime is how long a refund may be pending, from its first request, before it is overdue.
const RefundTime = 24 * instant.Hour

// Stuck counts the refunds that need a person's attention.
type Stuck struct {
	RefundsFailed  int64 `json:"refunds_failed"`
	RefundsOverdue int64 `json:"refunds_overdue" doc:"Those that are pending, and were first requested over a day ago."`
}

// Stuck counts the failed and the overdue refunds of all campaigns.
func (s *Service) Stuck(ctx context.Context) (stuck Stuck, err error) {
	db := s.db.WithContext(ctx)
	counting := func() *gorm.DB { return database.ByIndex(db, "refunds", "refunds_status_created").Select("COUNT(*)") }
	err = db.Raw("SELECT (?) AS refunds_failed, (?) AS refunds_overdue",
		counting().Where("status = ?", orders.RefundFailed), counting().Where("status = ? AND created_at < ?", orders.RefundPending, s.now()-RefundTime)).Scan(&stuck).Error
	return stuck, err
}
