package database

import (
	"context"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"
)

// olderNodesRun reports whether nodes of an earlier release are running on the database.
//
// Early releases keep no list of their nodes, and a server shows an account only its own connections. But a node of any
// release removes deleted webhooks four times a second. So this inserts a deleted webhook, and watches whether it
// disappears.
func olderNodesRun(ctx context.Context, db *DB) (running bool, err error) {
	const patience, every = 5 * time.Second, 50 * time.Millisecond
	id := -1 - rand.Int64N(1<<53) // a negative id uses up none of the real ones
	err = db.Write(ctx, func(tx *gorm.DB) error {
		return tx.Exec(`INSERT INTO webhooks (id, url, events, secret, created_at, deleted, feed_cursor, replay_cursor, replay_end, replay_since)
			VALUES (?, '', '[]', '', 0, TRUE, 0, 0, 0, 0)`, id).Error
	})
	if err != nil {
		return false, err
	}
	for left, until := int64(1), time.Now().Add(patience); left > 0; {
		if time.Now().After(until) {
			return false, db.Write(ctx, func(tx *gorm.DB) error { return DeleteIn(tx, "webhooks", "id", []int64{id}) })
		}
		time.Sleep(every)
		if err := db.WithContext(ctx).Table("webhooks").Where("id = ?", id).Count(&left).Error; err != nil {
			return false, err // the next node to run clears the row away
		}
	}
	// The row may have been removed by a node of this release, which started at the same time and has migrated already.
	begun, err := begunVersion(ctx, db.pool.DB)
	return begun < knownVersion, err
}
