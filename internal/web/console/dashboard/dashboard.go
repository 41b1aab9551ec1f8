// Package dashboard serves the live page, which is the console's home, its wall, and the lists that only its figures lead to.
package dashboard

import (
	"cmp"
	"strconv"

	"github.com/pintuan/pintuan/internal/live"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Readers.GET("/{$}", h.homePage)
	site.Readers.GET("/wall", h.wallPage)
	site.Readers.GET("/sold-out", h.soldOutPage)
	site.Readers.GET("/refusals", h.refusalsPage)
}

// homePage shows today. The list of campaigns used to be at this address, so a bookmark with any of its filters leads there.
func (h pages) homePage(r *page.Request) error {
	for name := range r.HTTP.URL.Query() {
		if name != "currency" && name != "done" {
			return r.Redirect("/campaigns?" + r.HTTP.URL.RawQuery)
		}
	}
	return h.show(r, "home", promotion.PlatformSale{})
}

// wallPage shows today or a platform sale, and fills the screen with it.
func (h pages) wallPage(r *page.Request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	r.Wall = true
	return h.show(r, "wall", sale)
}

func (h pages) show(r *page.Request, name string, sale promotion.PlatformSale) error {
	p, err := Read(r, h.Live, sale)
	if err != nil {
		return err
	}
	return r.Show(name, struct{ *Panel }{p})
}

// sale reads the platform sale that the query names, if it names one, and switches the page to the sale's zone.
func (h pages) sale(r *page.Request) (sale promotion.PlatformSale, err error) {
	if !r.Blank("platform_sale_id") {
		sale, err = h.Promotions.GetSale(h.DB.WithContext(r.Ctx), page.Integer(r.Get("platform_sale_id")))
		r.Zone = cmp.Or(sale.TimeZone, r.Zone)
	}
	return sale, err
}

// viewOf returns the user's view of a platform sale, or of today if the sale is zero.
func viewOf(r *page.Request, service *live.Service, sale promotion.PlatformSale) live.View {
	if sale.ID != 0 {
		return live.OfSale(r.Actor(), sale)
	}
	return service.Today(r.Actor(), page.Location(r.Zone))
}

// list is a page of the rows behind a figure, and their total.
type list[T any] struct {
	page.Listing[T]
	Sale  promotion.PlatformSale
	Total int64
}

// pageOf returns the page of some rows that the request asks for. Its cursor is the number of rows before it.
func pageOf[T any](r *page.Request, all []T) page.Listing[T] {
	skipped := int(min(max(page.Integer(r.Get("after")), 0), int64(len(all))))
	rows, _ := page.PagedBy(r, func(T) string { return "" }, func(_ string, limit int) ([]T, error) { // It reads from memory, and cannot fail.
		return all[skipped:min(skipped+limit, len(all))], nil
	})
	if rows.Next != "" {
		rows.Next = r.With("after", strconv.Itoa(skipped+len(rows.Items)))
	}
	return rows
}

func (h pages) soldOutPage(r *page.Request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	all, err := h.Live.SoldOut(r.Ctx, viewOf(r, h.Live, sale))
	if err != nil {
		return err
	}
	return r.Show("soldOut", list[live.SoldOutGoods]{pageOf(r, all), sale, int64(len(all))})
}

func (h pages) refusalsPage(r *page.Request) error {
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	all, err := h.Live.Refusals(r.Ctx, viewOf(r, h.Live, sale), r.Get("cause"))
	if err != nil {
		return err
	}
	data := list[live.Refused]{Listing: pageOf(r, all), Sale: sale}
	for _, row := range all {
		data.Total += row.Checkouts
	}
	return r.Show("refusals", data)
}
