package events

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Pruned holds the highest place and the latest time among the events that have been pruned.
type Pruned struct {
	Seq int64
	At  instant.Time
}

// HowFarPruned returns how far the feed has been pruned.
func HowFarPruned(db *gorm.DB) (p Pruned, err error) {
	err = db.Raw("SELECT (SELECT value FROM counters WHERE name = 'pruned_seq') AS seq, (SELECT value FROM counters WHERE name = 'pruned_at') AS at").Scan(&p).Error
	return p, err
}

// inUse selects the events of an unfinished campaign or platform sale. Its review, edits and reminders still read them.
const inUse = `team_id = 0 AND EXISTS (SELECT 1 FROM promotions p WHERE p.id = promotion_id AND p.closed_at = 0)
	OR promotion_id = 0 AND team_id < 0 AND EXISTS (SELECT 1 FROM platform_sales s WHERE s.id = -team_id AND s.terminated_at = 0 AND s.ends_at >= ?)`

// Prune deletes the events from before a time, up to a cursor, and returns how many. It spares those in keep and those in use.
func Prune(ctx context.Context, db *database.DB, before instant.Time, upTo int64, keep map[int64]bool) (pruned int, err error) {
	type place struct {
		Entry      entry `gorm:"embedded"`
		OccurredAt instant.Time
	}
	for after := int64(0); ; {
		var old []place
		err := database.ByIndex(db.WithContext(ctx), "events", FeedIndex).Select(entryColumns+", occurred_at").
			Where("seq > ? AND seq <= ? AND occurred_at < ?", after, upTo, before).Where("NOT ("+inUse+")", before).Order("seq").Limit(500).Find(&old).Error
		if err != nil || len(old) == 0 {
			return pruned, err
		}
		after = old[len(old)-1].Entry.Seq
		var (
			ids     []int64
			entries []*entry
			last    Pruned
		)
		for _, e := range slices.DeleteFunc(old, func(e place) bool { return keep[e.Entry.ID] }) {
			ids, entries, last = append(ids, e.Entry.ID), append(entries, &e.Entry), Pruned{e.Entry.Seq, max(last.At, e.OccurredAt)}
		}
		err = db.Write(ctx, func(tx *gorm.DB) error {
			raise := func(counter string, value int64) error {
				return database.ByKey(tx, "counters").Where("name = ? AND value < ?", counter, value).Update("value", value).Error
			}
			if err := raise("pruned_at", int64(last.At)); err != nil {
				return err
			}
			if err := raise("pruned_seq", last.Seq); err != nil {
				return err
			}
			if err := database.DeleteIn(tx, "events", "id", ids); err != nil {
				return err
			}
			if _, err := lockEnd(tx); err != nil {
				return err
			}
			return unmark(tx, entries)
		})
		if err != nil {
			return pruned, err
		}
		pruned += len(ids)
	}
}
