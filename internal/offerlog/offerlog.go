// Package offerlog tells every node which of the offers in its memory are outdated.
//
// A transaction that changes offers adds rows to the table offer_changes. It takes no lock for that, so it holds up no
// other transaction however long it stays open. Transactions commit in any order, so a new row has no position yet. It
// stays at the end of the log, where every read sees it. [Number] later gives it a position, and adds a mark after it.
// A [Reader] reads from the last mark that it has seen, so it usually gets that one row.
package offerlog

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
)

// NumberEvery is how often a node calls [Number].
const NumberEvery = 500 * time.Millisecond

const (
	table = "offer_changes"
	// unnumbered is the position of a new row.
	unnumbered int64 = math.MaxInt64
	// keptMarks is how many marks the log keeps, with the rows between them.
	keptMarks = 240
	// mostRows is the most rows that one call of [Record] adds.
	mostRows = 100
)

// Scope says which offers a change has made outdated.
type Scope string

// The scopes. A mark changes no offer.
const (
	OneSKU      Scope = "sku"
	OneMerchant Scope = "merchant"
	Everything  Scope = "everything"
	mark        Scope = "mark"
)

// Change names the offers that are outdated. It has only the fields that its scope needs.
type Change struct {
	Scope           Scope
	MerchantID, SKU string
}

type row struct {
	ID, Position int64
	Change
}

func (row) TableName() string { return table }

func newRow(position int64, c Change) row { return row{1 + rand.Int64N(math.MaxInt64), position, c} }

// Record logs changes in the transaction that makes them. Every node reads each row, so if the changes are many, Record
// logs their merchants instead. If those are many too, it logs that everything is outdated.
func Record(tx *gorm.DB, changes ...Change) error {
	distinct, merchants := map[Change]bool{}, map[Change]bool{}
	for _, c := range changes {
		if len(distinct) <= mostRows {
			distinct[c] = true
		}
		merchants[Change{Scope: OneMerchant, MerchantID: c.MerchantID}] = true
	}
	if len(merchants) > mostRows {
		distinct = map[Change]bool{{Scope: Everything}: true}
	} else if len(distinct) > mostRows {
		distinct = merchants
	}
	var rows []row
	for c := range distinct {
		rows = append(rows, newRow(unnumbered, c))
	}
	return database.Insert(tx, rows)
}

// Number gives a position to the rows that have committed, adds a mark after them, and deletes the oldest rows.
// No answer depends on it. It only keeps each read of the log short.
func Number(ctx context.Context, db *database.DB) error {
	var some []int64
	if err := rowsWhere(db.WithContext(ctx), "position = ?", unnumbered).Limit(1).Pluck("id", &some).Error; err != nil || len(some) == 0 {
		return err
	}
	return db.Write(ctx, func(tx *gorm.DB) error {
		var last int64
		if err := database.Exclusive.Rows(tx, "counters").Where("name = ?", table).Pluck("value", &last).Error; err != nil {
			return err
		}
		// The rows are written by their ids, because a write to a range would wait for the rows that have not committed.
		var added, old []int64
		if err := rowsWhere(tx, "position = ?", unnumbered).Pluck("id", &added).Error; err != nil || len(added) == 0 {
			return err
		}
		if err := database.UpdateIn(tx, table, added, "position = ?", last+1); err != nil {
			return err
		}
		next := newRow(last+2, Change{Scope: mark})
		if err := tx.Create(&next).Error; err != nil {
			return err
		}
		if err := rowsWhere(tx, "position <= ?", next.Position-2*keptMarks).Pluck("id", &old).Error; err != nil {
			return err
		}
		if err := database.DeleteIn(tx, table, "id", old); err != nil {
			return err
		}
		return database.ByKey(tx, "counters").Where("name = ?", table).Update("value", next.Position).Error
	})
}

func rowsWhere(db *gorm.DB, condition string, position int64) *gorm.DB {
	return database.ByIndex(db, table, "offer_changes_position").Where(condition, position)
}
