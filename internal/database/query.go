package database

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Chunk bounds the values in one IN list.
const Chunk = 1000

// Lock is a way to lock rows. SQLite ignores it, since it has only one writer.
type Lock clause.Locking

// These locks wait for a row that another transaction has locked.
var (
	Exclusive = Lock{Strength: clause.LockingStrengthUpdate}
	Shared    = Lock{Strength: clause.LockingStrengthShare}
)

// Waiting returns the lock as it is if wait is set. Otherwise it returns a lock that skips locked rows.
func (l Lock) Waiting(wait bool) Lock {
	if !wait {
		l.Options = clause.LockingOptionsSkipLocked
	}
	return l
}

// Rows starts a query that locks a table's rows by primary key.
func (l Lock) Rows(tx *gorm.DB, table string) *gorm.DB {
	return l.On(ByKey(tx, table))
}

// On makes a query lock the rows that it reads.
func (l Lock) On(q *gorm.DB) *gorm.DB { return q.Clauses(clause.Locking(l)) }

// Keyed names a table with a hint to use its primary key. Without the hint, MySQL scans the whole of a small table, and it
// locks every row that it scans.
func Keyed(tx *gorm.DB, table string) string {
	if tx.Name() == "mysql" {
		return table + " FORCE INDEX (PRIMARY)"
	}
	return table
}

// ByKey starts a statement on a [Keyed] table.
func ByKey(tx *gorm.DB, table string) *gorm.DB { return hinted(tx, table, Keyed(tx, table)) }

// Indexed names a table with a hint to use one of its indexes.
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

// FindIn returns the rows of q whose column has one of any number of values. It reads them in ascending order, which is the
// lock order.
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

// Pair is the values of two columns that identify rows together, such as a campaign and a SKU.
type Pair struct {
	ID   int64
	Name string
}

// Compare orders pairs as an index on their columns does.
func (p Pair) Compare(other Pair) int {
	return cmp.Or(cmp.Compare(p.ID, other.ID), cmp.Compare(p.Name, other.Name))
}

// EachPair calls run for a chunk of the pairs at a time, in ascending order, with the condition that a row has one of them.
// match is the condition for one pair, such as "promotion_id = ? AND sku = ?". Both databases use an index for a list
// of these joined by OR, which is not so for a list of row values after IN.
func EachPair(match string, pairs []Pair, run func(part []Pair, condition clause.Expr) error) error {
	const atOnce = 300 // SQLite limits the depth of an expression to 1,000.
	for part := range slices.Chunk(slices.Compact(slices.SortedFunc(slices.Values(pairs), Pair.Compare)), atOnce) {
		condition := clause.Expr{SQL: "(" + match + strings.Repeat(" OR "+match, len(part)-1) + ")"}
		for _, p := range part {
			condition.Vars = append(condition.Vars, p.ID, p.Name)
		}
		if err := run(part, condition); err != nil {
			return err
		}
	}
	return nil
}

// DeleteIn deletes the rows whose column has one of the values. The column must be the first of the table's primary key.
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

// Page selects one page of a list that is ordered by id.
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

// Union returns one page of the rows that match any of the filters, in the order of compare. It reads a page for each filter
// and merges them, so that each query uses its own index and stops early.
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
