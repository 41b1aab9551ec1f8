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
func paged[T any](r *request, id func(T) int64, read func(database.Page) ([]T, error)) (s listing[T], err error) {
	size, after := pageSize, integer(r.Get("after"))
	if asked := integer(r.Get("limit")); asked > 0 {
		size = int(min(asked, maxPageSize))
	}
	s.Items, err = read(database.Page{After: after, Limit: size + 1, Newest: true})
	if len(s.Items) > size {
		s.Items = s.Items[:size]
		s.Next = r.With("after", strconv.FormatInt(id(s.Items[size-1]), 10))
	}
	if after != 0 {
		s.First = r.With("after", "")
	}
	return s, err
}
