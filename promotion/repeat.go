package promotion

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger/cron"
)

// Repeat asks for copies of a campaign, one to start at each firing of a cron expression. Only firings after the original's start and
// after now count. A firing is skipped if the original's series already has a campaign that starts then.
type Repeat struct {
	Cron     string `json:"cron" maxLength:"2000" doc:"Up to 48 cron expressions, separated by semicolons. They are read in the time_zone."`
	Count    int64  `json:"count,omitempty" minimum:"1" maximum:"1000" doc:"The number of firings, including any that are skipped. Give this or until."`
	Until    Time   `json:"until,omitempty" doc:"The latest start of a copy."`
	DryRun   bool   `json:"dry_run,omitempty"`
	TimeZone string `json:"time_zone,omitempty" maxLength:"64" doc:"An IANA name, for the cron and the copies. The default is the original's zone. It is required if the original has its zone only by default, and its times were written with another offset."`
	// UTCOffset is the offset that Until was written with, as in [Fields].
	UTCOffset int `json:"-"`
}

// The limits of a repeat.
const (
	maxCrons       = 48
	maxCopies      = 1000
	maxCopiesBytes = 10 << 20
)

// starts returns the cron's firings after a time, up to Count or Until.
func (r Repeat) starts(schedules []*cron.Schedule, after Time) (starts []Time, err error) {
	most := int(cmp.Or(r.Count, maxCopies+1))
	for _, schedule := range schedules {
		last := after
		for range most {
			next, fires := schedule.Next(last.Std())
			last = instant.Of(next)
			if !fires || r.Until != 0 && last > r.Until {
				break
			}
			starts = append(starts, last)
		}
	}
	starts = slices.Compact(slices.Sorted(slices.Values(starts)))
	starts = starts[:min(len(starts), most)]
	switch {
	case len(starts) > maxCopies:
		return nil, problem.Field("until", "would make more than %d copies", maxCopies)
	case len(starts) < int(r.Count):
		return nil, problem.Field("count", "is more than the %d firings that are left", len(starts))
	case len(starts) == 0:
		return nil, problem.Field("until", "comes before the first firing")
	}
	return starts, nil
}

// newStarts splits the firings into those that need a copy, and those at which the series already has a start.
func (r Repeat) newStarts(series *gorm.DB, t timetable, after Time) (starts, skipped []Time, err error) {
	if starts, err = r.starts(t.schedules, after); err != nil {
		return nil, nil, err
	}
	skipped = []Time{}
	err = series.Where("starts_at IN ?", starts).Distinct().Order("starts_at").Pluck("starts_at", &skipped).Error
	return slices.DeleteFunc(starts, func(start Time) bool { return slices.Contains(skipped, start) }), skipped, err
}

// checkSize keeps the copies small enough for their reply to be stored.
func checkSize[T Promotion | PlatformSale](original T, copies int) error {
	text, err := json.Marshal(original)
	if most := maxCopiesBytes / max(len(text), 1); err == nil && copies > most {
		return problem.Value("an original of this size can have at most %d copies at a time", most)
	}
	return err
}

func (r Repeat) timetable(zoneName string) (t timetable, err error) {
	var causes problem.List
	if (r.Count == 0) == (r.Until == 0) {
		causes.Add(problem.Field("count", "or until is required, and not both"))
	}
	causes.Range("count", r.Count, 0, maxCopies)
	expressions := strings.Split(r.Cron, ";")
	if tooMany := problem.Items("cron", len(expressions), maxCrons); tooMany != nil {
		return t, tooMany
	}
	if t.zone, err = time.LoadLocation(zoneName); err != nil {
		return t, err
	}
	for _, expression := range expressions {
		schedule, err := cron.Parse(expression, t.zone)
		inUTC, errInUTC := cron.Parse(expression, time.UTC)
		if err := cmp.Or(err, errInUTC); err != nil {
			causes.Add(problem.Field("cron", "is wrong: %v", err))
		}
		t.schedules, t.readings = append(t.schedules, schedule), append(t.readings, inUTC)
	}
	return t, causes.Err()
}

// Repeat makes all the copies of a campaign, or none. The copies have fresh quotas and no stopped SKU, and join the
// original's series. In a refusal, Row is the number of the copy, counted from 1.
func (s *Service) Repeat(tx *gorm.DB, by Actor, id int64, r Repeat) ([]Promotion, error) {
	copies, _, err := s.RepeatWithSkipped(tx, by, id, r)
	return copies, err
}

// RepeatWithSkipped is like [Service.Repeat]. It also returns the starts that it skipped, because the series had them already.
func (s *Service) RepeatWithSkipped(tx *gorm.DB, by Actor, id int64, r Repeat) (copies []Promotion, skipped []Time, err error) {
	read := s.joinSeries
	if r.DryRun {
		read = s.Get
	}
	original, err := read(tx, by, id)
	if err != nil {
		return nil, nil, err
	}
	if original.PlatformSaleID != 0 {
		return nil, nil, original.refuse("not_editable", "a campaign in a platform sale cannot be repeated")
	}
	if original.Goods = original.Unstopped(); original.HasStoppedGoods && len(original.Goods) == 0 {
		return nil, nil, problem.Refuse("stopped", "a campaign whose SKUs have all been stopped cannot be repeated")
	}
	if original.TimeZone, err = s.repeatZone(r, original.TimeZone, original.ZoneAssumed); err != nil {
		return nil, nil, err
	}
	times, err := r.timetable(original.TimeZone)
	if err != nil {
		return nil, nil, err
	}
	original.SeriesID = cmp.Or(original.SeriesID, id)
	series := database.ByIndex(tx, "promotions", "promotions_series").Where("series_id = ?", original.SeriesID)
	starts, skipped, err := r.newStarts(series, times, max(original.StartsAt, s.now()))
	if err := cmp.Or(err, checkSize(original, len(starts))); err != nil {
		return nil, nil, err
	}

	edits := make([]Edit, len(starts))
	for i, start := range starts {
		moved, move := original.Terms, times.mover(original.StartsAt, original.EndsAt, start)
		moved.AnnounceAt, moved.StartsAt, moved.EndsAt = move(original.AnnounceAt), start, move(original.EndsAt)
		edits[i] = Edit{Fields: moved.fields(), Row: i + 1, repeats: &original}
	}
	outcomes, err := s.SaveAll(tx, by, edits, r.DryRun)
	copies = make([]Promotion, len(outcomes))
	for i, o := range outcomes {
		copies[i] = o.Promotion
	}
	return copies, skipped, err
}

// joinSeries locks a campaign. If the campaign is in no series, it becomes the first of a new one.
func (s *Service) joinSeries(tx *gorm.DB, by Actor, id int64) (Promotion, error) {
	p, err := s.lockOne(tx, by, id)
	if err != nil {
		return Promotion{}, err
	}
	return *p, database.UpdateIn(tx, "promotions", []int64{id}, "series_id = ?", cmp.Or(p.SeriesID, id))
}

// fields returns the Fields that would create a campaign with these terms.
func (t *Terms) fields() (f Fields) {
	for _, field := range table {
		field.Set(&f, field.Get(t))
	}
	for _, g := range t.Goods {
		f.Goods = append(f.Goods, GoodsFields{SKU: g.SKU, Name: g.Name, Price: g.Price, ListPrice: &g.ListPrice, LeaderPrice: g.LeaderPrice, Tiers: g.Tiers, Quota: g.Quota})
	}
	return f
}
