package sheet

import (
	"cmp"
	"context"
	"regexp"
	"strconv"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// Service imports and exports campaigns.
type Service struct {
	DB         *database.DB
	Promotions *promotion.Service
	// importing admits one import at a time, since the largest takes half a gigabyte.
	importing chan struct{}
}

// New returns a node's service.
func New(db *database.DB, promotions *promotion.Service) Service {
	return Service{DB: db, Promotions: promotions, importing: make(chan struct{}, 1)}
}

// Options say what a file leaves unsaid, and how to import it. All are optional.
type Options struct {
	// MerchantID is for new campaigns whose rows name none. The default is the actor's.
	MerchantID string
	// PlatformSaleID is the sale to enrol those in whose rows name none.
	PlatformSaleID int64
	// TimeZone is for rows that name none.
	TimeZone string
	// Encoding is a CSV file's, as the web names them. The default is UTF-8.
	Encoding string
	// Worksheet is the one to read, of several that hold campaigns.
	Worksheet string
	// DryRun answers the same, but writes nothing and gives no new ids.
	DryRun bool
	// Progress is called on the import's goroutine, with each per cent of a stage.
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

// Progress is how far a stage has come. Total is 0 if that cannot be told.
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
	Row    int // its first
	Effect Effect
}

// Result is what an import has done, or would.
type Result struct {
	Outcomes []Outcome
	// Warnings are of what is allowed, but likely a slip. They are shaped as a refusal's causes.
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
		if _, err := s.Promotions.GetSale(s.DB.WithContext(ctx), o.PlatformSaleID); err != nil {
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
	if err := s.warnOfNewMerchants(s.DB.WithContext(ctx), by, t, edits); err != nil {
		return result, err
	}
	// With cells refused, the other campaigns are still tried, so that one answer tells all.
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

// edits returns what a table asks for, and by each edit's row, its source. It
// leaves out the campaigns of which a refused cell leaves unknown what they sell, or when.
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
	edits := make([]promotion.Edit, 0, len(campaigns))
	sources := map[int]*source{}
	t.leftOut = map[int64]bool{}
	for _, c := range campaigns {
		edit, source := v.edit(c, stored, defaults)
		if c.refused(colID, colVersion, colMerchant, colKind, colPlatformSale, colName, colStart, colEnd, colZone, colCurrency, colSKU) {
			t.leftOut[edit.ID] = true
		} else {
			edits, sources[edit.Row] = append(edits, edit), source
		}
		for _, e := range c { // the edits, and then saving, need the memory
			e.cells, e.Fields = nil, promotion.Fields{}
		}
	}
	return edits, sources, nil
}

// stored reads the campaigns that the entries edit. It locks none: if one
// changes before it is saved, its version tells.
func (s Service) stored(ctx context.Context, by promotion.Actor, entries []*entry) (found map[int64]*promotion.Promotion, err error) {
	var ids []int64
	for _, e := range entries {
		if e.id != nil {
			ids = append(ids, *e.id)
		}
	}
	err = s.DB.Snapshot(ctx, func(tx *gorm.DB) error {
		found, err = s.Promotions.GetAll(tx, by, ids)
		return err
	})
	return found, err
}

func (s Service) save(ctx context.Context, by promotion.Actor, edits []promotion.Edit, dryRun bool) (saved []promotion.Outcome, err error) {
	transact := s.DB.Write
	if dryRun { // a preview holds up no writer
		transact = s.DB.Snapshot
	}
	err = transact(ctx, func(tx *gorm.DB) error {
		saved, err = s.Promotions.SaveAll(tx, by, edits, dryRun)
		return err
	})
	return saved, err
}

var goodsFieldPattern = regexp.MustCompile(`^goods\[(\d+)\]\.(.+)$`)

// goodsCell returns the item and the column of a field of the goods, or for any other field, skipped.
func goodsCell(field string) (int, column) {
	m := goodsFieldPattern.FindStringSubmatch(field)
	if m == nil {
		return 0, skipped
	}
	i, _ := strconv.Atoi(m[1]) // it is digits
	return i, named(goodsColumn(m[2]))
}

// locate notes the causes for which campaigns were refused, each at its cell.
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
		if !refused[place{number, col.String()}] { // or else it follows from that
			t.place(number, col, cause)
		}
	}
	for _, cause := range causes {
		from := sources[cause.Row]
		col := max(named(cause.Field), colID) // with no field, it is about the id
		switch i, ofGoods := goodsCell(cause.Field); {
		case from == nil:
			t.addCause(cause)
		case cause.ConflictsWith != 0 && t.leftOut[cause.ConflictsWith]: // which may make way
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
