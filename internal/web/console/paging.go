package console

import (
	"strconv"

	"github.com/pintuan/pintuan/internal/database"
)

const (
	pageSize    = 50
	maxPageSize = 1000 // as many as one shift moves
)

// stretch is one page of a list. Nothing counts a whole list, which could be long.
type stretch[T any] struct {
	Items []T
	// First and Next link to those pages, where there are such.
	First, Next string
}

// paged reads the stretch that a visit asks for, newest first.
func paged[T any](v *visit, id func(T) int64, read func(database.Page) ([]T, error)) (s stretch[T], err error) {
	size, after := pageSize, integer(v.Get("after"))
	if asked := integer(v.Get("limit")); asked > 0 {
		size = int(min(asked, maxPageSize))
	}
	s.Items, err = read(database.Page{After: after, Limit: size + 1, Newest: true})
	if len(s.Items) > size {
		s.Items = s.Items[:size]
		s.Next = v.With("after", strconv.FormatInt(id(s.Items[size-1]), 10))
	}
	if after != 0 {
		s.First = v.With("after", "")
	}
	return s, err
}
