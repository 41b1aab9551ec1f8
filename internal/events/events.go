// Package events owns the record of every change. Its one table is the history,
// the feed and the source of webhooks.
package events

import (
	"encoding/json"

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
	TeamForming      Type = "team.forming"
	TeamSucceeded    Type = "team.succeeded"
	TeamFailed       Type = "team.failed"
	TeamCancelled    Type = "team.cancelled"
	OrderPlaced      Type = "order.placed"
	OrderUpdated     Type = "order.updated"
	OrderPaid        Type = "order.paid"
	OrderConfirmed   Type = "order.confirmed"
	OrderCancelled   Type = "order.cancelled"
	RefundRequested  Type = "refund.requested"
	RefundSucceeded  Type = "refund.succeeded"
	RefundFailed     Type = "refund.failed"
	TaskDead         Type = "task.dead"
)

// Types lists them all.
var Types = []Type{
	PromotionCreated, PromotionUpdated, PromotionOpened, PromotionPaused, PromotionResumed, PromotionClosed, PromotionDeleted,
	TeamForming, TeamSucceeded, TeamFailed, TeamCancelled, OrderPlaced, OrderUpdated, OrderPaid, OrderConfirmed, OrderCancelled,
	RefundRequested, RefundSucceeded, RefundFailed, TaskDead,
}

// System is the actor of what no person or program asked for.
const System = "system"

// Origin is who or what made a change.
type Origin struct {
	Actor       string         `json:"actor"`
	Reason      string         `json:"reason"`
	ScheduledAt instant.Time   `json:"scheduled_at,omitempty" doc:"The planned time, if a task made the change."`
	WokenBy     trigger.Source `json:"woken_by,omitempty" enum:"timer,sweep"`
}

// Firing is the origin of what a task does.
func Firing(task trigger.Task) Origin {
	return Origin{Actor: System, ScheduledAt: instant.Of(task.Due), WokenBy: task.WokenBy}
}

// Subject is what an event is about, with all that it belongs to.
type Subject struct {
	MerchantID  string `json:"merchant_id,omitempty"`
	PromotionID int64  `json:"promotion_id,omitempty"`
	TeamID      int64  `json:"team_id,omitempty"`
	OrderNo     string `json:"order_no,omitempty"`
	RefundID    int64  `json:"refund_id,omitempty"`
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
	// Detail repeats what an edit or a close adds to Data. Reading fills it in.
	Detail `gorm:"-"`
}

// Detail is what an event says beyond its object.
type Detail struct {
	Changes map[string]Change `json:"changes,omitempty" doc:"On promotion.updated and order.updated, by field. Also in data."`
	Cause   string            `json:"cause,omitempty" enum:"ended,terminated,missed" doc:"On promotion.closed. Also in data."`
}

// Change is one field before and after an edit.
type Change struct {
	Old json.RawMessage `json:"old"`
	New json.RawMessage `json:"new"`
}

// AfterFind is gorm's hook.
func (e *Event) AfterFind(*gorm.DB) error {
	if e.Type != PromotionUpdated && e.Type != PromotionClosed && e.Type != OrderUpdated {
		return nil
	}
	return json.Unmarshal(e.Data, &e.Detail)
}

// Log gathers a transaction's events, to write them in one statement.
type Log struct {
	events []Event
	err    error
}

// Add records that something happened to an object, as it is at this moment.
func (l *Log) Add(what Type, at instant.Time, origin Origin, subject Subject, object any) {
	data, err := json.Marshal(object)
	if err != nil {
		l.err = err
	}
	l.events = append(l.events, Event{Type: what, OccurredAt: at, Origin: origin, Subject: subject, Data: data})
}

// Write inserts the events. The transaction must hold their objects' locks,
// which is what keeps each object's events in order.
func (l *Log) Write(tx *gorm.DB) error {
	if l.err != nil {
		return l.err
	}
	return database.Insert(tx.Session(&gorm.Session{SkipHooks: true}), l.events)
}
