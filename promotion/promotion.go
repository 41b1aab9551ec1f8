// Package promotion owns campaigns: the table of their terms, their state machine, and the
// tasks that open and close them.
//
// Whatever writes takes the caller's transaction, so that it can commit along
// with other work. The caller rolls back on an error, and retries a deadlock.
package promotion

import (
	"strconv"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// The executors of a campaign's tasks, whose key is the campaign's id in decimal.
const (
	OpenExecutor   = "promotion.open"
	CloseExecutor  = "promotion.close"
	SettleExecutor = "promotion.settle"
)

// Promotion is a group-buy campaign. Its JSON is what events and the API show.
type Promotion struct {
	ID      int64 `json:"id"`
	Version int64 `json:"version" doc:"Raised by every edit and transition, but not by sales."`
	Terms
	State
	// AllowedActions is as of the moment that the campaign was read.
	AllowedActions []Action   `json:"allowed_actions" gorm:"-" enum:"start,pause,resume,terminate"`
	CreatedAt      Time       `json:"created_at"`
	OpenedAt       Time       `json:"opened_at"`
	ClosedAt       Time       `json:"closed_at"`
	CloseCause     CloseCause `json:"close_cause,omitempty" enum:"ended,terminated,missed"`
}

// Actor is who asks for something, and why.
type Actor struct {
	Name string
	// MerchantID, if set, confines the actor to that merchant's campaigns.
	MerchantID string
	Reason     string
}

// Sees reports whether a merchant's campaigns exist, as far as the actor knows.
func (a Actor) Sees(merchantID string) bool { return a.MerchantID == "" || a.MerchantID == merchantID }

// Origin is how the actor's changes are recorded.
func (a Actor) Origin() Origin { return Origin{Actor: a.Name, Reason: a.Reason} }

// Service runs campaigns on a task engine, by that engine's clock.
type Service struct{ tasks *trigger.TimeTrigger }

// New returns a service that adds its tasks to an engine.
func New(tasks *trigger.TimeTrigger) *Service { return &Service{tasks} }

func (s *Service) now() Time { return instant.Of(s.tasks.Now()) }

func (p *Promotion) key() string { return strconv.FormatInt(p.ID, 10) }

// NextTask is the task that an unfinished campaign waits for.
func (p *Promotion) NextTask() trigger.Task {
	if p.State == Scheduled {
		return trigger.Task{Executor: OpenExecutor, Key: p.key(), Due: p.StartsAt.Std()}
	}
	return trigger.Task{Executor: CloseExecutor, Key: p.key(), Due: p.EndsAt.Std()}
}

// record adds an event that shows p as it is now.
func (p *Promotion) record(log *events.Log, what events.Type, now Time, origin Origin, detail events.Detail) {
	p.allow(now)
	data := struct {
		Promotion
		events.Detail
	}{*p, detail}
	data.Goods = nil
	log.Add(what, now, origin, events.Subject{MerchantID: p.MerchantID, PromotionID: p.ID}, data)
}
