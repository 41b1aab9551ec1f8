// Package nodes lets the nodes tell each other two things through the database: that they can write,
// and which payment notices they have yet to record. Both decide when a deadline may be applied.
package nodes

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/trigger"
)

// Node is this process, as one of the nodes that share a database.
type Node struct {
	id    string
	db    *database.DB
	tasks *trigger.TimeTrigger
	holds *holds.Service

	running atomic.Bool
	writing atomic.Bool // whether its last heartbeat was written
	silent  map[row]int // for each node's row, how many of this node's heartbeats have found it unchanged

	mu      sync.Mutex
	waiting map[instant.Time]int // how many payment notices are unanswered, by their time of arrival
	pause   pause
}

// row is what a node wrote in its last heartbeat.
type row struct {
	ID     string
	SeenAt instant.Time
	// The node has answered every payment notice that reached it before ClearUntil. It is zero once the node has stopped.
	ClearUntil instant.Time
}

func (row) TableName() string { return "nodes" }

// New returns a node that uses the engine's clock.
func New(db *database.DB, tasks *trigger.TimeTrigger, h *holds.Service) *Node {
	return &Node{id: rand.Text(), db: db, tasks: tasks, holds: h, waiting: map[instant.Time]int{}}
}

func (n *Node) now() instant.Time { return instant.Of(n.tasks.Now()) }

// Status says how far all the nodes together have come with their payment notices.
type Status struct {
	// Every payment notice that reached any node before ClearUntil has been answered.
	ClearUntil instant.Time
	// Lag is about how long it takes for ClearUntil to reach the present.
	Lag instant.Time
	// Outage has the hold for an outage that has just ended, until a heartbeat stores that hold.
	Outage holds.List
}

// Status reads the nodes' status as of now.
func (n *Node) Status(db *gorm.DB, now instant.Time) (Status, error) {
	s := Status{ClearUntil: n.clearUntil(now), Lag: instant.Second / 10}
	var all []row
	if err := db.Find(&all).Error; err != nil {
		return s, err
	}
	for _, r := range all {
		if r.ID != n.id && r.ClearUntil != 0 {
			s.ClearUntil, s.Lag = min(s.ClearUntil, r.ClearUntil), instant.Time(HeartbeatEvery.Milliseconds())+instant.Second/10
		}
	}
	if h, due := holds.AfterOutage(lastSeen(all), now); due && n.running.Load() {
		s.Outage = holds.List{h}
	}
	s.Lag = max(s.Lag, min((now-s.ClearUntil)/2, 2*instant.Second)) // a notice that has waited long may wait longer
	return s, nil
}

// AnyRunning reports whether any node is writing heartbeats to a database.
// If the last heartbeat is recent, it waits two seconds to see whether another follows.
func AnyRunning(db *gorm.DB, now instant.Time) (bool, error) {
	var before, after []row
	if err := db.Find(&before).Error; err != nil || lastSeen(before) < now-holds.ShortestOutage {
		return false, err
	}
	time.Sleep(4 * HeartbeatEvery)
	err := db.Find(&after).Error
	return lastSeen(after) > lastSeen(before), err
}

func lastSeen(all []row) (last instant.Time) {
	for _, r := range all {
		last = max(last, r.SeenAt)
	}
	return last
}
