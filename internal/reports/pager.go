package reports

import (
	"cmp"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

var errCursor error = problem.Field("cursor", "must be a next_cursor from this list")

// timeOrder is how a list of orders, payments or refunds is sorted: by a time, and then by the primary key.
type timeOrder[T any] struct {
	table    string
	columns  []string // the time first
	time     func(T) instant.Time
	byKey    func(a, b T) int
	campaign func(T) int64
}

func (o timeOrder[T]) compare(newest bool) func(a, b T) int {
	return directed(newest, func(a, b T) int { return cmp.Or(cmp.Compare(o.time(a), o.time(b)), o.byKey(a, b)) })
}

func directed[T any](backwards bool, compare func(a, b T) int) func(a, b T) int {
	if backwards {
		return func(a, b T) int { return compare(b, a) }
	}
	return compare
}

// pager reads one page of a list in a timeOrder. The queries that it is given must leave the period to it.
type pager[T any] struct {
	timeOrder[T]
	page   database.Page
	period Period
	// after has the columns of the last row of the page before. It is nil for a first page.
	after clause.Expression
}

// pageAfterID returns a pager for a list whose cursor is an id.
func (o timeOrder[T]) pageAfterID(db *gorm.DB, period Period, page database.Page) (pager[T], error) {
	var last instant.Time
	if page.After != 0 {
		if err := db.Table(o.table).Where("id = ?", page.After).Pluck(o.columns[0], (*int64)(&last)).Error; err != nil || last == 0 {
			return pager[T]{}, cmp.Or(err, errCursor)
		}
	}
	return o.pageAfter(last, gorm.Expr("(?, ?)", last, page.After), period, page), nil
}

// pageAfter returns a pager that starts after the row that has key in the order's columns. last is that row's time,
// or 0 for a first page. The period's bound moves to last, so that earlier pages are not scanned again.
func (o timeOrder[T]) pageAfter(last instant.Time, key clause.Expr, period Period, page database.Page) pager[T] {
	switch {
	case last == 0:
		return pager[T]{o, page, period, nil}
	case page.Newest:
		return pager[T]{o, page, period.through(last), key}
	}
	return pager[T]{o, page, period.since(last), key}
}

// until returns a pager that reads no row that is further on than a time.
func (p pager[T]) until(at instant.Time) pager[T] {
	if p.page.Newest {
		p.period = p.period.since(at)
	} else {
		p.period = p.period.through(at)
	}
	return p
}

// sorted narrows a query to the rest of the list, and sorts it by the leading columns and then in the list's order.
func (p pager[T]) sorted(q *gorm.DB, leading ...string) *gorm.DB {
	direction, beyond := "", ">"
	if p.page.Newest {
		direction, beyond = " DESC", "<"
	}
	if p.after != nil {
		q = q.Where("("+strings.Join(p.columns, ", ")+") "+beyond+" ?", p.after)
	}
	return p.period.of(q, p.columns[0]).Order(strings.Join(slices.Concat(leading, p.columns), direction+", ") + direction)
}

func (p pager[T]) read(q *gorm.DB) (rows []T, err error) {
	err = p.sorted(q).Limit(p.page.Limit).Find(&rows).Error
	return rows, err
}

// readNearby looks for the page among the next few hundred rows of index, which is in the list's order. matching narrows
// that query to the list. done reports whether the rows are the whole page, as they are if the filter matches often.
func (p pager[T]) readNearby(index *gorm.DB, matching func(*gorm.DB) *gorm.DB) (rows []T, done bool, err error) {
	index = index.Session(&gorm.Session{})
	var edge []instant.Time
	if err := p.sorted(index).Offset(p.page.Budget()).Limit(1).Pluck(p.columns[0], &edge).Error; err != nil {
		return nil, false, err
	}
	if len(edge) > 0 {
		p = p.until(edge[0])
	}
	rows, err = p.read(matching(index))
	return rows, len(edge) == 0 || len(rows) == p.page.Limit, err
}

// readAcross merges the page from some campaigns. The index of q must have each campaign's rows in the list's order.
func (p pager[T]) readAcross(q *gorm.DB, campaigns []int64) ([]T, error) {
	q = q.Session(&gorm.Session{})
	slices.SortFunc(campaigns, directed(p.page.Newest, cmp.Compare[int64]))
	first := shortlist[T]{limit: p.page.Limit, compare: p.compare(p.page.Newest)}
	err := skim(campaigns, p.page.Limit, p.campaign, func(some []int64, n int) (rows []T, err error) {
		if last, full := first.last(); full {
			p = p.until(p.time(last))
		}
		err = p.sorted(q.Where("promotion_id IN ?", some), "promotion_id").Limit(n).Find(&rows).Error
		first.add(rows)
		return rows, err
	})
	return first.rows, err
}
