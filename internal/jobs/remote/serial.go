package remote

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
)

// longestPause is the longest that a waiting task leaves a free instance unused.
const longestPause = 5 * time.Second

// occupiedError makes a task wait, and uses no attempt.
type occupiedError struct{ pause time.Duration }

func (occupiedError) Error() string { return "its instance is running another call of its handler" }

// serialInstances remembers which of an executor's instances are serial. A serial instance keeps one call for each handler.
// If it got a second, whether of a delayed task or of any schedule, it would report both as the second.
type serialInstances struct {
	sync.Mutex
	answers map[string]serialAnswer // by URL
}

type serialAnswer struct {
	serial    bool
	expiresAt instant.Time // Another program may take over the address.
}

// isSerial reports whether the executor's instances are serial, by the first of them that replies.
// If none replies, it gives the answer that is safe for any instance.
func (a *attempt) isSerial(ctx context.Context) bool {
	p, ok := a.protocol.(supervisor)
	if !ok {
		return false
	}
	known := &a.serialInstances
	known.Lock() // Tasks that are due together ask only once.
	defer known.Unlock()
	now := a.now()
	maps.DeleteFunc(known.answers, func(_ string, answer serialAnswer) bool { return answer.expiresAt <= now })
	for _, url := range a.live {
		if answer, ok := known.answers[url]; ok {
			return answer.serial
		}
	}
	for _, url := range a.router.heard(a.live, now) {
		serial, err := p.serial(ctx, url)
		if errors.As(err, new(signed.NoReply)) {
			continue
		}
		life := heartbeatLife
		if err != nil { // The error may be a gateway's, while the instance behind it restarts.
			life = tryLastFor
		}
		known.answers[url] = serialAnswer{serial, now + life}
		return serial
	}
	return true
}

// occupied returns the serial instances on which another task has a call of the attempt's handler.
// The pause says how long to wait for them. It grows with the age of the calls, so that the tasks behind a long call seldom ask.
func (a *attempt) occupied(db *gorm.DB) (urls []string, pause time.Duration, err error) {
	var calls []Call
	if a.serial {
		err = database.ByIndex(db, callsTable, "remote_calls_open").
			Where("outcome IN ? AND executor = ? AND task_id <> ?", []CallOutcome{Running, Stopping}, a.executor.Name, a.task.ID).
			Where("EXISTS (SELECT 1 FROM task_handlers t JOIN remote_handlers h ON h.id = t.handler_id WHERE t.task_id = remote_calls.task_id AND h.name = ?)", a.job.Handler).
			Find(&calls).Error
	}
	pause = longestPause
	for _, call := range calls {
		urls, pause = append(urls, call.URL), min(pause, a.now().Std().Sub(call.StartedAt.Std()))
	}
	return urls, pause, err
}

// occupy makes sure that a route starts with a serial instance that is free for the handler, or returns an occupiedError.
// The caller must store the call in the same transaction. The lock of the handler's row keeps other nodes from doing so too.
func (a *attempt) occupy(tx *gorm.DB, r *route) error {
	if err := SetHandler(tx, a.task.ID, a.job.Handler); err != nil { // The task of a schedule's run has none yet.
		return err
	}
	if err := database.Exclusive.Rows(tx, "remote_handlers").Where("id = (SELECT handler_id FROM task_handlers WHERE task_id = ?)", a.task.ID).Pluck("id", new([]int64)).Error; err != nil {
		return err
	}
	occupied, pause, err := a.occupied(tx)
	if err != nil {
		return err
	}
	choices := r.urls[:1]
	if heard := a.router.heard(r.urls, a.now()); len(heard) > 0 && (a.job.Routing == RoundRobin || a.job.Routing == Random) {
		choices = heard
	}
	for _, url := range choices {
		if !slices.Contains(occupied, url) {
			first := slices.Index(r.urls, url)
			r.urls = slices.Concat(r.urls[first:first+1], r.urls[:first], r.urls[first+1:])
			return nil
		}
	}
	return occupiedError{pause}
}
