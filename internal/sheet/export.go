package sheet

import (
	"cmp"
	"context"
	"io"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// Export writes the campaigns that match any of the filters and that the actor may see. Each SKU gets a row,
// and a campaign without goods gets one row. Export reads a page at a time, and holds no database connection
// while it writes. If the first page cannot be read, nothing is written.
func (s Service) Export(ctx context.Context, w io.Writer, by promotion.Actor, format tabular.Format, lang Language, filters ...promotion.Filter) error {
	out := layout{shown: where(func(columnInfo) bool { return true }), formatTime: withOffset, lang: lang}
	zones := map[string]*time.Location{}
	return format.Write(w, out.title(), out.headers(), func(add func([]tabular.Datum) error) error {
		for page := (database.Page{Limit: 200}); ; {
			var found []promotion.Promotion
			err := s.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
				found, err = database.Union(filters, page.Limit, func(a, b promotion.Promotion) int { return cmp.Compare(a.ID, b.ID) },
					func(f promotion.Filter) ([]promotion.Promotion, error) { return s.promotions.List(tx, by, f, page) })
				return err
			})
			if err != nil {
				return err
			}
			for _, p := range found {
				if zones[p.TimeZone] == nil {
					if zones[p.TimeZone], err = time.LoadLocation(p.TimeZone); err != nil {
						return err
					}
				}
				if err := out.addCampaign(add, p, zones[p.TimeZone]); err != nil {
					return err
				}
				page.After = p.ID
			}
			if len(found) < page.Limit {
				return nil
			}
		}
	})
}

// layout says which columns an export or a template has, and how it writes times and words.
type layout struct {
	shown      []column
	formatTime func(instant.Time, *time.Location) string
	lang       Language
}

// word returns the cell for a word, in the layout's language.
func (l layout) word(english, chinese string) tabular.Datum {
	if l.lang == Chinese {
		return tabular.Datum{Text: chinese, Word: true}
	}
	return tabular.Datum{Text: english, Word: true}
}

// title returns the name of a workbook's worksheet.
func (l layout) title() string { return l.word("Campaigns", "活动").Text }

func (l layout) headers() (all []tabular.Column) {
	for _, col := range l.shown {
		all = append(all, tabular.Column{Header: col.header(l.lang), Kind: col.kind()})
	}
	return all
}

func withOffset(t instant.Time, zone *time.Location) string { return tabular.TimeIn(t, zone).Text }

// addCampaign calls add for each of a campaign's rows.
func (l layout) addCampaign(add func([]tabular.Datum) error, p promotion.Promotion, zone *time.Location) error {
	text := func(s string) tabular.Datum { return tabular.Datum{Text: s} }
	count := func(n int64) tabular.Datum { return text(strconv.FormatInt(n, 10)) }
	price := func(minor int64) tabular.Datum { return text(parse.FormatPrice(minor, p.Currency)) }
	leaderPrice := func(minor *int64) tabular.Datum {
		if minor == nil {
			return tabular.Datum{}
		}
		return price(*minor)
	}

	all := make([]tabular.Datum, len(columns))
	all[colID], all[colVersion], all[colStatus], all[colOptionStatus] = count(p.ID), count(p.Version), text(p.Status), text(p.OptionStatus)
	all[colState], all[colReview], all[colReviewReason] = text(string(p.StateName)), text(string(p.Review)), text(p.ReviewReason)
	if p.SeriesID != 0 {
		all[colSeries] = count(p.SeriesID)
	}
	for _, col := range termColumns {
		switch f, value := columns[col], columns[col].Get(&p.Terms); {
		case f.Type == promotion.FlagField && value.Number != 0:
			all[col] = l.word("yes", "是")
		case f.Type == promotion.FlagField && f.In(p.Kind):
			all[col] = l.word("no", "否")
		case col.kind() == tabular.Texts:
			all[col] = text(value.Text)
		case value.Number == 0 && (col == colPlatformSale || f.Type == promotion.TimeField || !f.In(p.Kind)):
		case p.ID == 0 && f.Derived() && !f.Required: // blank in a template, so that the default follows the other cells
		case col.kind() == tabular.Numbers:
			all[col] = count(value.Number)
		default:
			at := instant.Time(value.Number)
			all[col] = tabular.Datum{Text: l.formatTime(at, zone), Time: at.Std().In(zone)}
		}
	}
	row := make([]tabular.Datum, len(l.shown))
	write := func() error {
		for i, col := range l.shown {
			row[i] = all[col]
			if l.lang == Chinese {
				row[i].Text = cmp.Or(chineseWords[col][row[i].Text], row[i].Text)
			}
		}
		return add(row)
	}
	if len(p.Goods) == 0 {
		return write()
	}
	for _, g := range p.Goods {
		all[colSKU], all[colGoodsName], all[colStopped] = text(g.SKU), text(g.Name), text("")
		if g.Stopped {
			all[colStopped] = text("stopped")
		}
		all[colPrice], all[colListPrice], all[colQuota], all[colTaken] = price(g.Price), price(g.ListPrice), count(g.Quota), count(g.Taken)
		if g.Quota == 0 { // write a word, because a 0 would be refused if the row were copied as a new one
			all[colQuota] = l.word("unlimited", "不限")
		}
		all[colLeaderPrice] = leaderPrice(g.LeaderPrice)
		for n, t := range g.Tiers { // every SKU has as many
			cols := tierColumns[n]
			all[cols.size], all[cols.price], all[cols.leaderPrice] = count(t.TeamSize), price(t.Price), leaderPrice(t.LeaderPrice)
		}
		if err := write(); err != nil {
			return err
		}
	}
	return nil
}
