package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
)

// Routing says which instances a task goes to.
type Routing string

// Broadcast gives a shard of the task to each instance. Every other routing chooses one instance.
const (
	RoundRobin     Routing = "round_robin"
	Broadcast      Routing = "broadcast"
	First          Routing = "first"
	Last           Routing = "last"
	Random         Routing = "random"
	Failover       Routing = "failover"
	Busyover       Routing = "busyover"
	ConsistentHash Routing = "consistent_hash"
)

// Routings lists every routing.
var Routings = []Routing{RoundRobin, Broadcast, First, Last, Random, Failover, Busyover, ConsistentHash}

// route is a shard's present call, and the instances to try for it. The call goes to the first of them.
type route struct {
	call   Call
	urls   []string
	repeat bool
}

// noInstance says why a task has nowhere to go.
type noInstance struct{ error }

// route returns a route for each of the task's shards that is not done.
func (a *attempt) route(ctx context.Context) ([]route, error) {
	if len(a.live) == 0 {
		return nil, noInstance{errors.New("the executor has no live instance")}
	}
	if a.job.Routing == Broadcast {
		return a.broadcast(ctx)
	}
	urls, err := a.choose(ctx, slices.Clone(a.live))
	return []route{{call: Call{ShardTotal: 1}, urls: urls}}, err
}

// choose returns the instances in the order in which to try them.
func (a *attempt) choose(ctx context.Context, urls []string) ([]string, error) {
	switch a.job.Routing {
	case RoundRobin:
		return a.router.roundRobin(rotation{a.job.ScheduleID, a.job.handlerID}, urls, a.task.Failures > 0, a.now()), nil
	case Last:
		slices.Reverse(urls)
	case Random:
		rand.Shuffle(len(urls), func(i, j int) { urls[i], urls[j] = urls[j], urls[i] })
	case ConsistentHash: // With rendezvous hashing, an instance that comes or goes moves only its own jobs.
		weight := func(url string) []byte { return new(sha256.Sum256([]byte(a.job.Name + "\x00" + url)))[:] }
		slices.SortFunc(urls, func(a, b string) int { return bytes.Compare(weight(a), weight(b)) })
	}
	urls = a.router.startingAt(urls[0], urls, a.now())
	p, supervised := a.protocol.(supervisor)
	switch {
	case a.job.Routing == Failover && supervised:
		return a.firstThat(urls, "alive", func(url string) error { return p.alive(ctx, url) })
	case a.job.Routing == Busyover && supervised:
		occupied, _, err := a.occupied(a.db.WithContext(ctx))
		if err != nil {
			return nil, err
		}
		return a.firstThat(urls, "idle", func(url string) error {
			busy, err := p.busy(ctx, url, a.jobID)
			if busy || slices.Contains(occupied, url) {
				return errBusy
			}
			return err
		})
	case a.job.Routing == Busyover:
		return a.withoutCalls(ctx, urls)
	}
	return urls, nil
}

var errBusy = errors.New("busy")

// firstThat asks the instances in turn, and returns the first for which ask succeeds. If there is none, the error names the wanted state.
func (a *attempt) firstThat(urls []string, wanted string, ask func(url string) error) ([]string, error) {
	var answers []error
	for _, url := range urls {
		err := ask(url)
		if err == nil {
			return []string{url}, nil
		}
		if !errors.Is(err, errBusy) {
			a.router.failed(url, a.now(), true)
		}
		answers = append(answers, fmt.Errorf("%s: %w", signed.Host(url), err))
	}
	return nil, noInstance{fmt.Errorf("no instance is %s: %w", wanted, errors.Join(answers...))}
}

// withoutCalls returns the instances that are running no call from this service.
func (a *attempt) withoutCalls(ctx context.Context, urls []string) ([]string, error) {
	var busy []string
	err := callsWith(a.db.WithContext(ctx), Running).Where("executor = ?", a.executor.Name).
		Where("EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.id = task_id AND t.live = 1)"). // A finished task's call has ended, even if that write was lost.
		Distinct().Pluck("url", &busy).Error
	urls = slices.DeleteFunc(urls, func(url string) bool { return slices.Contains(busy, url) })
	if len(urls) == 0 {
		return nil, cmp.Or[error](err, noInstance{errors.New("no instance is idle")})
	}
	return urls, err
}

// shard is one instance's part of a firing.
type shard struct {
	Firing     string
	ShardIndex int
	TaskID     int64
	URL        string
	Done       bool
}

func (shard) TableName() string { return "remote_shards" }

func (a *attempt) broadcast(ctx context.Context) (routes []route, err error) {
	shards, err := a.shards(ctx)
	for _, s := range shards {
		if !s.Done {
			routes = append(routes, route{call: Call{ShardIndex: s.ShardIndex, ShardTotal: len(shards)}, urls: a.router.startingAt(s.URL, a.live, a.now())})
		}
	}
	return routes, err
}

// shards returns a firing's shards, one for each instance that was live at the first attempt.
// Their number must not change on a retry, or some work would belong to no shard.
func (a *attempt) shards(ctx context.Context) ([]shard, error) {
	id := firingID(a.task)
	return database.Change(ctx, a.db, func(tx *gorm.DB) (shards []shard, err error) {
		if err := tx.Where("firing = ?", id).Order("shard_index").Find(&shards).Error; err != nil || len(shards) > 0 {
			return shards, err
		}
		for i, url := range a.live {
			shards = append(shards, shard{Firing: id, ShardIndex: i, TaskID: a.task.ID, URL: url})
		}
		return shards, database.Insert(tx, shards)
	})
}

const (
	// tryLastFor is how long an instance that gave no reply is tried after the others.
	tryLastFor = 10 * instant.Second
	// keepFailureFor is longer than the longest wait between two attempts.
	keepFailureFor = 2 * instant.Hour
	// maxRotations keeps the turns of deleted schedules from piling up for ever.
	maxRotations = 100_000
)

// router orders an executor's instances by the failures that this node has seen.
type router struct {
	choosing sync.Mutex // held while an attempt looks for an idle instance

	mu       sync.Mutex
	turns    map[rotation]int   // the next of each rotation
	failures map[string]failure // the latest of each instance, by URL
}

// A rotation is a schedule, or the delayed tasks of one handler. Each goes round the instances by itself.
// With one count for all, two jobs that fire in step would each stay on one of two instances.
type rotation struct{ scheduleID, handlerID int64 }

type failure struct {
	at     instant.Time
	silent bool
}

// roundRobin lets the instances take turns at first attempts. A retry starts with the instance that has gone longest without failing.
func (r *router) roundRobin(job rotation, urls []string, retry bool, now instant.Time) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	heard, silent := r.split(urls, now)
	if retry {
		slices.SortStableFunc(heard, func(a, b string) int { return cmp.Compare(r.failures[a].at, r.failures[b].at) })
		return append(heard, silent...)
	}
	turn, begun := r.turns[job]
	if !begun {
		if len(r.turns) == maxRotations {
			clear(r.turns)
		}
		turn = len(r.turns) // Jobs that fire together begin on different instances.
	}
	r.turns[job] = turn + 1
	first := turn % max(1, len(heard))
	return slices.Concat(heard[first:], heard[:first], silent)
}

// startingAt puts a task's own instance first, if that is live and has been replying.
func (r *router) startingAt(own string, urls []string, now instant.Time) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	first := max(0, slices.Index(urls, own))
	heard, silent := r.split(slices.Concat(urls[first:], urls[:first]), now)
	return append(heard, silent...)
}

// heard leaves out the instances that have lately given no reply.
func (r *router) heard(urls []string, now instant.Time) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	heard, _ := r.split(urls, now)
	return heard
}

func (r *router) split(urls []string, now instant.Time) (heard, silent []string) {
	for _, url := range urls {
		if f := r.failures[url]; f.silent && now < f.at+tryLastFor {
			silent = append(silent, url)
		} else {
			heard = append(heard, url)
		}
	}
	return heard, silent
}

func (r *router) failed(url string, at instant.Time, silent bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.failures, func(_ string, old failure) bool { return old.at < at-keepFailureFor })
	r.failures[url] = failure{at, silent}
}
