package page

import (
	"strconv"

	"github.com/pintuan/pintuan/internal/database"
)

// The number of items on a page of a list.
const (
	DefaultLimit = 50
	MaxLimit     = 1000 // One shift can move this many campaigns.
)

// Listing is one page of a list. Nothing counts a whole list, which could be long.
type Listing[T any] struct {
	Items []T
	// First and Next link to those pages. Each is empty if there is no such page to go to.
	First, Next string
}

// Paged reads the page of a list that a request asks for, newest first.
func Paged[T any](r *Request, id func(T) int64, read func(database.Page) ([]T, error)) (Listing[T], error) {
	cursor := func(item T) string { return strconv.FormatInt(id(item), 10) }
	return PagedBy(r, cursor, func(after string, limit int) ([]T, error) {
		return read(database.Page{After: Integer(after), Limit: limit, Newest: true})
	})
}

// PagedBy is Paged for a list in any order. cursor gives an item's position in that order.
func PagedBy[T any](r *Request, cursor func(T) string, read func(after string, limit int) ([]T, error)) (s Listing[T], err error) {
	size := DefaultLimit
	if asked := Integer(r.Get("limit")); asked > 0 {
		size = int(min(asked, MaxLimit))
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
