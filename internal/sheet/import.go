// Package sheet imports and exports campaigns as spreadsheets. An import never guesses: it refuses a value that could mean two things.
package sheet

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"strings"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// Service imports and exports campaigns.
type Service struct {
	db         *database.DB
	promotions *promotion.Service
	reports    *reports.Service
	// importing admits one import at a time, since the largest takes half a gigabyte.
	importing chan struct{}
}

// New returns a node's service.
func New(db *database.DB, promotions *promotion.Service, reports *reports.Service) Service {
	return Service{db: db, promotions: promotions, reports: reports, importing: make(chan struct{}, 1)}
}

// Options are the settings of an import. All are optional.
type Options struct {
	// MerchantID is for new campaigns whose rows name none. The default is the actor's.
	MerchantID string
	// PlatformSaleID is the platform sale for new campaigns whose rows name none.
	PlatformSaleID int64
	// TimeZone is for rows that name none.
	TimeZone string
	// Encoding is the encoding of a CSV file, such as gbk. The default is UTF-8.
	Encoding string
	// Worksheet names the worksheet to read, if several hold campaigns.
	Worksheet string
	// DryRun gives the same answer, but writes nothing and gives no new ids.
	DryRun bool
	// Progress is called on the import's goroutine, each time a stage advances by one per cent.
	Progress func(Progress)
}

// Stage is a part of an import.
type Stage string

// The stages, in order.
const (
	Reading  Stage = "reading"
	Checking Stage = "checking"
	Saving   Stage = "saving"
)

// Progress is how far a stage has come. Total is 0 if it is unknown.
type Progress struct {
	Stage       Stage
	Done, Total int
}

// watcher reports progress, and returns an error if the import is to stop.
type watcher func(stage Stage, done, total int) error

func watch(ctx context.Context, report func(Progress)) watcher {
	var last Progress
	return func(stage Stage, done, total int) error {
		percent := Progress{stage, 100 * done / max(total, 1), total}
		if percent != last && report != nil {
			report(Progress{stage, done, total})
		}
		last = percent
		return ctx.Err()
	}
}

// Effect is what an import does to a campaign.
type Effect string

// The effects.
const (
	Created   Effect = "new"
	Changed   Effect = "changed"
	Unchanged Effect = "unchanged"
)

// Outcome is a campaign after an import.
type Outcome struct {
	promotion.Outcome
	Row    int // the campaign's first row
	Effect Effect
}

// Result is what an import has done, or what a dry run would do.
type Result struct {
	Outcomes []Outcome
	// Warnings point at what is allowed, but is probably a mistake. They have the same form as the causes of a refusal.
	Warnings problem.List
}

// Import creates and edits the campaigns in a CSV or xlsx file, all or none.
// Each cause of a refusal names its row, and its column as the field.
func (s Service) Import(ctx context.Context, by promotion.Actor, file []byte, o Options) (result Result, err error) {
	select {
	case s.importing <- struct{}{}:
		defer func() { <-s.importing }()
	case <-ctx.Done():
		return result, ctx.Err()
	}
	watch := watch(ctx, o.Progress)
	var zone *time.Location
	var defaults promotion.Fields
	if o.TimeZone != "" {
		if zone, err = parse.Zone(o.TimeZone); err != nil {
			return result, problem.At("time_zone", err)
		}
		defaults.TimeZone = new(zone.String())
	}
	if merchantID := cmp.Or(o.MerchantID, by.MerchantID); merchantID != "" {
		defaults.MerchantID = &merchantID
	}
	if o.PlatformSaleID != 0 {
		if _, err := s.promotions.GetSale(s.db.WithContext(ctx), o.PlatformSaleID); err != nil {
			return result, err
		}
		defaults.PlatformSaleID = &o.PlatformSaleID
	}

	t, err := readTable(file, o, watch)
	if err != nil {
		return result, err
	}
	if err := t.checkHeader(o.PlatformSaleID != 0); err != nil {
		return result, err
	}
	edits, sources, err := s.edits(ctx, by, t, zone, defaults, watch)
	if err != nil {
		return result, err
	}

	if err := watch(Saving, 0, 0); err != nil {
		return result, err
	}
	db := s.db.WithContext(ctx)
	if err := cmp.Or(s.warnOfNewMerchants(db, by, t, edits), warnOfDuplicates(db, t, edits), s.warnOfEarlierEnds(ctx, t, edits, sources)); err != nil {
		return result, err
	}
	// If some cells were refused, check the other campaigns in a dry run, so that one reply lists every fault.
	saved, err := s.save(ctx, by, edits, o.DryRun || len(t.causes) > 0)
	if err != nil && problem.Causes(err) == nil {
		return result, err
	}
	t.locate(problem.Causes(err), sources)
	if err := t.refusal(); err != nil {
		return result, err
	}
	result.Outcomes = make([]Outcome, len(saved))
	for i, outcome := range saved {
		result.Outcomes[i] = Outcome{outcome, edits[i].Row, effectOf(outcome)}
		t.warnOfTerms(outcome, sources[edits[i].Row])
	}
	result.Warnings = sortedByRow(t.warnings)
	return result, nil
}

// edits turns a table into edits, and returns the source of each by its first row. It leaves out a campaign
// if a refused cell makes it unclear which campaign it is, what it sells, or when.
func (s Service) edits(ctx context.Context, by promotion.Actor, t *table, zone *time.Location, defaults promotion.Fields, watch watcher) ([]promotion.Edit, map[int]*source, error) {
	v, entries := newCellReader(t), make([]*entry, len(t.rows))
	for i, r := range t.rows {
		entries[i] = v.entry(r, zone)
		if err := watch(Checking, i+1, len(entries)); err != nil {
			return nil, nil, err
		}
	}
	campaigns := t.group(entries, orZero(defaults.MerchantID))
	stored, err := s.stored(ctx, by, entries)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range campaigns {
		v.notePrices(c, c.currency(stored))
	}
	edits := make([]promotion.Edit, 0, len(campaigns))
	sources := map[int]*source{}
	for _, c := range campaigns {
		edit, source := v.edit(c, stored, defaults)
		if c.refused(colID, colVersion, colMerchant, colKind, colPlatformSale, colName, colStart, colEnd, colZone, colCurrency, colSKU) {
			t.leftOut[edit.ID] = true
		} else {
			edits, sources[edit.Row] = append(edits, edit), source
		}
		for _, e := range c { // free the cells, because the edits and the saving need the memory
			e.cells, e.Fields = nil, promotion.Fields{}
		}
	}
	return edits, sources, nil
}

// stored reads the campaigns that the entries edit. It needs no locks, because saving checks each campaign's version.
func (s Service) stored(ctx context.Context, by promotion.Actor, entries []*entry) (found map[int64]*promotion.Promotion, err error) {
	var ids []int64
	for _, e := range entries {
		if e.id != nil {
			ids = append(ids, *e.id)
		}
	}
	err = s.db.Snapshot(ctx, func(tx *gorm.DB) error {
		found, err = s.promotions.GetAll(tx, by, ids)
		return err
	})
	return found, err
}

func (s Service) save(ctx context.Context, by promotion.Actor, edits []promotion.Edit, dryRun bool) (saved []promotion.Outcome, err error) {
	transact := s.db.Write
	if dryRun { // a dry run must not block writers
		transact = s.db.Snapshot
	}
	err = transact(ctx, func(tx *gorm.DB) error {
		saved, err = s.promotions.SaveAll(tx, by, edits, dryRun)
		return err
	})
	return saved, err
}

var goodsFieldPattern = regexp.MustCompile(`^goods\[(\d+)\]\.(?:tiers\[(\d)\]\.)?(.+)$`)

// goodsCell splits a field such as goods[2].price into its index and its column. For any other field, the column is skipped.
func (s *source) goodsCell(field string) (int, column) {
	m := goodsFieldPattern.FindStringSubmatch(field)
	if m == nil {
		return 0, skipped
	}
	i, _ := strconv.Atoi(m[1]) // it is digits
	if n, err := strconv.Atoi(m[2]); err == nil {
		return i, named(tierColumn(s.tiers[n].n, m[3]))
	}
	return i, named(goodsColumn(m[3]))
}

// locate records the causes for which saving refused campaigns, each at the cell that it is about.
func (t *table) locate(causes problem.List, sources map[int]*source) {
	type place struct {
		row   int
		field string
	}
	refused := map[place]bool{}
	for _, cause := range t.causes {
		refused[place{cause.Row, cause.Field}] = true
	}
	add := func(number int, col column, cause problem.Cause) {
		if !refused[place{number, col.String()}] { // a cell that is already refused needs no second cause
			t.addCause(t.located(number, col, cause))
		}
	}
	for _, cause := range causes {
		from := sources[cause.Row]
		if from == nil {
			t.addCause(cause)
			continue
		}
		col := max(named(cause.Field), colID) // a cause without a field is shown at the id
		switch i, ofGoods := from.goodsCell(cause.Field); {
		case cause.ConflictsWith != 0 && t.leftOut[cause.ConflictsWith]: // the other campaign's edit was left out, and might end the conflict
		case cause.Field == "goods" && cause.Code == "not_editable" && from.missingSKU != "":
			missing := problem.Refuse("not_editable", "%.40q has no row, but cannot be removed from a campaign that has opened: put its row back, and stop the SKU if it should not sell", from.missingSKU)
			missing.PromotionID = cause.PromotionID
			add(cause.Row, colSKU, missing.At(colSKU.String()))
		case strings.HasSuffix(cause.Field, ".tiers"): // this is about several columns
			t.addCause(tabular.InRow(from.goods[i], cause.At("tiers")))
		case strings.HasSuffix(cause.Field, ".team_size"): // each SKU has the same sizes, and so the same cause
			if i == 0 {
				add(int(from.values[ofGoods]), ofGoods, cause.At(ofGoods.String()))
			}
		case ofGoods != skipped:
			col = ofGoods
			if columns[col].Type == promotion.PriceField {
				cause = parse.InMajorUnits(cause, from.currency)
			}
			add(from.goods[i], col, cause.At(col.String()))
		case cause.Field == "goods":
			add(cause.Row, colSKU, cause)
		default:
			add(int(from.values[col]), col, cause)
		}
	}
}

func effectOf(o promotion.Outcome) Effect {
	switch {
	case o.Old == nil:
		return Created
	case o.Old.Version != o.Version:
		return Changed
	default:
		return Unchanged
	}
}
