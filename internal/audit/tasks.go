package audit

import (
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Task is the task that each unfinished object of a kind must have.
type Task struct {
	Executor, Table string

	noun  string
	where string // selects the objects, as o
	due   string // when the task must fire at the latest, or with none, at once
}

// Tasks are all of them. A team with no deadline of its own needs no task: its
// leader's timeout or its campaign's close finishes it.
var Tasks = []Task{
	{promotion.OpenExecutor, "promotions", "campaign", "o.status = 'WAIT'", "o.starts_at"},
	{promotion.CloseExecutor, "promotions", "campaign", "o.option_status <> 'NOTHING'", "o.ends_at"},
	{promotion.SettleExecutor, "promotions", "campaign", `o.status = 'END' AND o.option_status = 'NOTHING'
		AND EXISTS (SELECT 1 FROM teams WHERE status IN ('PENDING', 'FORMING') AND promotion_id = o.id)`, ""},
	{orders.ExpiryExecutor, "teams", "team", "o.status = 'FORMING' AND o.deadline <> 0", "o.deadline"},
	{orders.TimeoutExecutor, "orders", "order", "o.status = 'UNPAID'", "o.deadline"},
}

// Object is one that no task will finish in time.
type Object struct {
	ID int64
	// Due is when its task should fire. None is at once.
	Due instant.Time
}

// Lacking starts a query for the objects that lack the task. It is one statement, and an object
// and its task change in one transaction, so it finds none in a healthy database.
func (t Task) Lacking(db *gorm.DB) *gorm.DB {
	due, inTime := "0", ""
	if t.due != "" {
		due, inTime = t.due, " AND t.scheduled_at <= "+t.due
	}
	key := "CAST(o.id AS TEXT)"
	if db.Name() == "mysql" {
		key = "CAST(o.id AS BINARY)"
	}
	return db.Table(t.Table+" o").Select("o.id, "+due+" AS due").Where(t.where).
		Where("NOT EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = "+key+" AND t.executor = ? AND t.live = 1"+inTime+")", t.Executor)
}
