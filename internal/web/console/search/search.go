// Package search serves the results of the search box that is on every page.
package search

import (
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

type pages struct{ web.Services }

// Routes adds this package's pages to the site.
func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Readers.GET("/search", h.searchPage)
}

func (h pages) searchPage(r *page.Request) (err error) {
	var found reports.Found
	if !r.Blank("find") {
		if found, err = h.Reports.Search(r.Ctx, r.Actor(), r.Get("find")); err != nil {
			return err
		}
	}
	return r.Show("search", found)
}
