package database

import (
	"fmt"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// insertChunk bounds the rows of one INSERT.
const insertChunk = 500

const returning = "RETURNING"

// Insert inserts any number of rows, or none. The ids that gorm leaves in them
// are guesses: for the real ones, use [InsertWithIDs].
func Insert[T any](tx *gorm.DB, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return tx.Create(&rows).Error
}

// InsertWithIDs inserts rows, and gives each its id.
//
// MariaDB and SQLite return them. MySQL tells only the first id of a statement, and the rest
// may follow at any distance, as a cluster changes the step when a node joins. So they are read back.
// of returns a row's id and its owner. owned is a condition on a list of owners
// that no other transaction's new row can meet, as when the owners are locked.
func InsertWithIDs[T, Owner any](tx *gorm.DB, table string, rows []T, owned string, of func(T) (*int64, Owner)) error {
	if slices.Contains(tx.Callback().Create().Clauses, returning) {
		return Insert(tx.Clauses(clause.Returning{Columns: []clause.Column{{Name: "id"}}}), rows)
	}
	for part := range slices.Chunk(rows, insertChunk) {
		if err := Insert(tx, part); err != nil {
			return err
		}
		if len(part) == 1 {
			continue
		}
		targets, owners := make([]*int64, len(part)), make([]Owner, len(part))
		for i, row := range part {
			targets[i], owners[i] = of(row)
		}
		var ids []int64
		later := "SELECT id FROM " + Keyed(tx, table) + " WHERE id >= ?"
		err := tx.Raw(later+" ORDER BY id LIMIT ?", *targets[0], len(part)+1).Scan(&ids).Error
		if len(ids) > len(part) { // someone else has inserted since
			ids = nil
			err = tx.Raw(later+" AND "+owned+" ORDER BY id", *targets[0], owners).Scan(&ids).Error
		}
		if err != nil {
			return err
		}
		if len(ids) != len(part) {
			return fmt.Errorf("inserted %d rows into %s, but found %d", len(part), table, len(ids))
		}
		for i, id := range ids {
			*targets[i] = id
		}
	}
	return nil
}
