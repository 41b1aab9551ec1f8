package promotion

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Get returns a campaign.
func (s *Service) Get(db *gorm.DB, by Actor, id int64) (Promotion, error) {
	found, err := s.GetAll(db, by, []int64{id})
	if err != nil || found[id] == nil {
		return Promotion{}, cmp.Or[error](err, notFound(id))
	}
	return *found[id], nil
}

// GetAll returns campaigns by their ids. It leaves out those that do not exist, or that the actor may not see.
func (s *Service) GetAll(db *gorm.DB, by Actor, ids []int64) (map[int64]*Promotion, error) {
	found, err := load(db, by, ids)
	if err != nil {
		return nil, err
	}
	return found, s.show(db, by, slices.Collect(maps.Values(found)))
}

// Filter selects campaigns. A zero field selects all.
type Filter struct {
	State
	StateName       StateName
	MerchantID, SKU string
	// NameHas selects the campaigns whose names contain this text, in any letter case.
	NameHas string
	// Scope, if set, adds conditions of its own to the query on the table promotions.
	Scope                    func(*gorm.DB) *gorm.DB
	CloseCause               CloseCause
	Kind                     Kind
	Review                   Review
	PlatformSaleID, SeriesID int64
	// Unfinished selects the campaigns that are not final.
	Unfinished bool
	// From and To select windows that overlap [From, To).
	From, To Time
	// StartsFrom and StartsTo select starts in [StartsFrom, StartsTo).
	StartsFrom, StartsTo Time
}

// List returns a page of the campaigns that match f and that the actor may see.
func (s *Service) List(db *gorm.DB, by Actor, f Filter, page Page) ([]Promotion, error) {
	q, err := f.start(db, by, page, s.now())
	if err != nil {
		return nil, err
	}
	// Find the ids first. A filter may have to read every row, which is twice as quick without the long columns.
	ids := page.Of(f.Narrow(q.Select("id"), by))
	order := Page{Limit: page.Limit, Newest: page.Newest}
	return s.Find(db, by, order.Of(db.Table("(?) AS page", ids).Joins("JOIN promotions USING (id)").Select("promotions.*")))
}

// access is a way to the campaigns that match a filter: an index, and the part of the filter that it answers.
type access struct {
	usable    bool
	index     string
	condition clause.Expr
	// byID says that the index has those campaigns in the order of a list, so that a page can stop early.
	byID bool
}

// accesses returns the ways to the campaigns that match f. Those that usually select the fewest come first.
func (f Filter) accesses(by Actor, now Time) []access {
	// A state has no index, because every opening would rewrite it. But a campaign has a cause exactly if it is final.
	may := map[State]bool{}
	for state, name := range stateNames {
		may[state] = cmp.Or(f.StateName, name) == name && cmp.Or(f.Status, state.Status) == state.Status &&
			cmp.Or(f.OptionStatus, state.OptionStatus) == state.OptionStatus && (state != Final || !f.Unfinished)
	}
	merchantID, startsTo := cmp.Or(f.MerchantID, by.MerchantID), min(cmp.Or(f.To, math.MaxInt64), cmp.Or(f.StartsTo, math.MaxInt64))
	return slices.DeleteFunc([]access{
		{f.CloseCause != "", "cause", gorm.Expr("close_cause = ?", f.CloseCause), true},
		{f.SeriesID != 0, "series", gorm.Expr("series_id = ?", f.SeriesID), true},
		{f.Review == Pending || f.Review == Rejected, "review", gorm.Expr("review = ?", f.Review), true},
		{f.PlatformSaleID != 0, "sale", gorm.Expr("platform_sale_id = ?", f.PlatformSaleID), true},
		{merchantID != "", "merchant", gorm.Expr("merchant_id = ?", merchantID), true},
		// A campaign that has opened has reached its start. The hour allows for nodes whose clocks differ.
		{!may[Final] && !may[Scheduled], "started", gorm.Expr("close_cause = '' AND starts_at <= ?", now+instant.Hour), false},
		{!may[Final], "cause", gorm.Expr("close_cause = ''"), true},
		{f.Kind != "", "kind", gorm.Expr("kind = ?", f.Kind), true},
		{!may[Scheduled] && !may[Selling] && !may[Paused], "cause", gorm.Expr("close_cause > ''"), false},
		{f.From != 0, "end", gorm.Expr("ends_at > ?", f.From), false},
		{f.StartsFrom != 0 || startsTo != math.MaxInt64, "start", gorm.Expr("starts_at >= ? AND starts_at < ?", f.StartsFrom, startsTo), false},
	}, func(a access) bool { return !a.usable })
}

// start begins a list's query on an index that selects few campaigns, or else on one that is in the list's order.
func (f Filter) start(db *gorm.DB, by Actor, page Page, now Time) (*gorm.DB, error) {
	all := f.accesses(by, now)
	if f.SKU != "" || f.Scope != nil && len(all) < 2 { // The database may do best to start from the goods.
		return db.Model(&Promotion{}), nil
	}
	on := func(a access) *gorm.DB {
		return database.ByIndex(db.Model(&Promotion{}), "promotions", "promotions_"+a.index).Where(a.condition)
	}
	if len(all) == 1 && all[0].byID {
		return on(all[0]), nil
	}
	for _, a := range all {
		few := page.Budget()
		if a.index == "started" { // The other way may have to pass every scheduled campaign.
			few *= 10
		}
		if many, err := database.Exceeds(on(a), few); !many {
			return on(a), err
		}
	}
	if i := slices.IndexFunc(all, func(a access) bool { return a.byID }); i >= 0 {
		return on(all[i]), nil
	}
	return db.Model(&Promotion{}), nil
}

// Narrow keeps the campaigns that match f and that the actor may see.
func (f Filter) Narrow(q *gorm.DB, by Actor) *gorm.DB {
	merchantID := cmp.Or(f.MerchantID, by.MerchantID)
	if !by.Sees(merchantID) {
		return q.Where("FALSE")
	}
	q = q.Where(&Promotion{
		State: f.State, CloseCause: f.CloseCause, Review: f.Review, SeriesID: f.SeriesID,
		Terms: Terms{MerchantID: merchantID, Kind: f.Kind, PlatformSaleID: f.PlatformSaleID},
	})
	if f.StateName != "" {
		state := f.StateName.State()
		q = q.Where("status = ? AND option_status = ?", state.Status, state.OptionStatus)
	}
	if f.Unfinished {
		q = q.Where("closed_at = 0")
	}
	if f.SKU != "" {
		q = q.Where("id IN (SELECT promotion_id FROM goods WHERE sku = ?)", f.SKU)
	}
	if f.NameHas != "" {
		q = q.Where("INSTR(folded_name, ?) > 0", strings.ToLower(f.NameHas))
	}
	if f.Scope != nil {
		q = f.Scope(q)
	}
	for _, bound := range []struct {
		sql string
		at  Time
	}{{"ends_at > ?", f.From}, {"starts_at < ?", f.To}, {"starts_at >= ?", f.StartsFrom}, {"starts_at < ?", f.StartsTo}} {
		if bound.at != 0 {
			q = q.Where(bound.sql, bound.at)
		}
	}
	return q
}

// Find returns the campaigns that the query q selects, with their goods and the actor's allowed actions.
// The query itself must leave out the campaigns that the actor may not see, as [Filter.Narrow] does.
func (s *Service) Find(db *gorm.DB, by Actor, q *gorm.DB) ([]Promotion, error) {
	var found []Promotion
	if err := q.Find(&found).Error; err != nil {
		return nil, err
	}
	byID := make(map[int64]*Promotion, len(found))
	for i := range found {
		byID[found[i].ID] = &found[i]
	}
	campaigns := slices.Collect(maps.Values(byID))
	return found, inOrder(
		func() error { return FollowPlatformSales(db, campaigns...) },
		func() error { return loadGoods(db, byID) },
		func() error { return s.show(db, by, campaigns) },
	)
}

// show fills in the state's name, the actor's allowed actions and the stretches. The campaigns must have their goods loaded.
func (s *Service) show(db *gorm.DB, by Actor, campaigns []*Promotion) error {
	now := s.now()
	err := s.readFlags(db, by, now, campaigns...)
	for _, p := range campaigns {
		s.deriveFor(by, p, now)
	}
	return cmp.Or(err, readStretches(db, now, campaigns...))
}
