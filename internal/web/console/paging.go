package console

import (
	"strconv"

	"github.com/pintuan/pintuan/internal/database"
)

const (
	pageSize    = 50
	maxPageSize = 1000 // as many as one shift moves
)

// listing is one page of a list. Nothing counts a whole list, which could be long.
type listing[T any] struct {
	Items []T
	// First and Next link to those pages, where there are such.
	First, Next string
}

// paged reads the page of a list that a request asks for, newest first.
func paged[T any](r *request, id func(T) int64, read func(database.Page) ([]T, error)) (listing[T], error) {
	cursor := func(item T) string { return strconv.FormatInt(id(item), 10) }
	return pagedBy(r, cursor, func(after string, limit int) ([]T, error) {
		return read(database.Page{After: integer(after), Limit: limit, Newest: true})
	})
}

// pagedBy is paged for a list in any order, whose cursor says where an item stands in it.
func pagedBy[T any](r *request, cursor func(T) string, read func(after string, limit int) ([]T, error)) (s listing[T], err error) {
	size := pageSize
	if asked := integer(r.Get("limit")); asked > 0 {
		size = int(min(asked, maxPageSize))
	}
	s.Items, err = read(r.Get("after"), size+1)
	if len(s.Items) > size {
		s.Items = s.Items[:size]
		s.Next = r.With("after", cursor(s.Items[size-1]))
	}
	if r.Get("after") != "" {
		s.First = r.With("after", "")
	}
	return s, err
}
