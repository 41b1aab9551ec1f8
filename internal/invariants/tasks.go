package invariants

import (
	"cmp"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// Task describes a task that certain objects must have, such as the timeout of each unpaid order.
type Task struct {
	Executor, Table string

	noun  string
	where string // selects the objects, as o
	due   string // the latest time at which the task may fire; empty if it should fire at once
	// ahead says that the task is needed only until its time comes. A reminder is such a task.
	ahead bool
}

const (
	held   = "(o.review <> 'APPROVED' OR o.sale_paused)"
	unpaid = "SELECT 1 FROM orders WHERE status = 'UNPAID' AND promotion_id = o.id"
)

// expiresFirst selects the forming teams whose deadlines come before their campaigns' ends, unless a task is about to give them their tasks.
var expiresFirst = `o.status = 'FORMING' AND o.deadline <> 0 AND EXISTS (SELECT 1 FROM promotions LEFT JOIN platform_sales s ON s.id = platform_sale_id
	WHERE promotions.id = o.promotion_id AND o.deadline < promotions.ends_at AND (s.id IS NULL OR s.last_act = promotions.last_act)
	AND NOT ` + hasTask("promotions", promotion.PlanTeamsExecutor, "") + ")"

// Tasks lists every task that an object must have. A team that does not expire before its campaign
// needs no task, since its orders' timeouts or its campaign's close finish it.
var Tasks = []Task{
	{promotion.OpenExecutor, "promotions", "campaign", "o.status = 'WAIT'", "CASE WHEN " + held + " THEN o.ends_at ELSE o.starts_at END", false},
	{promotion.CloseExecutor, "promotions", "campaign", "o.option_status <> 'NOTHING'", "o.ends_at", false},
	{promotion.SettleExecutor, "promotions", "campaign", `o.status = 'END' AND o.option_status = 'NOTHING'
		AND (EXISTS (SELECT 1 FROM teams WHERE status IN ('PENDING', 'FORMING') AND promotion_id = o.id AND NOT ` + hasTask("teams", orders.ExpiryExecutor, "") + `)
		OR o.close_cause = 'terminated' AND EXISTS (` + unpaid + `))`, "", false},
	{promotion.CancelUnpaidExecutor, "promotions", "campaign", "o.rejected_at <> 0 AND EXISTS (" + unpaid + " AND created_at <= o.rejected_at)", "", false},
	{promotion.StopGoodsExecutor, "promotions", "campaign", behindItsStops, "", false},
	{promotion.FollowPlatformSaleExecutor, "platform_sale_acts", "act", `o.id IN (SELECT last_act FROM platform_sales)
		AND EXISTS (SELECT 1 FROM promotions WHERE platform_sale_id = o.sale_id AND closed_at = 0 AND last_act < o.id)`, "", false},
	{promotion.AnnounceExecutor, "promotions", "campaign", "o.status = 'WAIT' AND o.review = 'APPROVED'", "o.announce_at", true},
	{promotion.StartingExecutor, "promotions", "campaign", "o.closed_at = 0 AND o.remind_seconds <> 0", "o.starts_at - 1000 * o.remind_seconds", true},
	{promotion.EndingExecutor, "promotions", "campaign", "o.closed_at = 0 AND o.remind_seconds <> 0", "o.ends_at - 1000 * o.remind_seconds", true},
	{promotion.RemindTeamsExecutor, "promotions", "campaign", "o.closed_at = 0 AND o.team_remind_seconds <> 0", "o.ends_at - 1000 * o.team_remind_seconds", true},
	{orders.ExpiryExecutor, "teams", "team", expiresFirst, "o.deadline", false},
	{orders.RemindExecutor, "teams", "team", expiresFirst,
		"o.deadline - 1000 * (SELECT NULLIF(team_remind_seconds, 0) FROM promotions WHERE id = o.promotion_id)", true},
	{orders.TimeoutExecutor, "orders", "order", "o.status = 'UNPAID'", "o.deadline + o.grace", false},
	{holds.EndExecutor, "deadline_holds", "hold", "TRUE", "o.ends_at", true},
}

// waits has the executors whose tasks may be due later than their deadlines, because they wait for payment notices.
// Such a task may be due within a minute from now, at the end of a hold, or by the time that the SQL here gives.
var waits = map[string]string{
	orders.TimeoutExecutor: "0",
	orders.ExpiryExecutor:  "(SELECT COALESCE(MAX(deadline + grace), 0) FROM orders WHERE team_id = o.id)",
}

// hasTask is the SQL condition that a table's row has an unfinished task of an executor. more adds conditions on that task, as t.
// A task's key is a number as text, and CONCAT makes that text in both databases.
func hasTask(table, executor, more string) string {
	return "EXISTS (SELECT 1 FROM trigger_tasks t WHERE t.task_key = CONCAT(" + table + "." + keyColumn(executor) + ") AND t.executor = '" + executor + "' AND t.live = 1" + more + ")"
}

// keyColumn returns the column of an object that has the key of its task.
func keyColumn(executor string) string {
	if executor == orders.TimeoutExecutor {
		return "timeout_task"
	}
	return "id"
}

// Object is a row that lacks its task, or whose task would fire too late.
type Object struct {
	ID, TaskKey int64
	// Due is when its task should fire. Zero means at once.
	Due instant.Time
}

// Lacking starts a query for the objects that lack the task. It finds none in a healthy database, even a busy one:
// the query is one statement, and an object and its task always change in one transaction.
func (t Task) Lacking(db *gorm.DB, now time.Time) *gorm.DB {
	soon := instant.Of(now) + instant.Minute // the minute allows for a node whose clock is ahead
	due, inTime := cmp.Or(t.due, "0"), ""
	if until, ok := waits[t.Executor]; ok {
		inTime = fmt.Sprintf(" AND (t.scheduled_at <= %s OR t.scheduled_at <= %d OR t.scheduled_at <= %s OR t.scheduled_at IN (SELECT planned_end FROM deadline_holds WHERE %s))",
			due, soon, until, hasTask("deadline_holds", holds.EndExecutor, ""))
	} else if t.due != "" {
		inTime = " AND t.scheduled_at <= " + due
	}
	q := db.Table(t.Table + " o").Select("o.id, o." + keyColumn(t.Executor) + " AS task_key, " + due + " AS due").Where(t.where)
	if t.ahead {
		q = q.Where(due+" > ?", soon)
	}
	return q.Where("NOT " + hasTask("o", t.Executor, inTime))
}
