package erasure

import (
	"cmp"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
)

// checkInactive refuses an erasure while the shop may still need to know whose some orders are.
func checkInactive(db *gorm.DB, some []*orders.Order) error {
	if i := slices.IndexFunc(some, unfinished); i >= 0 {
		return problem.Refuse("buyer_active", "has the order %q, which is not finished", some[i].OrderNo).At("buyer_id")
	}
	owed, err := database.FindIn[string](refundsByOrder(db).Select("order_no").Where("status <> ?", orders.RefundSucceeded), "order_no", numbers(some))
	if err != nil || len(owed) > 0 {
		return cmp.Or[error](err, problem.Refuse("buyer_active", "is owed a refund for the order %q", cmp.Or(owed...)).At("buyer_id"))
	}
	about, err := database.Scan[events.Event](histories(db, some).Select("id, seq, type, occurred_at").Where("order_no IN ?", numbers(some)))
	if err != nil {
		return err
	}
	waiting, err := webhook.Awaiting(db, about)
	if err != nil || waiting == 0 {
		return err
	}
	return problem.Refuse("buyer_active", "has an event that waits for delivery to webhook %d", waiting).At("buyer_id")
}

func unfinished(o *orders.Order) bool {
	return o.Status == orders.OrderUnpaid || o.Status == orders.OrderPaid
}

func numbers(some []*orders.Order) (all []string) {
	for _, o := range some {
		all = append(all, o.OrderNo)
	}
	return all
}

func refundsByOrder(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "refunds", "refunds_order") }

// histories starts a query of the events of some orders. It also selects the other events of their teams.
func histories(db *gorm.DB, some []*orders.Order) *gorm.DB {
	var subjects []events.Subject
	for _, o := range some {
		subjects = append(subjects, events.Subject{PromotionID: o.PromotionID, TeamID: o.TeamID, OrderNo: o.OrderNo})
	}
	return events.Around(db, subjects)
}
