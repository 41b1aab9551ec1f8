package sheet

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/promotion"
)

// warning says that something is allowed, but is probably a mistake.
func warning(code, format string, args ...any) problem.Cause {
	return problem.New(problem.Invalid, code, format, args...)
}

// columnWarning identifies a warning that is given only once for each column.
type columnWarning struct {
	code string
	column
}

func (t *table) warnOfRow(number int, w problem.Cause) { t.addWarning(tabular.InRow(number, w)) }

func (t *table) warn(number int, col column, w problem.Cause) {
	t.addWarning(t.located(number, col, w.At(col.String())))
}

func (t *table) warnOnce(number int, col column, w problem.Cause) {
	if !t.warned[columnWarning{w.Code, col}] {
		t.warned[columnWarning{w.Code, col}] = true
		t.warn(number, col, w)
	}
}

// addWarning limits each code separately, so that a thousand warnings of one code do not crowd out the others.
func (t *table) addWarning(w problem.Cause) {
	t.warningCounts[w.Code]++
	if t.warningCounts[w.Code] <= maxWarnings {
		t.warnings.Add(w)
	}
}

func (t *table) warnIfHidden(r *row) {
	if slices.ContainsFunc(r.cells, func(c cell) bool { return c.HiddenRow }) {
		t.warnOfRow(r.number, warning("hidden", "the row is hidden, and is imported all the same"))
	}
	for _, col := range importedColumns {
		if r.cells[col].HiddenColumn {
			t.warnOnce(r.number, col, warning("hidden", "is a hidden column, and is imported all the same"))
		}
	}
}

// checkAgainstStored compares a campaign's rows with the stored campaign. It warns of probable mistakes, and
// refuses changes to read-only columns. The rows must be in the order of the edit's goods. It returns the SKUs that have no row.
func (v *cellReader) checkAgainstStored(c campaign, edit promotion.Edit, old *promotion.Promotion) (missing []string) {
	had := map[string]promotion.Goods{}
	for _, g := range old.Goods {
		had[g.SKU] = g
	}
	limited := slices.ContainsFunc(edit.Goods, func(g promotion.GoodsFields) bool { return g.Quota > 0 }) ||
		slices.ContainsFunc(old.Goods, func(g promotion.Goods) bool { return g.Quota > 0 })
	skip := v.warnIfDiffers
	if edit.ID != 0 && edit.Version == old.Version { // the campaign has not changed since the export, so a person changed the cell
		skip = v.refuseIfDiffers
	}
	for i, e := range c {
		if e.endsAtMidnight && *e.EndsAt != old.EndsAt {
			v.warnOnce(e.number, colEnd, warning("ends_at_midnight", "is at 00:00, so nothing is sold on that day: write 24:00, here and below, if the day is meant to count"))
		}
		if edit.ID == 0 {
			v.refuseUnlessSelling(e)
		}
		skip(e, colState, string(old.StateName))
		skip(e, colStatus, old.Status)
		skip(e, colOptionStatus, old.OptionStatus)
		skip(e, colReview, string(old.Review))
		skip(e, colSeries, strconv.FormatInt(old.SeriesID, 10))
		if i >= len(edit.Goods) {
			continue
		}
		g := edit.Goods[i]
		was, known := had[g.SKU]
		if !was.Stopped && e.filled(colStopped) {
			v.reject(e, colStopped, problem.Value("cannot be set, and the SKU would sell all the same: leave it empty, or delete the row"))
		}
		v.warnIfDiffers(e, colTaken, strconv.FormatInt(was.Taken, 10))
		if v.has(colQuota) && !e.filled(colQuota) && !known && limited {
			v.warn(e.number, colQuota, warning("no_limit", "is empty, so %.40q sells with no limit: write unlimited if that is meant", g.SKU))
		}
		delete(had, g.SKU)
	}
	for _, g := range old.Goods {
		if _, removed := had[g.SKU]; removed && edit.Goods != nil {
			v.warn(edit.Row, colSKU, warning("sku_removed", "%.40q has no row, so it is removed from the campaign", g.SKU))
			missing = append(missing, g.SKU)
		}
	}
	return missing
}

// refuseUnlessSelling refuses a new row whose state, status or review says that it does not sell, because the campaign would sell anyway.
func (t *table) refuseUnlessSelling(e *entry) {
	refuse := func(col column, scheduled, selling string) {
		if e.differs(col, scheduled) && e.differs(col, selling) {
			t.reject(e, col, problem.Value("cannot be set, and the new campaign would sell all the same: leave it empty, or delete the row"))
		}
	}
	refuse(colState, "scheduled", "selling")
	refuse(colStatus, promotion.Scheduled.Status, promotion.Selling.Status)
	refuse(colOptionStatus, promotion.Scheduled.OptionStatus, promotion.Selling.OptionStatus)
	refuse(colReview, string(promotion.Approved), string(promotion.Approved))
}

func (e *entry) differs(col column, stored string) bool {
	text := e.cells[col].Text
	return e.filled(col) && !strings.EqualFold(text, stored) && text != chineseWords[col][stored]
}

func (t *table) refuseIfDiffers(e *entry, col column, stored string) {
	if e.differs(col, stored) {
		t.reject(e, col, problem.Value("is not the campaign's, and a sheet cannot set it: leave it empty"))
	}
}

func (t *table) warnIfDiffers(e *entry, col column, stored string) {
	if e.differs(col, stored) {
		t.warnOnce(e.number, col, warning("skipped_column", "is skipped, as a sheet cannot set it"))
	}
}

// warnOfTerms adds the campaign's own warnings, each at its cell. All of them are about goods.
func (t *table) warnOfTerms(saved promotion.Outcome, from *source) {
	for _, w := range saved.NewWarnings() {
		i, col := from.goodsCell(w.Field)
		t.warn(from.goods[min(i, len(from.goods)-1)], col, w)
	}
}
