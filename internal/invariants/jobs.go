package invariants

import (
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"
)

var jobs = []invariant{{
	"run %[1]d holds the schedule %[2]q, but has no task that can run",
	`SELECT r.id, s.name FROM schedule_runs r JOIN schedules s ON s.id = r.schedule_id WHERE r.finished_at = 0 AND r.outcome = 'RUNNING'
	AND NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = CONCAT('schedule:', s.name, ':', r.id) AND t.executor = r.executor AND t.live = 1
		AND (t.state = 'RUNNING' OR t.executor IN (SELECT name FROM remote_executors UNION SELECT executor FROM schedules)))`,
}, {
	"call %[1]d of the executor %[2]q awaits a result, but its task has finished",
	`SELECT c.id, c.executor AS name FROM remote_calls c WHERE c.outcome = 'RUNNING' AND c.deadline <> 0
	AND NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.id = c.task_id AND t.live = 1)`,
}, {
	"task %[1]d of the executor %[2]q awaits a result, but has no call that can bring one",
	`SELECT t.id, t.executor AS name FROM trigger_tasks t WHERE t.state = 'AWAITING' AND t.executor IN (SELECT name FROM remote_executors)
	AND NOT EXISTS (SELECT 1 FROM remote_calls c WHERE c.task_id = t.id AND c.outcome = 'RUNNING')`,
}, {
	"call %[1]d of the executor %[2]q is to be stopped, but has no task to tell its instance",
	`SELECT c.id, c.executor AS name FROM remote_calls c WHERE c.outcome = 'STOPPING'
	AND NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = CONCAT(c.id, '') AND t.executor = 'pintuan:call.stop' AND t.live = 1)`,
}, {
	"delivery %[1]d has yet to reach its webhook, but its event, %[3]d, is gone",
	`SELECT d.id, d.event_id AS has FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id
	WHERE NOT w.deleted AND w.format = 'standard' AND d.status IN ('PENDING', 'RETRYING', 'FAILED') AND d.event_id <> 0
	AND NOT EXISTS (SELECT 1 FROM events e WHERE e.id = d.event_id)`,
}, {
	"delivery %[1]d has yet to reach webhook %[3]d, but has no task to send it",
	`SELECT d.id, w.id AS has FROM webhooks w JOIN deliveries d ON d.webhook_id = w.id WHERE NOT w.deleted AND d.status IN ('PENDING', 'RETRYING')
	AND NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = CONCAT(d.id, '') AND t.executor = CONCAT('webhook:', w.id) AND t.live = 1)
	AND NOT (d.status = 'PENDING' AND EXISTS (SELECT 1 FROM trigger_tasks t
		WHERE t.task_key = CONCAT(d.page, '') AND t.executor = CONCAT('webhook:', w.id, ':pages') AND t.live = 1))`,
}}

// checkChains names the schedules whose "then" leads to one that does not exist, or into a cycle.
func checkChains(tx *gorm.DB) (breaches []string, err error) {
	var all []struct {
		Name       string
		Successors []string `gorm:"serializer:json"`
	}
	if err := tx.Table("schedules").Select("name, successors").Find(&all).Error; err != nil {
		return nil, err
	}
	unproven := map[string][]string{}
	for _, s := range all {
		unproven[s.Name] = s.Successors
	}
	// A schedule is sound if all its successors are. Each pass proves more of them, until only the broken ones are left.
	sound := map[string]bool{}
	for before := -1; len(sound) > before; {
		before = len(sound)
		for name, then := range unproven {
			if !slices.ContainsFunc(then, func(next string) bool { return !sound[next] }) {
				sound[name] = true
				delete(unproven, name)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unproven))[:min(len(unproven), Most)] {
		breaches = append(breaches, fmt.Sprintf("the schedule %q leads on to one that does not exist, or into a cycle", name))
	}
	return breaches, nil
}
