package api

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
)

// PageSize is part of the query of every list.
type PageSize struct {
	Limit int `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

// Paging is the query of a list whose items have ids.
type Paging struct {
	PageSize
	Cursor string `query:"cursor" maxLength:"20" doc:"The next_cursor of the page before."`
}

// TextPaging is the query of a list whose cursors are not ids.
type TextPaging struct {
	PageSize
	Cursor string `query:"cursor" maxLength:"2000" doc:"The next_cursor of the page before."`
}

// page asks for one item more than the limit, to learn whether another page follows.
func (p TextPaging) page() reports.CursorPage {
	return reports.CursorPage{After: p.Cursor, Limit: p.Limit + 1}
}

var errCursor error = problem.Field("cursor", "must be a next_cursor from this list")

// parseCursor reads a number from a cursor. An empty text is 0.
func parseCursor(text string) (int64, error) {
	after, err := strconv.ParseInt(cmp.Or(text, "0"), 10, 64)
	if err != nil || after < 0 {
		return 0, errCursor
	}
	return after, nil
}

// list is one page.
type list[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// listed reads a page. It asks for one item more than the limit, to learn whether another page follows.
func listed[T any](p Paging, id func(T) int64, read func(database.Page) ([]T, error)) (list[T], error) {
	after, err := parseCursor(p.Cursor)
	if err != nil {
		return list[T]{}, err
	}
	items, err := read(database.Page{After: after, Limit: p.Limit + 1})
	return pageOf(items, p.Limit, func(item T) string { return strconv.FormatInt(id(item), 10) }), err
}

// listedByTime is [listed] for orders and refunds, whose cursors are a "t" and an id. A bare id is a cursor
// of release 8c5c5a6. Then read must keep that release's order, and the next cursor is bare too.
func listedByTime[T any](p Paging, id func(T) int64, read func(page database.Page, bare bool) ([]T, error)) (list[T], error) {
	const mark = "t"
	cursor, marked := strings.CutPrefix(p.Cursor, mark)
	if marked && cursor == "" {
		return list[T]{}, errCursor
	}
	bare := !marked && cursor != "" && cursor != "0"
	found, err := listed(Paging{p.PageSize, cursor}, id, func(page database.Page) ([]T, error) { return read(page, bare) })
	if found.NextCursor != "" && !bare {
		found.NextCursor = mark + found.NextCursor
	}
	return found, err
}

// listAll makes the handler of a list that has no filters.
func listAll[T any](read func(context.Context, database.Page) ([]T, error), id func(T) int64) func(context.Context, *Paging) (list[T], error) {
	return func(ctx context.Context, in *Paging) (list[T], error) {
		return listed(*in, id, func(page database.Page) ([]T, error) { return read(ctx, page) })
	}
}

// perValue returns a copy of every filter for each of the values, with the field set to that value.
// With no values, it returns the filters as they are.
func perValue[F any, V cmp.Ordered](filters []F, values []V, field func(*F) *V) (all []F) {
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		for _, f := range filters {
			*field(&f) = value
			all = append(all, f)
		}
	}
	if all == nil {
		return filters
	}
	return all
}

// listedAny reads a page of the items that match at least one of the filters.
func listedAny[F, T any](p Paging, filters []F, id func(T) int64, read func(F, database.Page) ([]T, error)) (list[T], error) {
	return listed(p, id, func(page database.Page) ([]T, error) {
		return database.Union(filters, page.Limit, func(a, b T) int { return cmp.Compare(id(a), id(b)) }, func(f F) ([]T, error) { return read(f, page) })
	})
}

// pageOf makes a page of at most limit items. If there are more items than that, the page gets a cursor.
func pageOf[T any](items []T, limit int, cursor func(T) string) list[T] {
	if len(items) <= limit {
		return list[T]{Items: append([]T{}, items...)}
	}
	return list[T]{items[:limit], cursor(items[limit-1])}
}
