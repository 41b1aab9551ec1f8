// Package promotion holds the rules of campaigns: their terms, their states, their review, and the platform sales that they enrol in.
//
// Each method that writes takes the caller's transaction, so that its change can commit with other
// work. The caller must roll back on an error, and retry after a deadlock.
package promotion

import (
	"cmp"
	"strconv"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// The executors of a campaign's tasks. Each task's key is the campaign's id in decimal.
const (
	OpenExecutor   = "promotion.open"
	CloseExecutor  = "promotion.close"
	SettleExecutor = "promotion.settle"
	// CancelUnpaidExecutor cancels the unpaid orders of a rejected campaign.
	CancelUnpaidExecutor = "pintuan:promotion.cancel_unpaid"
	// PlanTeamsExecutor gives tasks to the teams that expire before their campaign, now that its end has moved later.
	PlanTeamsExecutor = "pintuan:promotion.plan_teams"
)

// Promotion is a campaign. Its JSON is what events and the API show.
type Promotion struct {
	ID      int64 `json:"id"`
	Version int64 `json:"version" doc:"Raised by every edit, review and transition, but not by orders."`
	Terms
	State
	StateName StateName `json:"state" gorm:"-" enum:"scheduled,selling,paused,final" doc:"One word for the pair of status and option_status."`
	// AllowedActions lists the actions that were possible when the campaign was read.
	AllowedActions []Action   `json:"allowed_actions" gorm:"-" enum:"start,pause,resume,terminate"`
	CreatedAt      Time       `json:"created_at"`
	OpenedAt       Time       `json:"opened_at"`
	ClosedAt       Time       `json:"closed_at"`
	CloseCause     CloseCause `json:"close_cause,omitempty" enum:"ended,terminated,missed,not_approved"`
	Review         Review     `json:"review" enum:"APPROVED,PENDING,REJECTED"`
	ReviewReason   string     `json:"review_reason"`
	SeriesID       int64      `json:"series_id" doc:"The id that a campaign shares with its repeats, or 0."`
	HeldUnits      int64      `json:"held_units" gorm:"-" required:"false" doc:"The units that unfinished teams hold for their empty seats. Events leave it out, as they do the goods."`
	// At most one of OutrankedBy and Outranks is set. Events have neither.
	OutrankedBy []Stretch `json:"outranked_by,omitempty" gorm:"-" doc:"Of an everyday campaign: the present and coming stretches in which a platform sale's campaign comes first."`
	Outranks    []Stretch `json:"outranks,omitempty" gorm:"-" doc:"Of a platform sale's campaign: the present and coming stretches in which an everyday campaign gives way to it."`

	// RepeatsID is the campaign that this one is a copy of, or 0.
	RepeatsID int64 `json:"-"`
	// RejectedAt is the time of the last rejection. OnceRejected is set if this campaign, or its original, was ever rejected.
	RejectedAt   Time `json:"-"`
	OnceRejected bool `json:"-"`
	// LastAct is the last act of its platform sale that has been applied to the campaign. PlatformSalePaused is set if the platform sale was
	// paused after that act. PausedByPlatformSale is set if resuming the platform sale will resume the campaign.
	LastAct              int64 `json:"-"`
	PlatformSalePaused   bool  `json:"-" gorm:"column:sale_paused"`
	PausedByPlatformSale bool  `json:"-" gorm:"column:paused_by_sale"`
	// PausedByOps is set if only ops can resume the campaign.
	PausedByOps bool `json:"-"`
	// OnceFlagged is set if the campaign was ever sent to review because of a flagged SKU.
	OnceFlagged bool `json:"-"`
	// HasStoppedGoods saves orders from looking for stopped SKUs in the campaigns that have none.
	HasStoppedGoods bool `json:"-"`
	// ZoneAssumed is set if TimeZone is only the default, and may not be what the merchant meant. A repeat must then name a zone.
	ZoneAssumed bool `json:"-"`
	// ErasureKey is the key of the hashes by which erased buyers still count in the campaign's limits. It is empty if there are none.
	ErasureKey string `json:"-" gorm:"->"`

	hasFlaggedSKU bool  // set by readFlags, when a merchant reads the campaign
	freeSeats     int64 // read with the goods, as HeldUnits is
}

// Actor is who asks for something, and why.
type Actor struct {
	Name string
	// MerchantID, if set, confines the actor to that merchant's campaigns.
	MerchantID string
	Reason     string
}

// Sees reports whether the actor may see a merchant's campaigns.
func (a Actor) Sees(merchantID string) bool { return a.MerchantID == "" || a.MerchantID == merchantID }

func (a Actor) isOps() bool { return a.MerchantID == "" }

// Origin returns the actor as events record it.
func (a Actor) Origin() Origin { return Origin{Actor: a.Name, Reason: a.Reason} }

// Settings are the shop's choices for all campaigns.
type Settings struct {
	// ReviewMerchants makes every campaign that a merchant creates or changes need review.
	ReviewMerchants bool
	// TimeZone is the zone of new campaigns and platform sales that name none. The default is UTC.
	TimeZone string
}

// Service runs campaigns on a task engine, by that engine's clock.
type Service struct {
	tasks    *trigger.TimeTrigger
	settings Settings
	// catchUpBatch is the most campaigns that catch up with their platform sale in one transaction.
	catchUpBatch int
}

// New returns a service that adds its tasks to an engine.
func New(tasks *trigger.TimeTrigger, settings Settings) *Service {
	settings.TimeZone = cmp.Or(settings.TimeZone, "UTC")
	return &Service{tasks: tasks, settings: settings, catchUpBatch: 500}
}

func (s *Service) now() Time { return instant.Of(s.tasks.Now()) }

func (p *Promotion) key() string { return strconv.FormatInt(p.ID, 10) }

// NextTask returns the open or close task that an unfinished campaign is waiting for. A scheduled campaign that
// is [Promotion.Held] cannot open at its start, so its open task is due at its end.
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
	log.Add(what, now, origin, p.subject(), p.eventData(now, detail))
}

func (p *Promotion) subject() events.Subject {
	return events.Subject{MerchantID: p.MerchantID, PromotionID: p.ID}
}

// eventData is a campaign as its events show it, without its goods.
type eventData struct {
	Promotion
	events.Detail
	HeldUnits int64 `json:"held_units,omitempty"` // hides the campaign's, which is read only with the goods
}

func (p *Promotion) eventData(now Time, detail events.Detail) eventData {
	p.derive(now)
	data := eventData{Promotion: *p, Detail: detail}
	data.Goods = nil
	return data
}
