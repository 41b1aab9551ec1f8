package sheet

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f == XLSX {
		return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
	}
	return "text/csv; charset=utf-8"
}

// datum is a cell to write, as text and, in a column of times, as a time.
type datum struct {
	text string
	time time.Time
}

// rowWriter writes a file of one format. It must be closed, finished or not.
type rowWriter interface {
	begin(headers Language) error
	write(row *[columnCount]datum) error
	finish() error
	io.Closer
}

func (f Format) writer(w io.Writer, shown []column) rowWriter {
	if f == XLSX {
		return newXLSXWriter(w, shown)
	}
	return newCSVWriter(w, shown)
}

// Export writes the campaigns that match a filter and the actor sees, a row for
// each SKU. It reads a page at a time, and holds no connection while it writes.
// If it cannot read the first page, it has written nothing.
func (s Service) Export(ctx context.Context, w io.Writer, by promotion.Actor, filter promotion.Filter, format Format, lang Language) error {
	out := format.writer(w, columnsFrom(colID, colTaken))
	defer out.Close()
	zones := map[string]*time.Location{}
	for page := (database.Page{Limit: 200}); ; {
		var found []promotion.Promotion
		err := s.DB.Snapshot(ctx, func(tx *gorm.DB) (err error) {
			found, err = s.Promotions.List(tx, by, filter, page)
			return err
		})
		if err == nil && page.After == 0 {
			err = out.begin(lang)
		}
		if err != nil {
			return err
		}
		for _, p := range found {
			if zones[p.TimeZone] == nil {
				if zones[p.TimeZone], err = time.LoadLocation(p.TimeZone); err != nil {
					return err
				}
			}
			if err := writeCampaign(out, p, zones[p.TimeZone]); err != nil {
				return err
			}
			page.After = p.ID
		}
		if len(found) < page.Limit {
			return out.finish()
		}
	}
}

// Abort breaks off a download that has begun, so that the client cannot take
// half an export for the whole.
func Abort(w http.ResponseWriter) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Unix(0, 1)) // fails only if there is no connection
}

// Template writes a sheet to fill in. Its example is one campaign of two SKUs, a month from now.
func Template(w io.Writer, format Format, lang Language, now time.Time) error {
	example := promotion.Terms{
		Name: "Example: tea week", TimeZone: "UTC", Currency: defaultCurrency, TeamSize: 3, PayTimeoutSeconds: 1800,
		Goods: []promotion.Goods{{SKU: "TEA-250", Price: 990, ListPrice: 1500, Quota: 100}, {SKU: "TEA-500", Price: 1850, ListPrice: 2800}},
	}
	if lang == Chinese {
		example.Name, example.TimeZone = "示例：茶叶周", "Asia/Shanghai"
	}
	zone, err := time.LoadLocation(example.TimeZone)
	if err != nil {
		return err
	}
	start := time.Date(now.Year(), now.Month()+1, now.Day(), 10, 0, 0, 0, zone)
	example.StartsAt, example.EndsAt = instant.Of(start), instant.Of(start.AddDate(0, 0, 7))

	out := format.writer(w, columnsFrom(colName, colBuyerLimit))
	defer out.Close()
	if err := out.begin(lang); err != nil {
		return err
	}
	if err := writeCampaign(localTimes{out}, promotion.Promotion{Terms: example}, zone); err != nil {
		return err
	}
	return out.finish()
}

// localTimes writes times with no offset, so that a template's follow its time_zone column.
type localTimes struct{ rowWriter }

func (l localTimes) write(row *[columnCount]datum) error {
	for _, c := range []column{colStart, colEnd} {
		row[c].text = FormatTime(instant.Of(row[c].time), row[c].time.Location())
	}
	return l.rowWriter.write(row)
}

func columnsFrom(first, last column) (all []column) {
	for c := first; c <= last; c++ {
		all = append(all, c)
	}
	return all
}

func writeCampaign(out rowWriter, p promotion.Promotion, zone *time.Location) error {
	count := func(n int64) datum { return datum{text: strconv.FormatInt(n, 10)} }
	price := func(minor int64) datum { return datum{text: FormatPrice(minor, p.Currency)} }
	when := func(t instant.Time) datum { // a spreadsheet leaves RFC 3339 alone, and would drop a local time's seconds
		local := t.Std().In(zone)
		return datum{local.Format("2006-01-02T15:04:05.999Z07:00"), local}
	}
	row := [columnCount]datum{
		colID: count(p.ID), colVersion: count(p.Version), colMerchant: {text: p.MerchantID}, colName: {text: p.Name},
		colCurrency: {text: p.Currency}, colTeamSize: count(p.TeamSize),
		colStart: when(p.StartsAt), colEnd: when(p.EndsAt), colZone: {text: p.TimeZone},
		colTitle: {text: p.Title}, colDescription: {text: p.Description},
		colTeamTTL: count(p.TeamTTLSeconds), colPayTimeout: count(p.PayTimeoutSeconds), colVirtualFill: count(p.VirtualFillMin),
		colOrderLimit: count(p.LimitPerOrder), colBuyerLimit: count(p.LimitPerBuyer),
		colStatus: {text: p.Status}, colOptionStatus: {text: p.OptionStatus},
	}
	for _, g := range p.Goods {
		row[colSKU], row[colGoodsName] = datum{text: g.SKU}, datum{text: g.Name}
		row[colPrice], row[colListPrice], row[colQuota], row[colTaken] = price(g.Price), price(g.ListPrice), count(g.Quota), count(g.Taken)
		if err := out.write(&row); err != nil {
			return err
		}
	}
	return nil
}
