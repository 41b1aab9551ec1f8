package orders

import (
	"cmp"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// OrderStatus is where an order is in its life.
type OrderStatus string

// A paid order waits for its team, and a confirmed one is to be shipped.
const (
	OrderUnpaid    OrderStatus = "UNPAID"
	OrderPaid      OrderStatus = "PAID"
	OrderConfirmed OrderStatus = "CONFIRMED"
	OrderCancelled OrderStatus = "CANCELLED"
)

// liveStatuses are those of an order that can still be cancelled.
var liveStatuses = []OrderStatus{OrderUnpaid, OrderPaid}

func (o *Order) live() bool { return o.Status == OrderUnpaid || o.Status == OrderPaid }

// Reason is why an order was cancelled, or a payment refunded.
type Reason string

// The last four reasons apply only to refunds.
const (
	Timeout          Reason = "timeout"
	Requested        Reason = "requested"
	TeamFailure      Reason = "team_failed"
	TeamClosed       Reason = "team_closed" // the team succeeded while this order was unpaid
	Terminated       Reason = "terminated"
	LatePayment      Reason = "late_payment"
	DuplicatePayment Reason = "duplicate_payment"
	WrongAmount      Reason = "wrong_amount"
	AfterSale        Reason = "after_sale"
)

// Order is one buyer's units of a SKU. In a group-buy, it is also a seat in a team.
// It is a row of the table orders, and its JSON is what events and the API show.
type Order struct {
	ID               int64              `json:"id"`
	OrderNo          string             `json:"order_no"`
	PromotionID      int64              `json:"promotion_id"`
	MerchantID       string             `json:"merchant_id"`
	TeamID           int64              `json:"team_id" doc:"0 in a flash sale."`
	TeamSize         int64              `json:"team_size" doc:"The tier, or 0 in a flash sale."`
	BuyerID          string             `json:"buyer_id"`
	SKU              string             `json:"sku"`
	Quantity         int64              `json:"quantity"`
	UnitPrice        int64              `json:"unit_price" gorm:"-" doc:"The tier's price."`
	LeaderDiscount   int64              `json:"leader_discount" doc:"What the leader's price takes off one unit."`
	GoodsAmount      int64              `json:"goods_amount" gorm:"-" doc:"The unit price times the quantity, less the leader's discount."`
	ShippingAmount   int64              `json:"shipping_amount"`
	DiscountAmount   int64              `json:"discount_amount"`
	PlatformDiscount int64              `json:"platform_discount_amount" gorm:"column:platform_discount_amount" doc:"The part of the discount that the platform pays for."`
	Amount           int64              `json:"amount" doc:"What is to be paid: goods + shipping - discount, in the currency's minor units."`
	Currency         string             `json:"currency"`
	Status           OrderStatus        `json:"status" enum:"UNPAID,PAID,CONFIRMED,CANCELLED"`
	CancelReason     Reason             `json:"cancel_reason,omitempty" enum:"timeout,requested,team_failed,team_closed,terminated"`
	PaymentID        string             `json:"payment_id,omitempty" doc:"The payment that was accepted."`
	RefundedAmount   int64              `json:"refunded_amount" doc:"The sum of its after-sale refunds, in any status."`
	ReturnedQuantity int64              `json:"returned_quantity" doc:"The units of those."`
	PayBy            instant.Time       `json:"pay_by" gorm:"-" doc:"Charge the buyer only before this instant. In a group-buy, it follows the campaign's end."`
	GraceEndsAt      instant.Time       `json:"grace_ends_at" gorm:"-" doc:"Until then, or the end of a deadline hold, the notice of a payment made before pay_by is accepted."`
	CreatedAt        instant.Time       `json:"created_at"`
	PaidAt           instant.Time       `json:"paid_at"`
	FinishedAt       instant.Time       `json:"finished_at"`
	Metadata         promotion.Metadata `json:"metadata"`
	Identities       Identities         `json:"identities,omitempty" gorm:"-" doc:"Events leave them out, and so do the replies to a merchant."`

	// StoredIdentities has the identities as JSON, or is empty.
	StoredIdentities string `json:"-" gorm:"column:identities"`
	// These keep the amounts of the checkout, so that a repeat of it is recognised after an edit.
	PlacedShipping         int64 `json:"-"`
	PlacedDiscount         int64 `json:"-"`
	PlacedPlatformDiscount int64 `json:"-"`
	// Deadline is the order's own time limit. PayBy may be earlier, because of the campaign's end, rejection or termination.
	Deadline instant.Time `json:"-"`
	// Grace is the campaign's pay_grace_seconds at the time of the checkout, in milliseconds.
	Grace instant.Time `json:"-"`
	// TimeoutTask is the key of the task that looks at the order when its grace ends. It shares the task with orders that were placed with it.
	TimeoutTask int64 `json:"-"`
	// Founder says that this order opened the team. Leader says that it leads the team now.
	Founder bool `json:"-"`
	Leader  bool `json:"-"`
	// AnyTeam says that its checkout asked for any team.
	AnyTeam bool `json:"-"`
}

// derive fills in the fields that are not stored.
func (o *Order) derive(p *promotion.Promotion) {
	o.GoodsAmount = pricing.FromTotal(o.Amount, o.ShippingAmount, o.DiscountAmount).Goods
	o.UnitPrice, o.TeamSize = (o.GoodsAmount+o.LeaderDiscount)/o.Quantity, cmp.Or(o.TeamSize, p.TeamSize) // Earlier releases stored no size.
	o.PayBy, o.GraceEndsAt = o.deadline(p), o.deadline(p)+o.Grace
	if stopped := o.stoppedAt(p); stopped != 0 {
		o.PayBy, o.GraceEndsAt = min(o.PayBy, stopped), min(o.GraceEndsAt, stopped)
	}
	if _, at := stopOf(p, o.SKU); at != 0 {
		o.PayBy, o.GraceEndsAt = min(o.PayBy, at), min(o.GraceEndsAt, at)
	}
}

// DeriveOrders fills in the fields that are not stored, for orders that were read outside a change and are for an actor to see.
func DeriveOrders(db *gorm.DB, by promotion.Actor, orders []Order) error {
	found, err := campaigns(db, each(orders, func(o Order) int64 { return o.PromotionID }))
	for i, o := range orders {
		orders[i] = o.ShownTo(by)
		if p := found[o.PromotionID]; p != nil {
			orders[i].derive(p)
		}
	}
	return err
}

// deadline returns what PayBy is if the campaign is not rejected or terminated first.
func (o *Order) deadline(p *promotion.Promotion) instant.Time {
	if p.Kind.HasTeams() {
		return min(o.Deadline, p.EndsAt)
	}
	return o.Deadline
}

// stoppedAt returns when a rejection or a termination of the campaign made the order unpayable, or 0 if none has.
func (o *Order) stoppedAt(p *promotion.Promotion) instant.Time {
	if o.CreatedAt <= p.RejectedAt || !p.Approved() {
		return p.RejectedAt
	}
	return terminatedAt(p)
}

// OrderNotFound is the refusal for an order that does not exist, or that the actor does not see.
func OrderNotFound(orderNo string) error { return problem.NotFound("there is no order %q", orderNo) }

func (o *Order) subject() events.Subject {
	return events.Subject{MerchantID: o.MerchantID, PromotionID: o.PromotionID, TeamID: o.TeamID, OrderNo: o.OrderNo}
}

func teamsByStatus(db *gorm.DB) *gorm.DB  { return database.ByIndex(db, "teams", "teams_status") }
func ordersByStatus(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "orders", "orders_status") }
func ordersByID(db *gorm.DB) *gorm.DB     { return database.ByKey(db, "orders") }
func ordersByNumber(db *gorm.DB) *gorm.DB { return database.ByIndex(db, "orders", "orders_no") }
func ordersByTeam(db *gorm.DB) *gorm.DB   { return database.ByIndex(db, "orders", "orders_team") }
func ordersByBuyer(db *gorm.DB) *gorm.DB  { return database.ByIndex(db, "orders", "orders_buyer") }
func ordersByTask(db *gorm.DB) *gorm.DB   { return database.ByIndex(db, "orders", "orders_timeout") }
