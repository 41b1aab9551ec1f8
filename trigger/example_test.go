package trigger_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/libtnb/sqlite"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// A reminder is added, moved, and sent at its new time.
func Example() {
	db, remove := exampleDB()
	defer remove()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()

	tasks := trigger.New(db, trigger.Options{})
	tasks.Register("remind", trigger.External{Run: func(_ context.Context, task trigger.Task) error {
		fmt.Printf("remind %s: %s\n", task.Key, task.Params)
		stop()
		return nil
	}})

	_, err := tasks.Add(db, trigger.Task{Executor: "remind", Key: "kitchen", Due: time.Now().Add(time.Hour), Params: []byte(`"tea"`)})
	must(err)
	must(tasks.Edit(db, trigger.Task{Executor: "remind", Key: "kitchen", Due: time.Now().Add(50 * time.Millisecond)}))
	must(tasks.Run(ctx))
	// Output: remind kitchen: "tea"
}

// A test moves time, and sees that a draft is published at midnight and no sooner.
func ExampleTimeTrigger_RunDue() {
	db, remove := exampleDB()
	defer remove()
	must(db.Exec("CREATE TABLE posts (slug TEXT, state TEXT)").Error)

	midnight := time.Date(2031, 1, 1, 0, 0, 0, 0, time.UTC)
	clock := triggertest.NewClock(midnight.AddDate(0, -1, 0))
	tasks := trigger.New(db, trigger.Options{Now: clock.Now})
	tasks.Register("publish", trigger.Transactional{Run: func(tx *gorm.DB, due []trigger.Task) error {
		var slugs []string
		for _, task := range due {
			slugs = append(slugs, task.Key)
		}
		return tx.Exec("UPDATE posts SET state = 'published' WHERE slug IN ?", slugs).Error
	}})

	// The post and its task commit together, or not at all.
	must(db.Transaction(func(tx *gorm.DB) error {
		if err := tx.Exec("INSERT INTO posts VALUES ('new-year', 'draft')").Error; err != nil {
			return err
		}
		_, err := tasks.Add(tx, trigger.Task{Executor: "publish", Key: "new-year", Due: midnight})
		return err
	}))

	for _, now := range []time.Time{midnight.Add(-time.Millisecond), midnight} {
		clock.Set(now)
		must(tasks.RunDue(context.Background()))
		var state string
		must(db.Raw("SELECT state FROM posts").Scan(&state).Error)
		fmt.Println(now.Format("15:04:05.000"), state)
	}
	// Output:
	// 23:59:59.999 draft
	// 00:00:00.000 published
}

func exampleDB() (db *gorm.DB, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	must(err)
	db, err = gorm.Open(sqlite.Open(filepath.Join(dir, "app.db") + "?_txlock=immediate&_pragma=journal_mode(WAL)"))
	must(err)
	must(trigger.Migrate(context.Background(), db))
	return db, func() { must(os.RemoveAll(dir)) }
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
