package database

import (
	"cmp"
	"slices"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Chunk bounds the values in one IN list.
const Chunk = 1000

// Lock is a way to lock rows. SQLite ignores it, having only one writer.
type Lock clause.Locking

// The locks, which wait for a row that is taken.
var (
	Exclusive = Lock{Strength: clause.LockingStrengthUpdate}
	Shared    = Lock{Strength: clause.LockingStrengthShare}
)

// Waiting returns the lock as it is, or else one that passes over rows that are taken.
func (l Lock) Waiting(wait bool) Lock {
	if !wait {
		l.Options = clause.LockingOptionsSkipLocked
	}
	return l
}

// Rows starts a query that locks a table's rows by primary key.
func (l Lock) Rows(tx *gorm.DB, table string) *gorm.DB {
	return ByKey(tx, table).Clauses(clause.Locking(l))
}

// Keyed names a table in SQL as reached through its primary key. MySQL locks
// every row that it scans, and left alone it scans the whole of a small table.
func Keyed(tx *gorm.DB, table string) string {
	if tx.Name() == "mysql" {
		return table + " FORCE INDEX (PRIMARY)"
	}
	return table
}

// ByKey starts a statement on a [Keyed] table.
func ByKey(tx *gorm.DB, table string) *gorm.DB { return hinted(tx, table, Keyed(tx, table)) }

// Indexed names a table in SQL as reached through one of its indexes.
func Indexed(db *gorm.DB, table, index string) string {
	if db.Name() == "mysql" {
		return table + " FORCE INDEX (" + index + ")"
	}
	return table + " INDEXED BY " + index
}

// ByIndex starts a query on an [Indexed] table.
func ByIndex(db *gorm.DB, table, index string) *gorm.DB {
	return hinted(db, table, Indexed(db, table, index))
}

// InOrder is the SQL for a join that reads its tables in the order written.
func InOrder(db *gorm.DB) string {
	if db.Name() == "mysql" {
		return "STRAIGHT_JOIN"
	}
	return "CROSS JOIN"
}

// InKeyOrder starts a query that walks a table by its primary key, and so can stop as soon as a page is full.
func InKeyOrder(db *gorm.DB, table string) *gorm.DB {
	if db.Name() == "mysql" {
		return ByKey(db, table)
	}
	return hinted(db, table, table+" NOT INDEXED")
}

// hinted names the table twice: gorm cannot pick it out of a hint, and needs it to qualify columns.
func hinted(db *gorm.DB, table, withHint string) *gorm.DB { return db.Table(table).Table(withHint) }

// FindIn returns the rows of q whose column is one of any number of values. It
// goes through the values in ascending order, which is the order for locks.
func FindIn[T any, V cmp.Ordered](q *gorm.DB, column string, values []V) (all []T, err error) {
	err = EachIn(q, column, values, func(q *gorm.DB) *gorm.DB {
		var rows []T
		q = q.Find(&rows)
		all = append(all, rows...)
		return q
	})
	return all, err
}

// EachIn runs a statement on q, narrowed to a chunk of the values at a time.
func EachIn[V cmp.Ordered](q *gorm.DB, column string, values []V, run func(q *gorm.DB) *gorm.DB) error {
	q = q.Session(&gorm.Session{})
	for part := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(values))), Chunk) {
		if err := run(q.Where(column+" IN ?", part)).Error; err != nil {
			return err
		}
	}
	return nil
}

// UpdateIn applies an SQL assignment list to the rows that have the ids.
func UpdateIn(tx *gorm.DB, table string, ids []int64, set string, args ...any) error {
	for part := range slices.Chunk(ids, Chunk) {
		if err := tx.Exec("UPDATE "+Keyed(tx, table)+" SET "+set+" WHERE id IN ?", append(args, part)...).Error; err != nil {
			return err
		}
	}
	return nil
}

// DeleteIn deletes the rows whose column, which leads the table's primary key,
// is one of the values.
func DeleteIn[V cmp.Ordered](tx *gorm.DB, table, column string, values []V) error {
	statement := "DELETE FROM " + table
	if tx.Name() == "mysql" { // only this form takes the hint
		statement = "DELETE " + table + " FROM " + Keyed(tx, table)
	}
	for part := range slices.Chunk(values, Chunk) {
		if err := tx.Exec(statement+" WHERE "+column+" IN ?", part).Error; err != nil {
			return err
		}
	}
	return nil
}

// Page is a stretch of a list in the order of its ids.
type Page struct {
	// After is the last id of the page before, or 0.
	After  int64
	Limit  int
	Newest bool // first
}

// Of narrows a query to the page.
func (p Page) Of(q *gorm.DB) *gorm.DB {
	order, beyond := "id", "id > ?"
	if p.Newest {
		order, beyond = "id DESC", "id < ?"
	}
	if p.After != 0 {
		q = q.Where(beyond, p.After)
	}
	return q.Order(order).Limit(p.Limit)
}

// Union returns a page of what matches any of some filters: the first of all their own
// pages, in the order of compare. So each filter goes by its own index, and stops early.
func Union[F, T any](filters []F, limit int, compare func(a, b T) int, read func(F) ([]T, error)) ([]T, error) {
	if len(filters) == 1 {
		return read(filters[0])
	}
	var all []T
	for _, f := range filters {
		page, err := read(f)
		if err != nil {
			return nil, err
		}
		all = append(all, page...)
		slices.SortFunc(all, compare)
		all = slices.CompactFunc(all, func(a, b T) bool { return compare(a, b) == 0 })
		all = all[:min(len(all), limit)]
	}
	return all, nil
}
