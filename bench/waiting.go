package main

import (
	"context"
	"log"
	"slices"
	"strconv"
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// million compares a start on an empty database with one among a million tasks,
// and then runs the steady scenario there.
func million(ctx context.Context, t *trial) (sample, error) {
	crowded, err := t.crowded()
	if err != nil {
		return nil, err
	}
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	emptyStart, empty, err := t.restart(ctx)
	if err != nil {
		return nil, err
	}
	t.mysqlDSN = crowded
	start, used, err := t.restart(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.connect(ctx); err != nil {
		return nil, err
	}
	got, err := t.open(ctx, t.steadyOffsets())
	if err != nil {
		return nil, err
	}
	got[startUp], got[startUpEmpty] = milliseconds(start), milliseconds(emptyStart)
	got[restingMemory], got[restingMemoryEmpty] = used.PeakMB, empty.PeakMB
	got[armedAtStart], got[armedAtStartEmpty] = float64(used.Armed), float64(empty.Armed)
	return got, nil
}

// restart starts the product afresh, and lets it load its window and sweep. It
// gives the quickest of three starts, as a single one is mostly noise.
func (t *trial) restart(ctx context.Context) (took time.Duration, used Usage, err error) {
	var starts [3]time.Duration
	for i := range starts {
		if starts[i], err = t.startNode(ctx); err != nil {
			return 0, used, err
		}
	}
	if err := sleepUntil(ctx, time.Now().Add(2*time.Second)); err != nil {
		return 0, used, err
	}
	used, err = t.process.usage(ctx)
	return slices.Min(starts[:]), used, err
}

// crowd makes a database in which a million tasks are due over the coming year,
// from tomorrow. They are the opening executor's, so they share its stretch of
// the index, but no campaigns stand behind them.
func (l *lab) crowd(ctx context.Context) (dsn string, err error) {
	mysql, err := l.mysql()
	if err != nil {
		return "", err
	}
	if err := mysql.Exec(ctx, "CREATE DATABASE crowded"); err != nil {
		return "", err
	}
	db, err := database.Open(ctx, mysql.DSN("crowded"), "")
	if err != nil {
		return "", err
	}
	defer db.Close()
	if err := db.Migrate(ctx); err != nil {
		return "", err
	}

	began, n := time.Now(), l.size(1_000_000)
	err = addTasks(ctx, db, n, func(i int) trigger.Task {
		due := began.Add(24*time.Hour + time.Duration(i)*30*time.Second)
		return trigger.Task{Executor: promotion.OpenExecutor, Key: strconv.Itoa(1e9 + i), Due: due}
	})
	log.Printf("adding %d tasks took %.0f s", n, time.Since(began).Seconds())
	return mysql.DSN("crowded"), err
}

// idle measures a node that has only tomorrow's campaigns to think of.
func idle(ctx context.Context, t *trial) (sample, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	if _, err := t.create(ctx, time.Now().Add(24*time.Hour), t.scatter(t.size(1000), 24*time.Hour)); err != nil {
		return nil, err
	}
	if err := t.quiet(ctx); err != nil {
		return nil, err
	}
	_, before, err := t.restart(ctx)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if err := t.profile(ctx); err != nil {
		return nil, err
	}
	if err := sleepUntil(ctx, began.Add(t.span(10*time.Second))); err != nil {
		return nil, err
	}
	after, err := t.process.usage(ctx)
	return sample{processor: 100 * (after.Processor - before.Processor).Seconds() / time.Since(began).Seconds(), restingMemory: after.PeakMB}, err
}
