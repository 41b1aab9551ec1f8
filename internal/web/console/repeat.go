package console

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"golang.org/x/text/width"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// repeater is the page that repeats a campaign or a platform sale.
type repeater struct {
	Name, Path       string
	Version          int64
	StartsAt, EndsAt instant.Time
	// Copies are those of the preview, which Seen stands for. Skipped are the starts that the series has already.
	Copies    []copied
	Skipped   []instant.Time
	Seen      string
	Offenders []complaint

	// series is the list of a series, but for its id. make makes the copies, or would.
	series string
	make   func(*gorm.DB, promotion.Repeat) ([]copied, []instant.Time, error)
}

type copied struct {
	StartsAt, EndsAt instant.Time
	series           int64
}

func (h campaignPages) repeat(r *request) error {
	browsers := r.Zone
	p, err := h.campaign(r)
	if err != nil {
		return err
	}
	if p.ZoneAssumed {
		r.Zone = browsers
	}
	return r.repeat(h.db, repeater{
		Name: p.Name, Path: campaignPath(p.ID), Version: p.Version, StartsAt: p.StartsAt, EndsAt: p.EndsAt, series: "/?series_id=",
		make: func(tx *gorm.DB, asked promotion.Repeat) (all []copied, skipped []instant.Time, err error) {
			copies, skipped, err := h.promotions.RepeatWithSkipped(tx, r.actor(), p.ID, asked)
			for _, c := range copies {
				all = append(all, copied{c.StartsAt, c.EndsAt, c.SeriesID})
			}
			return all, skipped, err
		},
	})
}

func (h platformPages) repeat(r *request) error {
	browsers := r.Zone
	sale, err := h.sale(r)
	if err != nil {
		return err
	}
	if sale.ZoneAssumed {
		r.Zone = browsers
	}
	return r.repeat(h.db, repeater{
		Name: sale.Name, Path: salePath(sale.ID), Version: sale.Version, StartsAt: sale.StartsAt, EndsAt: sale.EndsAt, series: "/platform-sales?series_id=",
		make: func(tx *gorm.DB, asked promotion.Repeat) (all []copied, skipped []instant.Time, err error) {
			copies, skipped, err := h.promotions.RepeatSaleWithSkipped(tx, r.actor(), sale.ID, asked)
			for _, c := range copies {
				all = append(all, copied{c.StartsAt, c.EndsAt, c.SeriesID})
			}
			return all, skipped, err
		},
	})
}

var errOtherCopies = problem.Refuse("version_conflict", "nothing was made, since something has changed; look at the copies, and confirm again")

// repeat previews the copies, and makes them once that very preview is confirmed. It suggests the page's zone,
// which is the original's, unless nobody chose that.
func (r *request) repeat(db *database.DB, page repeater) error {
	r.fill(url.Values{"time_zone": {r.Zone}})
	zone := cmp.Or(read(&r.form, "time_zone", parse.Zone), location(r.Zone))
	r.Zone = zone.String()
	show := func(*request) error {
		page.Offenders = r.offenders()
		return r.show("repeat", page)
	}
	if r.Fresh() {
		first := max(page.StartsAt, r.Now).Std().In(zone)
		r.fill(url.Values{"clock_times": {page.StartsAt.Std().In(zone).Format("15:04")}, "until": {first.AddDate(0, 1, -1).Format(time.DateOnly)}})
		return show(r)
	}
	r.require("clock_times", "until", "time_zone")
	asked := promotion.Repeat{Cron: read(&r.form, "clock_times", r.daily), TimeZone: r.Zone, DryRun: true}
	lastDay := read(&r.form, "until", func(text string) (instant.Time, error) { return parse.Time(text, zone) })
	asked.Until = instant.Of(lastDay.Std().In(zone).AddDate(0, 0, 1)) - 1
	if len(r.causes) > 0 {
		return show(r)
	}
	copies, skipped, err := page.make(db.WithContext(r.ctx), asked)
	if err != nil {
		return r.refuse(err, show)
	}
	page.Copies, page.Skipped, page.Seen = copies, skipped, digest(fmt.Sprint(page.Version, asked, copies))
	if r.Get("confirm") != page.Seen || len(copies) == 0 {
		if r.Has("confirm") {
			r.causes.Add(errOtherCopies)
		}
		return show(r)
	}
	asked.DryRun, page.Copies = false, nil
	copies, err = database.Change(r.ctx, db, func(tx *gorm.DB) ([]copied, error) {
		made, _, err := page.make(tx, asked)
		if err == nil && len(made) != len(copies) { // someone else has just made some
			err = errOtherCopies
		}
		return made, err
	})
	if err != nil {
		return r.refuse(err, show)
	}
	return r.done(outcome{Next: fmt.Sprint(page.series, copies[0].series), Notice: r.languages.t("%d copies have been made.", len(copies))})
}

var clockPattern = regexp.MustCompile(`^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$`)

// daily turns times of day, on the weekdays that are ticked or else on all, into cron expressions.
func (r *request) daily(times string) (string, error) {
	var days, expressions []string
	for day := time.Sunday; day <= time.Saturday; day++ {
		if r.Ticked("weekday", day) {
			days = append(days, day.String()[:3])
		}
	}
	for _, clock := range strings.FieldsFunc(width.Fold.String(times), func(r rune) bool { return strings.ContainsRune(" ,;、", r) }) {
		m := clockPattern.FindStringSubmatch(clock)
		if m == nil {
			return "", problem.Value("must be times of day, as in 10:00, 14:00, 20:30")
		}
		expressions = append(expressions, fmt.Sprintf("%s %s %s ? * %s", cmp.Or(m[3], "0"), m[2], m[1], cmp.Or(strings.Join(days, ","), "*")))
	}
	return strings.Join(expressions, ";"), nil
}
