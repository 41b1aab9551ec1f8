package console

import (
	"github.com/pintuan/pintuan/internal/search"
)

// searchPages are those behind the box on every page.
type searchPages struct {
	search search.Service
}

func (h searchPages) searchPage(r *request) (err error) {
	var found search.Found
	if !r.blank("find") {
		if found, err = h.search.Find(r.ctx, r.actor(), r.Get("find")); err != nil {
			return err
		}
	}
	return r.show("search", found)
}
