package page

import (
	"strconv"

	"github.com/pintuan/pintuan/internal/database"
)

const (
	PageSize    = 50
	MaxPageSize = 1000 // as many as one shift moves
)

// Listing is one page of a list. Nothing counts a whole list, which could be long.
type Listing[T any] struct {
	Items []T
	// First and Next link to those pages, where there are such.
	First, Next string
}

// Paged reads the page of a list that a request asks for, newest first.
func Paged[T any](r *Request, id func(T) int64, read func(database.Page) ([]T, error)) (Listing[T], error) {
	cursor := func(item T) string { return strconv.FormatInt(id(item), 10) }
	return PagedBy(r, cursor, func(after string, limit int) ([]T, error) {
		return read(database.Page{After: Integer(after), Limit: limit, Newest: true})
	})
}

// PagedBy is paged for a list in any order, whose cursor says where an item stands in it.
func PagedBy[T any](r *Request, cursor func(T) string, read func(after string, limit int) ([]T, error)) (s Listing[T], err error) {
	size := PageSize
	if asked := Integer(r.Get("limit")); asked > 0 {
		size = int(min(asked, MaxPageSize))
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
