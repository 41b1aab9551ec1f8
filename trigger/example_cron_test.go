package trigger_test

import (
	"context"
	"errors"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/cron"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// A task repeats by cron when each firing adds the next. The two commit
// together, so the chain neither breaks nor forks, on any number of nodes.
func Example_cron() {
	db, remove := exampleDB()
	defer remove()
	workdays, err := cron.Parse("0 0 9 * * MON-FRI", time.UTC)
	must(err)
	clock := triggertest.NewClock(time.Date(2031, 1, 2, 12, 0, 0, 0, time.UTC)) // a Thursday
	tasks := trigger.New(db, trigger.Options{Now: clock.Now})

	// Counting from now makes one run of all the firings missed during downtime.
	planNext := func(db *gorm.DB) error {
		next, ok := workdays.Next(tasks.Now())
		if !ok {
			return nil
		}
		_, err := tasks.Add(db, trigger.Task{Executor: "report", Key: "daily", Due: next})
		return err
	}
	tasks.Register("report", trigger.Transactional{Run: func(tx *gorm.DB, due []trigger.Task) error {
		fmt.Println("report for", due[0].Due.Format("Mon 15:04"))
		return planNext(tx)
	}})
	if err := planNext(db); !errors.Is(err, trigger.ErrExists) { // or an earlier start has begun the chain
		must(err)
	}

	for range 5 { // a program would call tasks.Run instead
		clock.Advance(24 * time.Hour)
		must(tasks.RunDue(context.Background()))
	}
	// Output:
	// report for Fri 09:00
	// report for Mon 09:00
	// report for Tue 09:00
}
