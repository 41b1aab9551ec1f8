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

// Insert inserts any number of rows, including none. The ids that gorm leaves in them may be wrong. [InsertWithIDs] gets the
// real ones.
func Insert[T any](tx *gorm.DB, rows []T) error {
	if len(rows) == 0 {
		return nil
	}
	return tx.Create(&rows).Error
}

// InsertWithIDs inserts rows, and sets the id of each.
//
// MariaDB and SQLite return the ids. MySQL reports only the first id of a statement, and the step to the next can change, as
// when a node joins a cluster. So on MySQL the ids are read back, with the help of two arguments. of returns a row's id
// field and its owner, such as its campaign. owned is an SQL condition on a list of owners, such as "promotion_id IN ?". No
// other transaction may be able to insert a row that meets it, so lock the owners first.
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
