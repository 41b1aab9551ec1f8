// Package promotion owns campaigns: their terms, their state machine, and the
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
	AllowedActions []Action     `json:"allowed_actions" gorm:"-" enum:"start,pause,resume,terminate"`
	CreatedAt      instant.Time `json:"created_at"`
	OpenedAt       instant.Time `json:"opened_at"`
	ClosedAt       instant.Time `json:"closed_at"`
	CloseCause     CloseCause   `json:"close_cause,omitempty" enum:"ended,terminated,missed"`
}

// Terms are what a merchant chooses. [Fields] describes them.
type Terms struct {
	MerchantID        string       `json:"merchant_id"`
	Name              string       `json:"name"`
	Title             string       `json:"title"`
	Description       string       `json:"description"`
	StartsAt          instant.Time `json:"starts_at"`
	EndsAt            instant.Time `json:"ends_at"`
	TimeZone          string       `json:"time_zone"`
	TeamSize          int64        `json:"team_size"`
	TeamTTLSeconds    int64        `json:"team_ttl_seconds"`
	PayTimeoutSeconds int64        `json:"pay_timeout_seconds"`
	VirtualFillMin    int64        `json:"virtual_fill_min"`
	LimitPerOrder     int64        `json:"limit_per_order"`
	LimitPerBuyer     int64        `json:"limit_per_buyer"`
	Currency          string       `json:"currency"`
	Goods             []Goods      `json:"goods,omitempty" gorm:"-"`
}

// Goods is one SKU on offer. Money is in the currency's minor units.
type Goods struct {
	SKU       string `json:"sku"`
	Name      string `json:"name"`
	Price     int64  `json:"price"`
	ListPrice int64  `json:"list_price"`
	Quota     int64  `json:"quota"`
	Taken     int64  `json:"taken" doc:"Units in orders that are not cancelled."`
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
func (a Actor) Origin() events.Origin { return events.Origin{Actor: a.Name, Reason: a.Reason} }

// Service runs campaigns on a task engine, by that engine's clock.
type Service struct{ tasks *trigger.TimeTrigger }

// New returns a service that adds its tasks to an engine.
func New(tasks *trigger.TimeTrigger) *Service { return &Service{tasks} }

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

func (p *Promotion) key() string { return strconv.FormatInt(p.ID, 10) }

// NextTask is the task that an unfinished campaign waits for.
func (p *Promotion) NextTask() trigger.Task {
	if p.State == Scheduled {
		return trigger.Task{Executor: OpenExecutor, Key: p.key(), Due: p.StartsAt.Std()}
	}
	return trigger.Task{Executor: CloseExecutor, Key: p.key(), Due: p.EndsAt.Std()}
}

// record adds an event that shows p as it is now.
func (p *Promotion) record(log *events.Log, what events.Type, now instant.Time, origin events.Origin, detail events.Detail) {
	p.allow(now)
	data := struct {
		Promotion
		events.Detail
	}{*p, detail}
	data.Goods = nil
	log.Add(what, now, origin, events.Subject{MerchantID: p.MerchantID, PromotionID: p.ID}, data)
}
