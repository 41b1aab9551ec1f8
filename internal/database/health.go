package database

import (
	"context"
	"crypto/rand"
	"errors"
	"sync/atomic"
	"time"

	"gorm.io/gorm"
)

// CheckEvery is how often a node is to call [Check].
const CheckEvery = 500 * time.Millisecond

// health is what a node knows of whether it can write.
type health struct {
	checking chan struct{}
	// wrote is when a write last succeeded, in Unix nanoseconds. It is 0 once one has failed for an outage,
	// until a probe succeeds: a full disk still takes the writes that need no more room.
	wrote atomic.Int64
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

func (h *health) note(err error) {
	if last := h.wrote.Load(); err == nil && last != 0 {
		h.wrote.CompareAndSwap(last, time.Now().UnixNano())
	} else if Unavailable(err) && !errors.Is(err, context.Canceled) {
		h.wrote.Store(0)
	}
}

// Check says why the database takes no writes, if it takes none: answering is not enough, as a demoted
// or full one does that, and one that a later release has migrated. It also drops the connections to a server that the address no longer leads to.
func Check(ctx context.Context, db *DB) error {
	const timeout, quiet = 2 * time.Second, 10 * time.Second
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
	if err := db.pool.fence.look(ctx, db.pool.watcher); err != nil {
		return err
	}
	wrote := db.health.wrote.Load()
	if time.Since(time.Unix(0, wrote)) < quiet || db.pool.server == nil && db.pool.writers.Stats().InUse > 0 && wrote != 0 { // SQLite's one writer is at work
		return nil
	}
	err := probe(db.WithContext(ctx), wrote == 0)
	if err != nil {
		db.health.note(err)
		return err
	}
	db.health.wrote.CompareAndSwap(wrote, time.Now().UnixNano())
	return nil
}

// probe writes a row, and deletes it. After a failure it is a large one, since a full disk may have room for a small one.
func probe(db *gorm.DB, large bool) error {
	id, ballast := rand.Text(), []byte{}
	if large {
		ballast = make([]byte, 256<<10)
	}
	err := db.Transaction(func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO probes (id, ballast) VALUES (?, ?)", id, ballast).Error
	})
	if err != nil {
		return err
	}
	return db.Transaction(func(tx *gorm.DB) error { return tx.Exec("DELETE FROM probes").Error })
}
