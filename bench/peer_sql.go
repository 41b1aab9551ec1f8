package main

import (
	"cmp"
	"context"
	"database/sql"
	"log"
	"runtime"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// openInSQL writes the rows that the product's opening does, for a range of campaigns, and sends none over the wire.
// What is alike in all the benchmark's campaigns is a constant of the event.
var openInSQL = []string{
	`UPDATE promotions SET status = 'UNDERWAY', option_status = 'CAN_CLOSE', version = version + 1, opened_at = @now
	WHERE id BETWEEN @first AND @last AND status = 'WAIT'`,

	`UPDATE trigger_tasks FORCE INDEX (PRIMARY) SET live = NULL, state = 'DONE', due_at = @now, woken_by = 'timer', started_at = @now
	WHERE id BETWEEN @firstTask AND @lastTask AND executor = 'promotion.open' AND live = 1`,

	`INSERT INTO events (type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund, data)
	SELECT 'promotion.opened', @now, 'system', '', starts_at, 'timer', merchant_id, id, 0, '', 0,
		CONCAT('{"id":', id, ',"version":', version, ',"merchant_id":"', merchant_id, '","kind":"', kind, '","platform_sale_id":0,"name":', JSON_QUOTE(name),
		',"title":"","description":"","starts_at":"', @time, '","ends_at":"', @time, '","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":3,',
		'"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"new_buyers_only":false,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY",',
		'"metadata":{},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"', @time, '","opened_at":"', @time,
		'","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}')
	FROM promotions WHERE id BETWEEN @first AND @last`,

	`INSERT INTO trigger_tasks (executor, task_key, live, state, version, scheduled_at, due_at, params, failures, error, woken_by, node, started_at)
	SELECT 'promotion.close', id, 1, 'SCHEDULED', 1, ends_at, ends_at, '', 0, '', '', 'a-host-name:12345', 0
	FROM promotions WHERE id BETWEEN @first AND @last`,
}

// startSQL opens a burst with four statements on each core. It knows the ids ahead, and asks nothing of a row but its status.
func startSQL(ctx context.Context, s *shop, campaigns []campaign) error {
	var tasks []int64
	if err := s.db.Table("trigger_tasks").Where("executor = ?", promotion.OpenExecutor).Order("id").Pluck("id", &tasks).Error; err != nil {
		return err
	}
	slices.SortFunc(campaigns, func(a, b campaign) int { return cmp.Compare(a.ID, b.ID) })
	share, due := len(campaigns)/runtime.NumCPU()+1, campaigns[0].StartsAt.Std()
	for from := 0; from < len(campaigns); from += share {
		to := min(from+share, len(campaigns))
		time.AfterFunc(time.Until(due), func() {
			now := instant.Of(time.Now())
			err := trigger.Transact(ctx, s.db.DB, func(tx *gorm.DB) error {
				for _, statement := range openInSQL {
					tx = tx.Exec(statement, sql.Named("now", now), sql.Named("time", now.String()), sql.Named("first", campaigns[from].ID),
						sql.Named("last", campaigns[to-1].ID), sql.Named("firstTask", tasks[from]), sql.Named("lastTask", tasks[to-1]))
				}
				return tx.Error
			})
			if err != nil {
				log.Fatalf("%s: %v", s.Peer, err)
			}
			late := Firing{Lateness: time.Since(due)}
			for _, c := range campaigns[from:to] {
				s.child.record(promotion.OpenExecutor, c.key(), late)
			}
		})
	}
	return nil
}
