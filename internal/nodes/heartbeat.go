package nodes

import (
	"context"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// HeartbeatEvery is how often a node is to call [Node.Heartbeat].
	HeartbeatEvery = 500 * time.Millisecond
	// deadAfter is how many heartbeats in a row this node writes, with none from another node, before it takes that node for dead.
	deadAfter = 10
	// timeout ends a heartbeat on a connection to MySQL that has gone silent.
	timeout = 3 * time.Second
)

// Heartbeat writes the node's row, and starts a hold if no node has been able to write for a while.
// Calls must not overlap. Like a task, it never queues behind requests.
func (n *Node) Heartbeat(ctx context.Context) error {
	n.running.Store(true)
	if n.db.Name() == "mysql" {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	before := n.silent
	n.silent = nil // a failure says nothing of the others
	var silent map[row]int
	err := database.Heartbeat(ctx, n.db, func(tx *gorm.DB) (err error) {
		var all []row
		if err := tx.Find(&all).Error; err != nil {
			return err
		}
		now := n.now()
		if h, due := holds.AfterOutage(lastSeen(all), now); due {
			if err := n.holds.StartAfterOutage(tx, h); err != nil {
				return err
			}
		}
		if silent, err = n.forgetDead(tx, all, before); err != nil {
			return err
		}
		own := row{n.id, now, n.clearUntil(now)}
		if slices.ContainsFunc(all, func(r row) bool { return r.ID == n.id }) {
			return tx.Updates(&own).Error
		}
		return tx.Create(&own).Error
	})
	n.writing.Store(err == nil)
	if err == nil {
		n.silent = silent
	}
	return err
}

// forgetDead deletes the rows of the nodes that have been silent for too long, and returns the others' counts.
func (n *Node) forgetDead(tx *gorm.DB, all []row, before map[row]int) (map[row]int, error) {
	silent := map[row]int{}
	var dead []string
	for _, r := range all {
		silent[r] = before[r] + 1
		if r.ID != n.id && silent[r] > deadAfter {
			dead = append(dead, r.ID)
		}
	}
	return silent, database.DeleteIn(tx, "nodes", "id", dead)
}

// Stop tells the other nodes that they need not wait for this one, unless it still has a notice in hand.
func (n *Node) Stop(ctx context.Context) error {
	if n.Waiting() > 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	return trigger.Transact(ctx, n.db.DB, func(tx *gorm.DB) error { return tx.Model(&row{ID: n.id}).Update("clear_until", 0).Error })
}
