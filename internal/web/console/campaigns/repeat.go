package campaigns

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
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// Repeater is the page that repeats a campaign or a platform sale.
type Repeater struct {
	Name, Path       string
	Version          int64
	StartsAt, EndsAt instant.Time
	// Copies are those of the preview, which Seen stands for. Skipped are the starts that the series has already.
	Copies    []Copy
	Skipped   []instant.Time
	Seen      string
	Offenders []page.Complaint

	// Series is the list of a series, but for its id. Make makes the copies, or would.
	Series string
	Make   func(*gorm.DB, promotion.Repeat) ([]Copy, []instant.Time, error)
}

type Copy struct {
	StartsAt, EndsAt instant.Time
	SeriesID         int64
}

func (h Pages) repeat(r *page.Request) error {
	browsers := r.Zone
	p, err := h.Find(r, r.ID())
	if err != nil {
		return err
	}
	if p.ZoneAssumed {
		r.Zone = browsers
	}
	return Repeat(r, h.DB, Repeater{
		Name: p.Name, Path: Path(p.ID), Version: p.Version, StartsAt: p.StartsAt, EndsAt: p.EndsAt, Series: "/?series_id=",
		Make: func(tx *gorm.DB, asked promotion.Repeat) (all []Copy, skipped []instant.Time, err error) {
			copies, skipped, err := h.Promotions.RepeatWithSkipped(tx, r.Actor(), p.ID, asked)
			for _, c := range copies {
				all = append(all, Copy{StartsAt: c.StartsAt, EndsAt: c.EndsAt, SeriesID: c.SeriesID})
			}
			return all, skipped, err
		},
	})
}

var errOtherCopies = problem.Refuse("version_conflict", "nothing was made, since something has changed; look at the copies, and confirm again")

// Repeat previews the copies, and makes them once that very preview is confirmed. It suggests the page's zone,
// which is the original's, unless nobody chose that.
func Repeat(r *page.Request, db *database.DB, data Repeater) error {
	r.Fill(url.Values{"time_zone": {r.Zone}})
	zone := cmp.Or(page.Read(r.Form, "time_zone", parse.Zone), page.Location(r.Zone))
	r.Zone = zone.String()
	show := func(*page.Request) error {
		data.Offenders = r.Offenders()
		return r.Show("repeat", data)
	}
	if r.Fresh() {
		first := max(data.StartsAt, r.Now).Std().In(zone)
		r.Fill(url.Values{"clock_times": {data.StartsAt.Std().In(zone).Format("15:04")}, "until": {first.AddDate(0, 1, -1).Format(time.DateOnly)}})
		return show(r)
	}
	r.Require("clock_times", "until", "time_zone")
	asked := promotion.Repeat{Cron: page.Read(r.Form, "clock_times", func(times string) (string, error) { return daily(r, times) }), TimeZone: r.Zone, DryRun: true}
	lastDay := page.Read(r.Form, "until", func(text string) (instant.Time, error) { return parse.Time(text, zone) })
	asked.Until = instant.Of(lastDay.Std().In(zone).AddDate(0, 0, 1)) - 1
	if len(r.Causes) > 0 {
		return show(r)
	}
	copies, skipped, err := data.Make(db.WithContext(r.Ctx), asked)
	if err != nil {
		return r.Refuse(err, show)
	}
	data.Copies, data.Skipped, data.Seen = copies, skipped, page.Digest(fmt.Sprint(data.Version, asked, copies))
	if r.Get("confirm") != data.Seen || len(copies) == 0 {
		if r.Has("confirm") {
			r.Causes.Add(errOtherCopies)
		}
		return show(r)
	}
	asked.DryRun, data.Copies = false, nil
	copies, err = database.Change(r.Ctx, db, func(tx *gorm.DB) ([]Copy, error) {
		made, _, err := data.Make(tx, asked)
		if err == nil && len(made) != len(copies) { // someone else has just made some
			err = errOtherCopies
		}
		return made, err
	})
	if err != nil {
		return r.Refuse(err, show)
	}
	return r.Done(page.Outcome{Next: fmt.Sprint(data.Series, copies[0].SeriesID), Notice: r.Languages.T("%d copies have been made.", len(copies))})
}

var clockPattern = regexp.MustCompile(`^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$`)

// daily turns times of day, on the weekdays that are ticked or else on all, into cron expressions.
func daily(r *page.Request, times string) (string, error) {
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
