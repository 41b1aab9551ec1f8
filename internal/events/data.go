package events

import (
	"encoding/json"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// Task is a task as events and the API show it.
type Task struct {
	ID         int64           `json:"id"`
	Executor   string          `json:"executor"`
	Key        string          `json:"key"`
	Handler    string          `json:"handler,omitempty" doc:"A delayed task's. Events leave it out."`
	State      trigger.State   `json:"state" enum:"SCHEDULED,RUNNING,DONE,CANCELLED,DEAD"`
	RunAt      instant.Time    `json:"run_at"`
	Params     json.RawMessage `json:"params"`
	Failures   int             `json:"failures" doc:"How many attempts have failed."`
	LastError  string          `json:"last_error,omitempty"`
	RetryAt    instant.Time    `json:"retry_at"`
	StartedAt  instant.Time    `json:"started_at"`
	FinishedAt instant.Time    `json:"finished_at"`
	WokenBy    trigger.Source  `json:"woken_by,omitempty" enum:"timer,sweep"`
	Node       string          `json:"node,omitempty"`
}

// TaskOf converts one of the engine's tasks.
func TaskOf(t trigger.Task) Task {
	return Task{
		ID: t.ID, Executor: t.Executor, Key: t.Key, State: t.State, RunAt: instant.Of(t.Due), Params: t.Params,
		Failures: t.Failures, LastError: t.Error, RetryAt: instant.Of(t.RetryAt),
		StartedAt: instant.Of(t.StartedAt), FinishedAt: instant.Of(t.FinishedAt), WokenBy: t.WokenBy, Node: t.Node,
	}
}

// RecordDead writes task.dead for each of the finished tasks that has died.
func RecordDead(tx *gorm.DB, finished []trigger.Task) error {
	var log Log
	for _, task := range finished {
		if task.State == trigger.Dead {
			log.Add(TaskDead, instant.Of(task.FinishedAt), Firing(task), Subject{}, TaskOf(task))
		}
	}
	return log.Write(tx)
}

// Schedule is the data of schedule.failing and schedule.recovered.
type Schedule struct {
	Name         string       `json:"name"`
	Executor     string       `json:"executor"`
	RunID        int64        `json:"run_id"`
	Error        string       `json:"error,omitempty"`
	FailingSince instant.Time `json:"failing_since"`
}

// Executor returns the executor in an event about a task or a schedule. For other events it returns "".
func (e Event) Executor() string {
	var data struct{ Executor string }
	if e.Subject == (Subject{}) {
		_ = json.Unmarshal(e.Data, &data) // Unreadable data names no executor.
	}
	return data.Executor
}

// Erasure is the data of buyer.erased. BuyerID is the random id that the orders have now.
type Erasure struct {
	BuyerID string `json:"buyer_id"`
	Orders  int64  `json:"orders"`
}

// Webhook is the data of webhook.failing and webhook.recovered.
type Webhook struct {
	ID int64 `json:"id"`
	// Host is the only part of the URL that is shown, because the rest may hold a secret.
	Host         string       `json:"host"`
	Format       string       `json:"format"`
	Disabled     bool         `json:"disabled"`
	Error        string       `json:"error,omitempty"`
	FailingSince instant.Time `json:"failing_since"`
}

// Webhook returns the webhook that an event is about. For other events, its id is 0.
func (e Event) Webhook() (w Webhook) {
	if e.Type == WebhookFailing || e.Type == WebhookRecovered {
		_ = json.Unmarshal(e.Data, &w) // Unreadable data names no webhook.
	}
	return w
}
