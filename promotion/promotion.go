// Package promotion owns campaigns: the table of their terms, their state machine, their
// review, the platform sales that they enrol in, and the tasks that open and close them.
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
	// CancelUnpaidExecutor follows a rejection.
	CancelUnpaidExecutor = "pintuan:promotion.cancel_unpaid"
)

// Promotion is a campaign. Its JSON is what events and the API show.
type Promotion struct {
	ID      int64 `json:"id"`
	Version int64 `json:"version" doc:"Raised by every edit, review and transition, but not by sales."`
	Terms
	State
	StateName StateName `json:"state" gorm:"-" enum:"scheduled,selling,paused,final" doc:"One word for the pair of status and option_status."`
	// AllowedActions is as of the moment that the campaign was read.
	AllowedActions []Action   `json:"allowed_actions" gorm:"-" enum:"start,pause,resume,terminate"`
	CreatedAt      Time       `json:"created_at"`
	OpenedAt       Time       `json:"opened_at"`
	ClosedAt       Time       `json:"closed_at"`
	CloseCause     CloseCause `json:"close_cause,omitempty" enum:"ended,terminated,missed,not_approved"`
	Review         Review     `json:"review" enum:"APPROVED,PENDING,REJECTED"`
	ReviewReason   string     `json:"review_reason"`
	SeriesID       int64      `json:"series_id" doc:"What a campaign shares with its repeats, or 0."`

	// RepeatsID is the campaign that it is a copy of, if any.
	RepeatsID int64 `json:"-"`
	// RejectedAt is when it was last rejected. OnceRejected is whether it, or the one that it repeats, ever was.
	RejectedAt   Time `json:"-"`
	OnceRejected bool `json:"-"`
	// LastAct is the last act on its platform sale that it has followed. SalePaused is
	// whether that left the sale paused, and PausedBySale whether resuming the sale resumes it.
	LastAct      int64 `json:"-"`
	SalePaused   bool  `json:"-"`
	PausedBySale bool  `json:"-"`
	// PausedByOps is whether only ops can resume it.
	PausedByOps bool `json:"-"`
	// OnceFlagged is whether it has been sent to review for a flagged SKU.
	OnceFlagged bool `json:"-"`
	// ZoneAssumed is whether its TimeZone is a default that may not be meant, so that a repeat must name one.
	ZoneAssumed bool `json:"-"`

	hasFlaggedSKU bool // as of the moment that its merchant read it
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

func (a Actor) isOps() bool { return a.MerchantID == "" }

// Origin is how the actor's changes are recorded.
func (a Actor) Origin() Origin { return Origin{Actor: a.Name, Reason: a.Reason} }

// Service runs campaigns on a task engine, by that engine's clock.
type Service struct {
	// ReviewMerchants makes every campaign need review. Set it before the service is used.
	ReviewMerchants bool
	// TimeZone is that of new campaigns and platform sales that name none. The default is UTC. Set it as early.
	TimeZone string

	tasks *trigger.TimeTrigger
}

// New returns a service that adds its tasks to an engine.
func New(tasks *trigger.TimeTrigger) *Service { return &Service{tasks: tasks} }

func (s *Service) now() Time { return instant.Of(s.tasks.Now()) }

func (p *Promotion) key() string { return strconv.FormatInt(p.ID, 10) }

// NextTask is the task that an unfinished campaign waits for. One that is
// held shut has nothing to do at its start, and waits for its end.
func (p *Promotion) NextTask() trigger.Task {
	switch {
	case p.State != Scheduled:
		return trigger.Task{Executor: CloseExecutor, Key: p.key(), Due: p.EndsAt.Std()}
	case p.Held():
		return trigger.Task{Executor: OpenExecutor, Key: p.key(), Due: p.EndsAt.Std()}
	}
	return trigger.Task{Executor: OpenExecutor, Key: p.key(), Due: p.StartsAt.Std()}
}

// record adds an event that shows p as it is now.
func (p *Promotion) record(log *events.Log, what events.Type, now Time, origin Origin, detail events.Detail) {
	p.derive(now)
	data := struct {
		Promotion
		events.Detail
	}{*p, detail}
	data.Goods = nil
	log.Add(what, now, origin, events.Subject{MerchantID: p.MerchantID, PromotionID: p.ID}, data)
}
