// Package erasure erases buyers: it replaces a buyer's id with a random alias, and empties the metadata and identities of the buyer's orders.
//
// A transaction erases a few orders, newest first, with their refunds, events and deliveries. The first transaction decides the erasure.
// Whatever the buyer does later counts as done after it, so a later transaction refuses nothing.
package erasure

import (
	"context"
	"crypto/rand"
	"errors"
	"math"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
)

// atOnce is the most orders that one transaction erases. Checkouts and payments in their campaigns wait for it.
const atOnce = 100

// Service erases buyers.
type Service struct {
	DB  *database.DB
	Now func() time.Time
}

// erasure is a row of the table erasures. The row is the erasure's lock, and the last transaction deletes it.
type erasure struct {
	BuyerID string `gorm:"primaryKey"`
	// Alias is the new id of all the orders, so that they still count as one buyer's.
	Alias, Actor string
	// Orders counts the orders that have been erased. Those that remain have ids below BeforeID.
	Orders, BeforeID int64

	done bool
}

// Check returns how many orders [Service.Erase] would erase now, or else its refusal.
func (s Service) Check(ctx context.Context, buyerID string) (count int, err error) {
	var causes problem.List
	if causes.Required("buyer_id", buyerID, 128); causes != nil {
		return 0, causes
	}
	db := s.DB.WithContext(ctx)
	ids, err := orderIDs(db, buyerID, math.MaxInt64, -1)
	if err != nil {
		return 0, err
	}
	if begun, err := database.Exceeds(db.Table("erasures").Where("buyer_id = ?", buyerID), 0); err != nil || begun {
		return len(ids), err
	}
	for some := range slices.Chunk(ids, atOnce) {
		found, err := database.ScanIn[orders.Order](database.ByKey(db, "orders").Select("order_no, promotion_id, team_id, status"), "id", some)
		if err != nil {
			return 0, err
		}
		if err := checkInactive(db, found); err != nil {
			return 0, err
		}
	}
	return len(ids), nil
}

// Erase erases a buyer, and returns the number of orders. That is 0 for a buyer who is unknown, or who has been erased already.
// If an earlier call was cut short, Erase finishes its work.
func (s Service) Erase(ctx context.Context, actor, buyerID string) (count int64, err error) {
	if _, err := s.Check(ctx, buyerID); err != nil {
		return 0, err
	}
	return s.finish(ctx, buyerID, &erasure{BuyerID: buyerID, Alias: "erased-" + rand.Text(), Actor: actor, BeforeID: math.MaxInt64})
}

// FinishAbandoned finishes the erasures that were cut short, and whose requests have not been sent again.
func (s Service) FinishAbandoned(ctx context.Context) error {
	var buyerIDs []string
	err := s.DB.WithContext(ctx).Table("erasures").Pluck("buyer_id", &buyerIDs).Error
	for _, id := range buyerIDs {
		_, failure := s.finish(ctx, id, nil)
		err = errors.Join(err, failure)
	}
	return err
}

// finish runs the buyer's erasure to its end. If none is under way, it begins fresh, unless that is nil.
func (s Service) finish(ctx context.Context, buyerID string, fresh *erasure) (count int64, err error) {
	for {
		e, err := database.Change(ctx, s.DB, func(tx *gorm.DB) (e erasure, err error) {
			if err := database.Exclusive.Rows(tx, "erasures").Where("buyer_id = ?", buyerID).Find(&e).Error; err != nil {
				return e, err
			}
			switch {
			case e.BuyerID != "":
			case fresh == nil: // Another call has finished it.
				return erasure{Orders: count, done: true}, nil
			default:
				e = *fresh
				err = tx.Create(&e).Error
			}
			if err == nil {
				err = e.step(tx, instant.Of(s.Now()))
			}
			return e, err
		})
		switch {
		case errors.Is(err, gorm.ErrDuplicatedKey): // Another call has just begun it.
		case err != nil || e.done:
			return e.Orders, err
		default:
			count, fresh = e.Orders, nil
		}
	}
}

// orderIDs returns the ids of a buyer's orders that are below an id, highest first. A limit of -1 is none.
func orderIDs(db *gorm.DB, buyerID string, before int64, limit int) (ids []int64, err error) {
	err = database.ByIndex(db, "orders", "orders_buyer").Where("buyer_id = ? AND id < ?", buyerID, before).Order("id DESC").Limit(limit).Pluck("id", &ids).Error
	return ids, err
}

// step erases the next orders.
func (e *erasure) step(tx *gorm.DB, now instant.Time) error {
	ids, err := orderIDs(tx, e.BuyerID, e.BeforeID, atOnce)
	if err != nil {
		return err
	}
	locked, err := orders.LockForErasure(tx, now, ids)
	if err != nil {
		return err
	}
	refunds, err := database.FindIn[orders.Refund](database.Exclusive.On(refundsByOrder(tx)), "order_no", numbers(locked.Orders))
	if err != nil {
		return err
	}
	if e.Orders == 0 && len(ids) > 0 {
		if err := e.decide(tx, now, locked.Orders); err != nil {
			return err
		}
	}
	locked.Orders = slices.DeleteFunc(locked.Orders, unfinished) // Such an order was still being placed when the erasure was decided.
	if err := newTraces(e.Alias, locked.Orders).erase(tx, refunds); err != nil {
		return err
	}
	if err := locked.Erase(tx, now, e.Alias); err != nil {
		return err
	}
	e.Orders += int64(len(locked.Orders))
	if e.done = len(ids) < atOnce; e.done {
		return e.end(tx, now)
	}
	e.BeforeID = ids[len(ids)-1]
	return tx.Select("orders", "before_id").Updates(e).Error
}

// decide checks the newest orders again, now that they are locked, and records the erasure in the audit log.
func (e *erasure) decide(tx *gorm.DB, now instant.Time, newest []*orders.Order) error {
	if err := checkInactive(tx, newest); err != nil {
		return err
	}
	return auditlog.RecordAction(tx, auditlog.Subject{Kind: auditlog.Buyer, Name: e.Alias, At: now}, auditlog.Erased)
}

func (e *erasure) end(tx *gorm.DB, now instant.Time) error {
	if err := tx.Delete(e).Error; err != nil || e.Orders == 0 {
		return err
	}
	var log events.Log
	log.Add(events.BuyerErased, now, events.Origin{Actor: e.Actor}, events.Subject{}, events.Erasure{BuyerID: e.Alias, Orders: e.Orders})
	return log.Write(tx)
}
