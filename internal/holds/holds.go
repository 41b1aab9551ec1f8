// Package holds starts and ends deadline holds. While a hold is in force, no unpaid order times out and
// no team is decided by its deadline. That gives delayed payment notices time to arrive.
package holds

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// Cause is what started a hold.
type Cause string

// A hold after a restore lasts until ops end it.
const (
	Ops     Cause = "ops"
	Outage  Cause = "outage"
	Restore Cause = "restore"
)

const (
	// longest is the longest hold that ops can ask for.
	longest = 24 * instant.Hour
	// ShortestOutage is how long all nodes must be unable to write before a hold starts by itself.
	ShortestOutage     = 10 * instant.Second
	longestAfterOutage = 15 * instant.Minute
	tenYears           = 3650 * 24 * instant.Hour
	maxReason          = 500
)

// DeadlineHold is a period in which no deadline passes. Its JSON is what events and the API show.
type DeadlineHold struct {
	ID        int64        `json:"-"`
	Until     instant.Time `json:"until" gorm:"column:ends_at" doc:"It is null if no hold is in force. After a restore it is ten years away, since ops end that hold."`
	Reason    string       `json:"reason"`
	Cause     Cause        `json:"cause,omitempty" enum:"ops,outage,restore"`
	Actor     string       `json:"actor,omitempty"`
	StartedAt instant.Time `json:"started_at" doc:"After an outage, this is when the outage began."`

	// PlannedEnd is what Until was when the hold started. Postponed tasks are due at that time.
	PlannedEnd instant.Time `json:"-"`
	// Covers limits the hold to the orders and teams that were made up to this time.
	Covers instant.Time `json:"-"`
}

// Service starts and ends holds.
type Service struct {
	db    *database.DB
	tasks *trigger.TimeTrigger
}

// New returns a service that adds its tasks to the engine, and uses the engine's clock.
func New(db *database.DB, tasks *trigger.TimeTrigger) *Service { return &Service{db, tasks} }

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// Current returns the hold in force. Of several, it returns the one that ends last. If there is none, Until is zero.
func (s *Service) Current(ctx context.Context) (DeadlineHold, error) {
	inForce, err := endingAfter(s.db.WithContext(ctx), s.now())
	return inForce.last(), err
}

// Request asks for a hold.
type Request struct {
	Until  instant.Time `json:"until" doc:"Up to a day from now."`
	Reason string       `json:"reason,omitempty" maxLength:"500" doc:"Every page of the console shows it, to merchants too."`
}

// Set starts a hold by ops, which replaces any holds in force. A repeat of the request changes nothing.
func (s *Service) Set(ctx context.Context, by promotion.Actor, asked Request) (DeadlineHold, error) {
	return database.Change(ctx, s.db, func(tx *gorm.DB) (DeadlineHold, error) {
		inForce, now, err := s.lockInForce(tx)
		if err := cmp.Or(err, asked.check(now)); err != nil {
			return DeadlineHold{}, err
		}
		if h := inForce.last(); len(inForce) == 1 && h.Cause == Ops && asked == (Request{h.Until, h.Reason}) {
			return h, nil
		}
		if err := s.cutShort(tx, inForce, now); err != nil {
			return DeadlineHold{}, err
		}
		h := DeadlineHold{Until: asked.Until, Reason: asked.Reason, Cause: Ops, Actor: by.Name, StartedAt: now, Covers: math.MaxInt64}
		if len(inForce) > 0 { // overlap the holds that it replaces, so that no deadline passes between them
			h.StartedAt = max(now-1, inForce[0].StartedAt)
		}
		err = s.start(tx, &h, now)
		return h, err
	})
}

func (r Request) check(now instant.Time) error {
	var causes problem.List
	causes.Text("reason", r.Reason, maxReason)
	switch {
	case r.Until <= now:
		causes.Add(problem.Field("until", "must be in the future"))
	case r.Until > now+longest:
		causes.Add(problem.Field("until", "must be within a day"))
	}
	return causes.Err()
}

// End ends every hold that is in force. If there is none, it changes nothing.
func (s *Service) End(ctx context.Context, by promotion.Actor) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		inForce, now, err := s.lockInForce(tx)
		if err != nil || len(inForce) == 0 {
			return err
		}
		if err := s.cutShort(tx, inForce, now); err != nil {
			return err
		}
		ended := inForce.last()
		ended.Until = now
		return ended.record(tx, events.HoldEnded, now, by.Origin())
	})
}

// StartAfterRestore holds every deadline, including those that have passed since the backup, until ops end the hold.
func (s *Service) StartAfterRestore(ctx context.Context, actor string) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		inForce, now, err := s.lockInForce(tx)
		if err != nil || inForce.last().Cause == Restore {
			return err
		}
		const beforeAll = 1
		return s.start(tx, &DeadlineHold{
			Until: now + tenYears, Reason: "The database has been restored from a backup.", Cause: Restore, Actor: actor, StartedAt: beforeAll, Covers: math.MaxInt64,
		}, now)
	})
}

// AfterOutage returns the hold for an outage that lasted from from until now, and reports whether the outage was long enough
// to need one. The hold goes on for as long again as the outage did, up to 15 minutes. It covers the orders and teams
// made up to [ShortestOutage] after from. Nothing was made during the outage, so any later one is from after it.
func AfterOutage(from, now instant.Time) (h DeadlineHold, due bool) {
	return DeadlineHold{
		Until: now + min(now-from, longestAfterOutage), Reason: "No node could write to the database.", Cause: Outage, Actor: events.System,
		StartedAt: from, Covers: from + ShortestOutage,
	}, from != 0 && now-from > ShortestOutage
}

// StartAfterOutage starts a hold that [AfterOutage] has returned. It does nothing if another node
// has started that hold already, or if a hold in force covers as much for as long.
func (s *Service) StartAfterOutage(tx *gorm.DB, h DeadlineHold) error {
	inForce, now, err := s.lockInForce(tx)
	if err != nil || slices.ContainsFunc(inForce, func(other DeadlineHold) bool {
		return other.StartedAt <= h.StartedAt && other.Covers >= h.Covers && (other.Until >= h.Until || other.Cause == Outage)
	}) {
		return err
	}
	return s.start(tx, &h, now)
}

// lock locks all holds at once, through one row of the table counters.
func lock(tx *gorm.DB, how database.Lock) error {
	return how.Rows(tx, "counters").Where("name = 'holds'").Pluck("name", new([]string)).Error
}

func (s *Service) lockInForce(tx *gorm.DB) (inForce List, now instant.Time, err error) {
	if err := lock(tx, database.Exclusive); err != nil {
		return nil, 0, err
	}
	now = s.now()
	inForce, err = endingAfter(tx, now)
	return inForce, now, err
}

func (s *Service) start(tx *gorm.DB, h *DeadlineHold, now instant.Time) error {
	h.PlannedEnd = h.Until
	if err := tx.Create(h).Error; err != nil {
		return err
	}
	if _, err := s.tasks.Add(tx, h.task()); err != nil {
		return err
	}
	return h.record(tx, events.HoldStarted, now, events.Origin{Actor: h.Actor, Reason: h.Reason})
}

// cutShort ends holds now. It moves their end tasks to now, and those wake the tasks that were waiting.
func (s *Service) cutShort(tx *gorm.DB, all List, now instant.Time) error {
	// Only the tasks up to the newest id are woken. A woken task that is set again gets a higher id, so it is woken only once.
	var newest int64
	if err := tx.Table("trigger_tasks").Select("COALESCE(MAX(id), 0)").Scan(&newest).Error; err != nil {
		return err
	}
	for _, h := range all {
		h.Until = now
		task := h.task()
		task.Params = strconv.AppendInt(nil, newest, 10)
		if err := database.UpdateIn(tx, "deadline_holds", []int64{h.ID}, "ends_at = ?", now); err != nil {
			return err
		}
		if err := s.tasks.Set(tx, task); err != nil {
			return err
		}
	}
	return nil
}

func (h DeadlineHold) record(tx *gorm.DB, what events.Type, now instant.Time, origin events.Origin) error {
	var log events.Log
	log.Add(what, now, origin, events.Subject{}, h)
	return log.Write(tx)
}
