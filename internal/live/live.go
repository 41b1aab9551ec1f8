// Package live keeps the figures of a running sale: those of today, or of one platform sale.
//
// A node reads nothing until someone watches. It then keeps a [tally] of the period, which all its watchers
// share, and adds only the new rows to it. Only the counts of refused checkouts are written to the database.
package live

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// freshFor is how long figures are served before they are read again.
	freshFor = 3 * instant.Second
	// A node keeps up to mostTallies, each for keptFor after it was last watched.
	mostTallies = 32
	keptFor     = 6 * instant.Hour
)

// Service serves the live figures, and counts refused checkouts for them.
type Service struct {
	db        *database.DB
	engine    *trigger.TimeTrigger
	schedules *schedule.Service
	webhooks  *webhook.Service
	refusals  refusalCounts

	mu      sync.Mutex
	tallies map[window]*tally
}

// New returns a service that uses the engine's clock.
func New(db *database.DB, engine *trigger.TimeTrigger, schedules *schedule.Service, webhooks *webhook.Service) *Service {
	return &Service{db: db, engine: engine, schedules: schedules, webhooks: webhooks, tallies: map[window]*tally{}}
}

func (s *Service) now() instant.Time { return instant.Of(s.engine.Now()) }

// Board returns a view's figures, which are up to three seconds old. Other callers get the same slices, so do not change them.
func (s *Service) Board(ctx context.Context, v View) (Board, error) {
	board, err := s.sharedBoard(ctx, v)
	if err != nil {
		return Board{}, err
	}
	return board()
}

// sharedBoard brings the view's tally up to date. It returns a function that reads the rest of the board
// once for all who watch the view, and that does not hold up the watchers of other views.
func (s *Service) sharedBoard(ctx context.Context, v View) (func() (Board, error), error) {
	t := s.tallyOf(v.window)
	if err := t.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer t.turn.Release(1)
	if now := s.now(); now >= t.readAt+freshFor || now < t.readAt {
		if err := t.refresh(s.db.WithContext(ctx), now); err != nil {
			return nil, err
		}
		clear(t.boards)
	}
	if t.boards[v.merchantID] == nil {
		board := t.board(v.merchantID)
		t.boards[v.merchantID] = sync.OnceValues(func() (Board, error) {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second) // The first watcher may leave before the others.
			defer cancel()
			err := s.complete(ctx, v, &board)
			return board, err
		})
	}
	return t.boards[v.merchantID], nil
}

// complete adds the figures that are not in a tally.
func (s *Service) complete(ctx context.Context, v View, b *Board) (err error) {
	db := s.db.WithContext(ctx)
	if err := nameTopCampaigns(db, b.Currencies); err != nil {
		return err
	}
	if b.SoldOut, b.SoldOutCount, err = v.latestSoldOut(db); err != nil {
		return err
	}
	if b.Next, err = v.next(db, b.AsOf); err != nil {
		return err
	}
	b.Attention, err = s.attention(ctx, v, b.AsOf)
	return err
}

// tallyOf returns a window's tally, which may be new and empty.
func (s *Service) tallyOf(w window) *tally {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	if s.tallies[w] == nil {
		if len(s.tallies) == mostTallies {
			oldest := slices.MinFunc(slices.Collect(maps.Values(s.tallies)), func(a, b *tally) int { return cmp.Compare(a.watchedAt, b.watchedAt) })
			delete(s.tallies, oldest.window)
		}
		s.tallies[w] = newTally(w)
	}
	s.tallies[w].watchedAt = now
	maps.DeleteFunc(s.tallies, func(_ window, t *tally) bool { return t.watchedAt < now-keptFor })
	return s.tallies[w]
}
