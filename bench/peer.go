package main

import (
	"context"
	"encoding/json"
	"log"
	"sync"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// peer is what a shop could open its campaigns with instead.
type peer struct {
	title string
	// server returns the address of the one that it needs, if it needs one.
	server func(*trial, context.Context) (string, error)
	// notice is how long before a campaign is due the peer needs to know of it.
	notice time.Duration
	// start schedules the campaigns, and leaves the peer running.
	start func(context.Context, *shop, []campaign) error
}

var peers = map[string]peer{
	floor:          {title: "In-memory timers (the floor)", start: startFloor},
	setSQL:         {title: "Set-based SQL (the limit)", start: startSQL},
	"poll":         {title: "A one-second poll", start: startPoll},
	"rabbitmq-ttl": {title: "One RabbitMQ queue with TTLs", server: (*trial).rabbitMQURL, start: startTTLQueue},
	"asynq":        {title: "asynq, defaults", server: (*trial).redisURL, start: asynqDefaults.start},
	"asynq-tuned":  {title: "asynq, tuned", server: (*trial).redisURL, start: asynqTuned.start},
	"river":        {title: "River, defaults", server: (*trial).postgresURL, notice: riverNotice, start: riverDefaults.start},
	"river-tuned":  {title: "River, tuned", server: (*trial).postgresURL, notice: riverNotice, start: riverTuned.start},
}

// Assignment is what a peer's process is to do.
type Assignment struct {
	Peer                 string
	MySQLDSN, SQLitePath string
	// Server is the peer's own, and Name is for its queues there.
	Server, Name string
	Connections  int
	Campaigns    []campaign
}

// Peer starts a peer, and answers once it has scheduled its campaigns.
func (c *Child) Peer(a Assignment, _ *None) error {
	ctx := context.Background()
	db, err := database.Open(ctx, a.MySQLDSN, a.SQLitePath)
	if err != nil {
		return err
	}
	s := &shop{a, c, db, promotion.New(trigger.New(db.DB, trigger.Options{}), promotion.Settings{}), make(chan struct{}, a.Connections)}
	if err := s.connect(ctx); err != nil {
		return err
	}
	return peers[a.Peer].start(ctx, s, a.Campaigns)
}

// shop is the business that every peer does.
type shop struct {
	Assignment
	child      *Child
	db         *database.DB
	promotions *promotion.Service
	turns      chan struct{}
}

// connect warms the pool, as the product's is by the requests that it has served.
func (s *shop) connect(ctx context.Context) error {
	if s.MySQLDSN == "" {
		return nil
	}
	for range s.Connections {
		tx := s.db.WithContext(ctx).Begin()
		if tx.Error != nil {
			return tx.Error
		}
		defer tx.Rollback()
	}
	return nil
}

// open opens a campaign in a transaction of its own, with the product's function
// and so with the same writes. If the peer has woken it early, it waits.
func (s *shop) open(c campaign) {
	due := c.StartsAt.Std()
	time.Sleep(time.Until(due))
	s.turns <- struct{}{}
	defer func() { <-s.turns }()

	var opened bool
	err := trigger.Transact(context.Background(), s.db.DB, func(tx *gorm.DB) error {
		var p promotion.Promotion
		if err := database.Exclusive.Rows(tx, "promotions").Where("id = ?", c.ID).Take(&p).Error; err != nil {
			return err
		}
		opened = p.State == promotion.Scheduled
		if !opened {
			return nil
		}
		origin := events.Firing(trigger.Task{Due: due, WokenBy: trigger.ByTimer})
		return s.promotions.Open(tx, instant.Of(time.Now()), promotion.Step{Promotion: &p, Origin: origin})
	})
	if err != nil {
		log.Fatalf("%s: open campaign %d: %v", s.Peer, c.ID, err)
	}
	if opened {
		s.child.record(promotion.OpenExecutor, c.key(), Firing{Lateness: time.Since(due)})
	}
}

// openEncoded is open for a campaign that has been through a queue.
func (s *shop) openEncoded(payload []byte) error {
	var c campaign
	err := json.Unmarshal(payload, &c)
	if err == nil {
		s.open(c)
	}
	return err
}

// startFloor keeps nothing durable, so a restart would lose every opening.
func startFloor(_ context.Context, s *shop, campaigns []campaign) error {
	for _, c := range campaigns {
		time.AfterFunc(time.Until(c.StartsAt.Std()), func() { s.open(c) })
	}
	return nil
}

// startPoll reads the table on each whole second, which is when a burst is due.
func startPoll(_ context.Context, s *shop, _ []campaign) error {
	go func() {
		for {
			time.Sleep(time.Until(time.Now().Truncate(time.Second).Add(time.Second)))
			var due []campaign
			err := s.db.Table("promotions").Where("status = ? AND starts_at <= ?", promotion.Scheduled.Status, instant.Of(time.Now())).Find(&due).Error
			if err != nil {
				log.Fatalf("poll: %v", err)
			}
			var wg sync.WaitGroup
			for _, c := range due {
				wg.Go(func() { s.open(c) })
			}
			wg.Wait()
		}
	}()
	return nil
}
