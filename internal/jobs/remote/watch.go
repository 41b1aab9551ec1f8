package remote

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// WatchEvery is how often a node should call [Service.Watch].
const WatchEvery = 15 * time.Second

// watch is what this node has seen of the calls that await their callbacks.
type watch struct {
	sync.Mutex
	// last is the time of the last Watch that succeeded. Since upSince, this node has been able to receive heartbeats and results.
	upSince, last instant.Time
	// asked is the last call that an instance was asked about. The calls take turns, so a Watch costs the same however many there are.
	asked Call
	// idleSince says, by call id, since when an instance has not confirmed that it is running the call.
	idleSince map[int64]instant.Time
}

// Watch fails the calls whose callbacks will never come, because their instances have died.
func (s *Service) Watch(ctx context.Context) (err error) {
	w := &s.watch
	w.Lock()
	defer w.Unlock()
	now := s.now()
	if now-w.last > heartbeatLife/2 {
		w.upSince, w.idleSince = now, map[int64]instant.Time{}
	}
	w.last = 0
	if now >= w.upSince+heartbeatLife {
		err = s.failSilent(ctx)
	}
	err = cmp.Or(err, s.failForgotten(ctx))
	if err == nil {
		w.last = now
	}
	return err
}

// failSilent fails the calls on registered instances whose heartbeats have lapsed.
func (s *Service) failSilent(ctx context.Context) error {
	db, now := s.db.WithContext(ctx), s.now()
	var executors []row
	if err := db.Where("completion = ?", ByCallback).Find(&executors).Error; err != nil {
		return err
	}
	leaving, err := s.leaving(db)
	if err != nil {
		return err
	}
	for _, x := range executors {
		if leaving[x.Name] { // A leaving instance has no heartbeat either, but it still has time to report.
			continue
		}
		live := append([]string{""}, x.URLs...)
		for url, expiresAt := range x.Heartbeats {
			if now < expiresAt {
				live = append(live, url)
			}
		}
		if err := s.failAll(ctx, awaitedFrom(db, x.Name).Where("url NOT IN ?", live), "its instance has sent no heartbeat for 90 s"); err != nil {
			return err
		}
	}
	return nil
}

// awaitedFrom starts a query of the calls that await callbacks from an executor's registered instances.
func awaitedFrom(db *gorm.DB, executor string) *gorm.DB {
	return callsWith(db, Running).Where("executor = ? AND registered AND deadline <> 0", executor)
}

func (s *Service) failAll(ctx context.Context, q *gorm.DB, why string) error {
	var calls []Call
	err := q.Find(&calls).Error
	for _, call := range calls {
		if _, err := s.endCall(ctx, call, Failed, why); err != nil {
			return err
		}
	}
	return err
}

// failForgotten fails the calls that their instances no longer know, as when an instance restarts between two heartbeats.
// It waits 90 s first, since the call may have ended and the instance may be retrying its callback.
func (s *Service) failForgotten(ctx context.Context) error {
	w := &s.watch
	calls, err := s.callsToAskAbout(s.db.WithContext(ctx))
	if err != nil {
		return err
	}
	var wg sync.WaitGroup
	busy := make([]bool, len(calls))
	for i, call := range calls {
		wg.Go(func() {
			// A registered instance that does not answer is judged by its heartbeats.
			working, err := s.protocols[call.Protocol].(supervisor).busy(ctx, call.URL, call.JobID)
			busy[i] = working || err != nil && (call.Registered || errors.Is(err, errNoToken))
		})
	}
	wg.Wait()
	before, now := w.idleSince, s.now()
	w.idleSince = map[int64]instant.Time{}
	for i, call := range calls {
		since := cmp.Or(before[call.ID], now)
		switch {
		case busy[i]:
		case now < since+heartbeatLife:
			w.idleSince[call.ID] = since
		default:
			if _, err := s.endCall(ctx, call, Failed, "its instance has not been running it for 90 s, and has sent no result"); err != nil {
				return err
			}
		}
	}
	return nil
}

// callsToAskAbout returns the calls that seemed idle last time, and the next few in turn.
func (s *Service) callsToAskAbout(db *gorm.DB) ([]Call, error) {
	const few = 20
	w := &s.watch
	var next []Call
	err := callsWith(db, Running).Where("job_id <> 0 AND accepted").
		Where("executor > ? OR executor = ? AND (job_id > ? OR job_id = ? AND id > ?)", w.asked.Executor, w.asked.Executor, w.asked.JobID, w.asked.JobID, w.asked.ID).
		Order("executor, job_id, id").Limit(few).Find(&next).Error
	if err != nil {
		return nil, err
	}
	w.asked = Call{}
	if len(next) == few {
		w.asked = next[few-1]
	}
	idle, err := database.FindIn[Call](database.ByKey(db, callsTable).Where("outcome = ?", Running), "id", slices.Collect(maps.Keys(w.idleSince)))
	return append(idle, slices.DeleteFunc(next, func(c Call) bool { return w.idleSince[c.ID] != 0 })...), err
}
