// Package restore is `pintuan recover`: it makes a database safe to use after it has been restored from a backup.
package restore

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
)

// A restored database does not know which ids were used after its backup, or after an earlier restore of the same backup.
// So new ids start from a number that depends on the seconds since this date. That number grows faster than ids are used.
var since = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// These are the ids that are set aside for each second. People type a campaign's id, so campaigns get few.
const (
	few  = 100
	many = 100_000
)

// tables are those whose ids a shop or a remote executor keeps.
var tables = []struct {
	name      string
	perSecond int64
}{
	{"promotions", few}, {"platform_sales", few},
	{"teams", many}, {"orders", many}, {"refunds", many}, {"events", many}, {"remote_calls", many}, {"trigger_tasks", many},
}

// Recover skips the ids and the places in the feed that may have been used since the backup. It signs everyone out and ends
// every sign-in link, since the backup may have sign-ins that were ended later, and links that were used. It then holds
// every deadline until ops end the hold. It is safe to run again.
func Recover(ctx context.Context, db *database.DB, h *holds.Service, actor string, now time.Time) error {
	seconds := int64(now.Sub(since).Seconds())
	for _, table := range tables {
		if err := skipIDs(ctx, db, table.name, seconds*table.perSecond); err != nil {
			return fmt.Errorf("skip the ids of %s: %w", table.name, err)
		}
	}
	err := db.Write(ctx, func(tx *gorm.DB) error {
		var last int64
		feed := database.Exclusive.Rows(tx, "counters").Where("name = 'events'")
		if err := feed.Select("value").Find(&last).Error; err != nil {
			return err
		}
		return database.ByKey(tx, "counters").Where("name = 'events'").Update("value", past(last, seconds*many)).Error
	})
	if err != nil {
		return fmt.Errorf("skip the places in the feed: %w", err)
	}
	err = db.Write(ctx, func(tx *gorm.DB) error {
		if err := tx.Exec("DELETE FROM sign_in_links WHERE id > 0").Error; err != nil {
			return err
		}
		return tx.Exec("DELETE FROM sign_ins WHERE token_hash > ''").Error
	})
	if err != nil {
		return fmt.Errorf("end the console's sign-ins: %w", err)
	}
	return h.StartAfterRestore(ctx, actor)
}

// past returns the next id: byClock, or a number well beyond last if the database has already passed byClock.
func past(last, byClock int64) int64 {
	const margin = 1_000_000_000
	if last >= byClock {
		return last + margin
	}
	return byClock
}

func skipIDs(ctx context.Context, db *database.DB, table string, byClock int64) error {
	return db.Write(ctx, func(tx *gorm.DB) error {
		var last int64
		if err := tx.Table(table).Select("COALESCE(MAX(id), 0)").Scan(&last).Error; err != nil {
			return err
		}
		if tx.Name() == "mysql" {
			return tx.Exec(fmt.Sprintf("ALTER TABLE %s AUTO_INCREMENT = %d", table, past(last, byClock))).Error
		}
		if err := tx.Exec("DELETE FROM sqlite_sequence WHERE name = ?", table).Error; err != nil {
			return err
		}
		return tx.Exec("INSERT INTO sqlite_sequence VALUES (?, ?)", table, past(last, byClock)).Error
	})
}
