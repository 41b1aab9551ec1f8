package database

import (
	"slices"
	"strings"

	"gorm.io/gorm"
)

// UpdateIn applies an SQL assignment list to the rows that have the ids.
func UpdateIn(tx *gorm.DB, table string, ids []int64, set string, args ...any) error {
	for part := range slices.Chunk(ids, Chunk) {
		if err := tx.Exec("UPDATE "+Keyed(tx, table)+" SET "+set+" WHERE id IN ?", append(args, part)...).Error; err != nil {
			return err
		}
	}
	return nil
}

// UpdateEach gives each row its own values, with one statement for a few hundred rows. of returns a row's id, and
// its value for each of the columns. A nil value leaves that column of that row as it is.
func UpdateEach[T any](tx *gorm.DB, table string, columns []string, rows []T, of func(T) (id int64, values []any)) error {
	const atOnce = 300 // A row may be compared with each of the statement's values, so the work grows as the square of this.
	for part := range slices.Chunk(rows, atOnce) {
		ids, values := make([]int64, len(part)), make([][]any, len(part))
		for i, row := range part {
			ids[i], values[i] = of(row)
		}
		var set []string
		var args []any
		for c, column := range columns {
			alike := map[any][]int64{}
			for i, id := range ids {
				if value := values[i][c]; value != nil {
					alike[value] = append(alike[value], id)
				}
			}
			if first := values[0][c]; len(alike[first]) == len(ids) {
				set, args = append(set, column+" = ?"), append(args, first)
			} else if len(alike) > 0 {
				set = append(set, column+" = CASE"+strings.Repeat(" WHEN id IN ? THEN ?", len(alike))+" ELSE "+column+" END")
				for value, ids := range alike {
					args = append(args, ids, value)
				}
			}
		}
		if err := UpdateIn(tx, table, ids, strings.Join(set, ", "), args...); err != nil {
			return err
		}
	}
	return nil
}
