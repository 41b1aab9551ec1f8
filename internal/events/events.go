// Package events records every change. One table serves as the history, the feed and the source of webhooks.
package events

import (
	"encoding/json"
	"hash/crc32"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// Type says what happened.
type Type string

// The types of event.
const (
	PromotionCreated Type = "promotion.created"
	PromotionUpdated Type = "promotion.updated"
	PromotionOpened  Type = "promotion.opened"
	PromotionPaused  Type = "promotion.paused"
	PromotionResumed Type = "promotion.resumed"
	PromotionClosed  Type = "promotion.closed"
	PromotionDeleted Type = "promotion.deleted"

	PromotionApproved  Type = "promotion.approved"
	PromotionRejected  Type = "promotion.rejected"
	PromotionAnnounced Type = "promotion.announced"
	PromotionStarting  Type = "promotion.starting"
	PromotionEnding    Type = "promotion.ending"

	GoodsSoldOut Type = "goods.sold_out"
	GoodsStopped Type = "goods.stopped"

	PlatformSaleCreated    Type = "platform_sale.created"
	PlatformSaleUpdated    Type = "platform_sale.updated"
	PlatformSalePaused     Type = "platform_sale.paused"
	PlatformSaleResumed    Type = "platform_sale.resumed"
	PlatformSaleTerminated Type = "platform_sale.terminated"
	PlatformSaleDeleted    Type = "platform_sale.deleted"

	TeamForming     Type = "team.forming"
	TeamExpiring    Type = "team.expiring"
	TeamSucceeded   Type = "team.succeeded"
	TeamFailed      Type = "team.failed"
	TeamCancelled   Type = "team.cancelled"
	OrderPlaced     Type = "order.placed"
	OrderUpdated    Type = "order.updated"
	OrderPaid       Type = "order.paid"
	OrderConfirmed  Type = "order.confirmed"
	OrderCancelled  Type = "order.cancelled"
	RefundRequested Type = "refund.requested"
	RefundSucceeded Type = "refund.succeeded"
	RefundFailed    Type = "refund.failed"

	BuyerErased Type = "buyer.erased"

	HoldStarted Type = "deadline_hold.started"
	HoldEnded   Type = "deadline_hold.ended"

	TaskDead          Type = "task.dead"
	ScheduleFailing   Type = "schedule.failing"
	ScheduleRecovered Type = "schedule.recovered"
	WebhookFailing    Type = "webhook.failing"
	WebhookRecovered  Type = "webhook.recovered"
)

// Types lists every type of event.
var Types = []Type{
	PromotionCreated, PromotionUpdated, PromotionOpened, PromotionPaused, PromotionResumed, PromotionClosed, PromotionDeleted,
	PromotionApproved, PromotionRejected, PromotionAnnounced, PromotionStarting, PromotionEnding, GoodsSoldOut, GoodsStopped,
	PlatformSaleCreated, PlatformSaleUpdated, PlatformSalePaused, PlatformSaleResumed, PlatformSaleTerminated, PlatformSaleDeleted,
	TeamForming, TeamExpiring, TeamSucceeded, TeamFailed, TeamCancelled, OrderPlaced, OrderUpdated, OrderPaid, OrderConfirmed, OrderCancelled,
	RefundRequested, RefundSucceeded, RefundFailed, BuyerErased, HoldStarted, HoldEnded,
	TaskDead, ScheduleFailing, ScheduleRecovered, WebhookFailing, WebhookRecovered,
}

// System is the actor of a change that no person or program asked for.
const System = "system"

// Origin is who or what made a change.
type Origin struct {
	Actor       string         `json:"actor"`
	Reason      string         `json:"reason"`
	ScheduledAt instant.Time   `json:"scheduled_at,omitempty" doc:"The planned time, if a task made the change."`
	WokenBy     trigger.Source `json:"woken_by,omitempty" enum:"timer,sweep"`
}

// Firing returns the origin of a change that a task makes.
func Firing(task trigger.Task) Origin {
	return Origin{Actor: System, ScheduledAt: instant.Of(task.Due), WokenBy: task.WokenBy}
}

// Subject names the object that an event is about, and the objects that it belongs to.
type Subject struct {
	MerchantID  string `json:"merchant_id,omitempty"`
	PromotionID int64  `json:"promotion_id,omitempty"`
	TeamID      int64  `json:"team_id,omitempty"`
	OrderNo     string `json:"order_no,omitempty"`
	RefundID    int64  `json:"refund_id,omitempty" gorm:"column:refund"`
	// PlatformSaleID is set only on events about the platform sale itself.
	PlatformSaleID int64 `json:"platform_sale_id,omitempty" gorm:"-"`
}

// stored returns the subject as it is stored. History has only one index, which is on the campaign and the team.
// A platform sale, or an order with no team, is stored with a negative team id, so that the index finds it too.
func (s Subject) stored() Subject {
	switch {
	case s.TeamID != 0:
	case s.PlatformSaleID != 0:
		s.TeamID = -s.PlatformSaleID
	case s.OrderNo != "":
		s.TeamID = -1 - int64(crc32.ChecksumIEEE([]byte(s.OrderNo)))
	}
	return s
}

// Event records one change.
type Event struct {
	ID         int64        `json:"id"`
	Seq        int64        `json:"-" gorm:"->"`
	Type       Type         `json:"type"`
	OccurredAt instant.Time `json:"occurred_at"`
	Origin
	Subject
	Data json.RawMessage `json:"data" doc:"The object after the change, without its goods or members."`
	// Detail repeats the fields that an edit or a close adds to Data. AfterFind fills it in.
	Detail `gorm:"-"`
}

// Detail is what an event says in addition to its object.
type Detail struct {
	Changes map[string]Change `json:"changes,omitempty" doc:"On each type that ends in updated, by field. Also in data."`
	Cause   string            `json:"cause,omitempty" enum:"ended,terminated,missed,not_approved" doc:"On promotion.closed. Also in data."`
}

// Change is one field before and after an edit.
type Change struct {
	Old json.RawMessage `json:"old"`
	New json.RawMessage `json:"new"`
}

// PauseField names the [Change] by which a campaign that is not selling learns that its platform sale has been paused or resumed.
const PauseField = "platform_sale_paused"

// AfterFind decodes the stored subject, and fills in the detail. gorm calls it.
func (e *Event) AfterFind(*gorm.DB) error {
	if e.TeamID < 0 && e.PromotionID == 0 {
		e.PlatformSaleID = -e.TeamID
	}
	e.TeamID = max(e.TeamID, 0)
	if e.Type != PromotionUpdated && e.Type != PromotionClosed && e.Type != OrderUpdated && e.Type != PlatformSaleUpdated {
		return nil
	}
	return json.Unmarshal(e.Data, &e.Detail)
}

// Log gathers a transaction's events, to write them in one statement.
type Log struct {
	events []Event
	err    error
}

// Add records an event, with a copy of the object as it is at this moment.
func (l *Log) Add(what Type, at instant.Time, origin Origin, subject Subject, object any) {
	l.Reserve()(what, at, origin, subject, object)
}

// Recorder is a function like [Log.Add].
type Recorder func(what Type, at instant.Time, origin Origin, subject Subject, object any)

// Reserve keeps the next place in the log for an event whose object has no id yet. Call the result before [Log.Write].
func (l *Log) Reserve() Recorder {
	place := len(l.events)
	l.events = append(l.events, Event{})
	return func(what Type, at instant.Time, origin Origin, subject Subject, object any) {
		data, err := json.Marshal(object)
		if err != nil {
			l.err = err
		}
		l.events[place] = Event{Type: what, OccurredAt: at, Origin: origin, Subject: subject.stored(), Data: data}
	}
}

// columns are those of an event, apart from its id and its place in the feed. [Log.Write] and [ByID] both go by their order.
const columns = "type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund, data"

// Write inserts the events. The transaction must hold their objects' locks, which keeps each object's events in order.
func (l *Log) Write(tx *gorm.DB) error {
	if l.err != nil {
		return l.err
	}
	return database.InsertValues(tx, "events ("+columns+")", l.events, func(row *database.Row, e Event) {
		row.Text(string(e.Type)).Int(int64(e.OccurredAt)).Text(e.Actor).Text(e.Reason).Int(int64(e.ScheduledAt)).Text(string(e.WokenBy))
		row.Text(e.MerchantID).Int(e.PromotionID).Int(e.TeamID).Text(e.OrderNo).Int(e.RefundID).Bytes(e.Data)
	})
}
