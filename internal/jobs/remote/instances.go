package remote

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// maxInstances limits an executor's listed instances, and separately those that register themselves.
	maxInstances  = 100
	heartbeatLife = 90 * instant.Second
)

// reportAfterLeaving is how long an instance may still send results after it has left. XXL-JOB gives its jobs five more seconds.
var reportAfterLeaving = map[Protocol]time.Duration{XXLJob: 6 * time.Second}

// Instance is one running copy of a remote executor.
type Instance struct {
	URL       string       `json:"url"`
	ExpiresAt instant.Time `json:"expires_at" doc:"When its last heartbeat lapses. Null for one that is listed in urls."`
}

// live returns the live instances, in the same order on every node.
func (x row) live(now instant.Time) []Instance {
	live := []Instance{}
	for _, url := range x.URLs {
		live = append(live, Instance{URL: url})
	}
	if x.Protocol == XXLJob && len(x.URLs) > 0 { // In XXL-JOB, people list addresses to keep all other instances out.
		return live
	}
	for _, url := range slices.Sorted(maps.Keys(x.Heartbeats)) {
		if now < x.Heartbeats[url] && !slices.Contains(x.URLs, url) {
			live = append(live, Instance{url, x.Heartbeats[url]})
		}
	}
	return live
}

// Heartbeat says that an instance is live, or that it is leaving.
type Heartbeat struct {
	URL     string `json:"url" maxLength:"2000" doc:"Where it takes calls."`
	Leaving bool   `json:"leaving,omitempty"`
}

// Beat counts an instance as live for the next 90 seconds, or as gone. The heartbeat must come in the executor's own protocol.
// Otherwise someone with one protocol's credentials could receive calls that carry the other's.
func (s *Service) Beat(ctx context.Context, protocol Protocol, name string, beat Heartbeat) (Instance, error) {
	if err := signed.CheckURL("url", beat.URL).Err(); err != nil {
		return Instance{}, err
	}
	if err := s.RefuseBuiltIn(name); err != nil {
		return Instance{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Instance, error) {
		x, err := lock(tx, name)
		if err != nil {
			return Instance{}, err
		}
		if x.Protocol != protocol {
			return Instance{}, problem.Refuse("wrong_protocol", "the executor %q has the protocol %s, and its instances must register in that", name, x.Protocol)
		}
		now := s.now()
		instance := Instance{beat.URL, now + heartbeatLife}
		if beat.Leaving {
			instance.ExpiresAt = now
			if err := s.addDeparture(tx, name, beat.URL, reportAfterLeaving[protocol]); err != nil {
				return Instance{}, err
			}
		}
		x.Heartbeats[beat.URL] = instance.ExpiresAt
		maps.DeleteFunc(x.Heartbeats, func(_ string, expiresAt instant.Time) bool { return expiresAt <= now })
		if len(x.Heartbeats) > maxInstances {
			return Instance{}, problem.Refuse("too_many_instances", "%d instances have registered already", maxInstances)
		}
		return instance, tx.Select("registered").Updates(&x).Error
	})
}

// leftExecutor fails the calls that an instance was running when it left. The params of its tasks are a departure.
const leftExecutor = "pintuan:instance.left"

type departure struct {
	Executor string `json:"executor"`
	// LastCall is the id of the instance's latest call. It stands in for the URL, which may hold a token.
	LastCall int64 `json:"last_call"`
}

// addDeparture adds the task that fails a leaving instance's calls. Until the delay is over, the instance can still report them.
func (s *Service) addDeparture(tx *gorm.DB, executor, url string, delay time.Duration) error {
	var last []int64
	err := awaitedFrom(tx, executor).Where("url = ?", url).Order("id DESC").Limit(1).Pluck("id", &last).Error
	if err != nil || len(last) == 0 {
		return err
	}
	params, _ := json.Marshal(departure{executor, last[0]}) // It cannot fail.
	_, err = s.tasks.Add(tx, trigger.Task{Executor: leftExecutor, Due: s.tasks.Now().Add(delay), Params: params})
	return err
}

func (s *Service) failLeft(ctx context.Context, task trigger.Task) error {
	var d departure
	if err := json.Unmarshal(task.Params, &d); err != nil {
		return trigger.Abort(err)
	}
	db := s.db.WithContext(ctx)
	url := db.Model(&Call{}).Select("url").Where("id = ?", d.LastCall)
	return trigger.Postpone(s.failAll(ctx, awaitedFrom(db, d.Executor).Where("url = (?) AND id <= ?", url, d.LastCall), "its instance has left"))
}

// leaving returns the executors that have an instance whose departure task is still waiting.
func (s *Service) leaving(db *gorm.DB) (map[string]bool, error) {
	tasks, err := s.tasks.List(db, trigger.Filter{Executor: leftExecutor, State: trigger.Scheduled})
	executors := map[string]bool{}
	for _, task := range tasks {
		var d departure
		if json.Unmarshal(task.Params, &d) == nil {
			executors[d.Executor] = true
		}
	}
	return executors, err
}
