package campaigns

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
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
	// Copies is the preview, and Seen is the value that confirms it. Skipped holds the starts that the series has already.
	Copies   []Copy
	Skipped  []instant.Time
	Seen     string
	Blockers []page.Complaint

	// Series is the address that lists a series, once its id is appended. Make makes the copies, or previews them in a dry run.
	Series string
	Make   func(*gorm.DB, promotion.Repeat) ([]Copy, []instant.Time, error)
}

// Copy is a campaign or a platform sale that a repeat makes.
type Copy struct {
	StartsAt, EndsAt instant.Time
	SeriesID         int64
	// EnrolmentClosed is set for a platform sale that no merchant could enrol in.
	EnrolmentClosed bool
}

// ClosedToEnrolment returns the copies that no merchant could enrol in.
func (p Repeater) ClosedToEnrolment() []Copy {
	return slices.DeleteFunc(slices.Clone(p.Copies), func(c Copy) bool { return !c.EnrolmentClosed })
}

func (h Pages) repeat(r *page.Request) error {
	browserZone := r.Zone
	p, err := h.Find(r, r.ID())
	if err != nil {
		return err
	}
	if p.ZoneAssumed { // Nobody chose the campaign's zone, so the browser's is the better guess.
		r.Zone = browserZone
	}
	return Repeat(r, h.DB, Repeater{
		Name: p.Name, Path: Path(p.ID), Version: p.Version, StartsAt: p.StartsAt, EndsAt: p.EndsAt, Series: "/campaigns?series_id=",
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

// Repeat previews the copies, and makes them once that same preview is confirmed.
// The form suggests the page's zone.
func Repeat(r *page.Request, db *database.DB, data Repeater) error {
	r.Fill(url.Values{"time_zone": {r.Zone}})
	zone := cmp.Or(page.Read(r.Form, "time_zone", parse.Zone), page.Location(r.Zone))
	r.Zone = zone.String()
	show := func(*page.Request) error {
		data.Blockers = r.TakeBlockers()
		return r.Show("repeat", data)
	}
	if r.Reloadable() {
		first := max(data.StartsAt, r.Now).OnClock(zone)
		r.Fill(url.Values{"clock_times": {data.StartsAt.Std().In(zone).Format("15:04")}, "until": {first.AddDate(0, 1, -1).Format(time.DateOnly)}})
		return show(r)
	}
	r.Require("clock_times", "until", "time_zone")
	asked := promotion.Repeat{Cron: page.Read(r.Form, "clock_times", func(times string) (string, error) { return daily(r, times) }), TimeZone: r.Zone, DryRun: true}
	_, afterLastDay := r.DayBounds("until")
	asked.Until = afterLastDay - 1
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
		if err == nil && len(made) != len(copies) { // Someone else has just made some of them.
			err = errOtherCopies
		}
		return made, err
	})
	if err != nil {
		return r.Refuse(err, show)
	}
	return r.Done(page.Outcome{Next: fmt.Sprint(data.Series, copies[0].SeriesID), Message: r.Languages.T("%d copies have been made.", len(copies))})
}

var clockPattern = regexp.MustCompile(`^([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$`)

// daily turns times of day into cron expressions, for the ticked weekdays. With none ticked, they are for every day.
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
