package database

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/trigger"
)

// CheckEvery is how often a node is to call [Check].
const CheckEvery = 500 * time.Millisecond

// health is what a node knows of whether it can write.
type health struct {
	checking chan struct{}
	// failed is set from a failed write until a probe succeeds. The success of another
	// write proves nothing, since a full disk still takes those that need no more room.
	failed atomic.Bool
}

// begin waits until nobody else is looking at the server.
func (h *health) begin(ctx context.Context) error {
	select {
	case h.checking <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *health) end() { <-h.checking }

// Heartbeat runs a node's regular write, by which [Check] learns of an outage even if the node is idle.
// Unlike [DB.Write], it does not wait behind requests.
func Heartbeat(ctx context.Context, db *DB, write func(tx *gorm.DB) error) error {
	err := trigger.Transact(ctx, db.DB, write)
	if err != nil && !errors.Is(err, context.Canceled) {
		db.health.failed.Store(true)
	}
	return err
}

// Check returns an error if the database takes no writes. It may still answer reads then, as it does when
// it is demoted, full or migrated by a later release. After a failover, Check also drops the connections to the old server.
func Check(ctx context.Context, db *DB) error {
	const timeout = 2 * time.Second
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := db.health.begin(ctx); err != nil {
		return err
	}
	defer db.health.end()
	if db.pool.server != nil {
		if err := db.pool.server.look(ctx); errors.Is(err, errSplitsTransaction) {
			return db.pool.fence.close(err)
		} else if err != nil {
			return err
		}
	}
	if err := db.pool.fence.look(ctx, db.pool.watcher); err != nil || !db.health.failed.Load() {
		return err
	}
	err := probe(db.WithContext(ctx))
	db.health.failed.Store(err != nil)
	return err
}

// probe writes a row, and deletes it. The row is large, since a full disk may have room for a small one.
func probe(db *gorm.DB) error {
	err := db.Transaction(func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO probes (id, ballast) VALUES (?, ?)", rand.Text(), make([]byte, 256<<10)).Error
	})
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error { return tx.Exec("DELETE FROM probes").Error })
}
