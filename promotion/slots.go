package promotion

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// slot reserves a merchant's SKU for an unfinished campaign, from its start to its end. It conflicts only with the slots of its own rank.
type slot struct {
	PromotionID      int64
	MerchantID, SKU  string
	StartsAt, EndsAt Time
	// ShownAt is when the storefront may first show the offer.
	ShownAt Time
	// PlatformSaleID is set if the slot takes its times from that platform sale, and not from its own row.
	PlatformSaleID int64

	wanted *revision // the revision that asks for the slot; nil for a stored slot
	index  int       // the SKU's position in that revision's goods
}

// EndOfTime is the stored end of a slot in a platform sale.
const EndOfTime Time = math.MaxInt64

// rank is 1 in a platform sale, which outranks the 0 of an everyday campaign.
func (s *slot) rank() int64 { return min(s.PlatformSaleID, 1) }

// competesWith reports whether two of a merchant's slots may not overlap.
func (s *slot) competesWith(other *slot) bool {
	return other != nil && s.SKU == other.SKU && s.rank() == other.rank()
}

func (r *revision) slots() []slot {
	p, slots := r.next, make([]slot, 0, len(r.next.Goods))
	for i, g := range p.Goods {
		if !g.Stopped {
			slots = append(slots, slot{p.ID, p.MerchantID, g.SKU, p.StartsAt, p.EndsAt, cmp.Or(p.AnnounceAt, p.StartsAt), p.PlatformSaleID, r, i})
		}
	}
	return slots
}

// concernsSlots reports whether a cause of refusal makes it unclear which slots a revision would take.
func concernsSlots(c problem.Cause) bool {
	return c.Kind != problem.Invalid || strings.HasSuffix(c.Field, ".sku") ||
		slices.Contains([]string{"version", "merchant_id", "kind", "platform_sale_id", "starts_at", "ends_at", "goods"}, c.Field)
}

// lockMerchants keeps other transactions from taking the merchants' slots. A slot that does not exist cannot be
// locked, so each merchant has a row to lock instead. The upsert creates that row or locks it.
func lockMerchants(tx *gorm.DB, ids []string) error {
	type merchant struct{ ID string }
	var rows []merchant
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		rows = append(rows, merchant{id})
	}
	return database.Insert(tx.Clauses(clause.OnConflict{DoNothing: true}), rows)
}

// slotConflicts returns a conflict for each SKU of the revisions whose slot overlaps a stored slot, or that of another
// revision. It ignores the stored slots of the revisions themselves, and of the campaigns in ignore. If hold is set,
// no platform sale can be moved into a conflict before the transaction ends.
func slotConflicts(tx *gorm.DB, now Time, hold bool, revisions []*revision, ignore ...int64) (conflicts problem.List, err error) {
	wanted := map[string][]slot{}
	for _, r := range revisions {
		wanted[r.next.MerchantID] = append(wanted[r.next.MerchantID], r.slots()...)
	}
	ignore = slices.Sorted(slices.Values(append(ignore, editedIDs(revisions)...)))

	var others []slot
	for merchant, slots := range wanted {
		if len(slots) == 0 {
			continue
		}
		from, to, skus := slots[0].StartsAt, slots[0].EndsAt, make([]string, len(slots))
		for i, s := range slots {
			from, to, skus[i] = min(from, s.StartsAt), max(to, s.EndsAt), s.SKU
		}
		near := database.ByIndex(tx, "slots", "slots_sku").Where("merchant_id = ? AND ends_at > ? AND starts_at < ?", merchant, from, to)
		stored, err := database.FindIn[slot](near, "sku", skus)
		if err != nil {
			return nil, err
		}
		others = append(others, slices.DeleteFunc(stored, func(s slot) bool { _, found := slices.BinarySearch(ignore, s.PromotionID); return found })...)
	}
	if others, err = withPlatformSaleTimes(tx, hold, others); err != nil {
		return nil, err
	}
	for _, s := range others {
		if s.EndsAt > now { // a slot is free after its end, even if the close task is late
			wanted[s.MerchantID] = append(wanted[s.MerchantID], s)
		}
	}
	for _, slots := range wanted {
		conflicts.Add(conflictsAmong(slots)...)
	}
	slices.SortStableFunc(conflicts, func(a, b problem.Cause) int {
		return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(a.PromotionID, b.PromotionID))
	})
	return conflicts, nil
}

// withPlatformSaleTimes fills in the times of the slots whose campaigns are in platform sales, and drops those of terminated ones.
func withPlatformSaleTimes(tx *gorm.DB, hold bool, slots []slot) ([]slot, error) {
	var ids []int64
	for _, s := range slots {
		if s.PlatformSaleID != 0 {
			ids = append(ids, s.PlatformSaleID)
		}
	}
	if hold && ids != nil {
		if err := lockPlatformSaleTerms(tx, database.Shared); err != nil {
			return nil, err
		}
	}
	sales, err := readPlatformSales(tx, ids)
	var live []slot
	for _, s := range slots {
		if sale := sales[s.PlatformSaleID]; sale != nil && sale.TerminatedAt != 0 {
			continue
		} else if sale != nil {
			s.StartsAt, s.EndsAt = sale.StartsAt, sale.EndsAt
		}
		live = append(live, s)
	}
	return live, err
}

func skuConflict(sku string, other int64) problem.Cause {
	cause := problem.Refuse("sku_conflict", "%q is in campaign %d at the same time", sku, other)
	cause.ConflictsWith = other
	return cause
}

// conflictsAmong finds the overlaps among one merchant's slots. With the slots sorted by start, a slot
// overlaps an earlier one exactly if it overlaps the earlier one that ends last.
func conflictsAmong(slots []slot) (conflicts problem.List) {
	slices.SortFunc(slots, func(a, b slot) int {
		return cmp.Or(cmp.Compare(a.SKU, b.SKU), cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.StartsAt, b.StartsAt))
	})
	reported := map[*slot]bool{}
	report := func(s, other *slot) {
		if s.wanted == nil || reported[s] {
			return
		}
		reported[s] = true
		cause := skuConflict(s.SKU, other.PromotionID)
		if other.PromotionID == 0 {
			cause = problem.Refuse("sku_conflict", "%q is in the campaign of row %d at the same time", s.SKU, other.wanted.row)
		}
		conflicts.Add(s.wanted.attribute(cause.At(goodsPath(s.index, "sku")))...)
	}
	var last *slot
	for i := range slots {
		s := &slots[i]
		if s.competesWith(last) && s.StartsAt < last.EndsAt {
			report(s, last)
			report(last, s)
		}
		if !s.competesWith(last) || s.EndsAt > last.EndsAt {
			last = s
		}
	}
	return conflicts
}

// takeSlots replaces the slots of campaigns that have been stored.
func takeSlots(tx *gorm.DB, revisions []*revision) error {
	var slots []slot
	for _, r := range revisions {
		slots = append(slots, r.slots()...)
	}
	for i, s := range slots {
		if s.PlatformSaleID != 0 { // store no times, so that moving the platform sale rewrites no slot
			slots[i].StartsAt, slots[i].EndsAt, slots[i].ShownAt = 0, EndOfTime, 0
		}
	}
	if err := freeSlots(tx, editedIDs(revisions)); err != nil {
		return err
	}
	return database.Insert(tx, slots)
}

func freeSlots(tx *gorm.DB, ids []int64) error {
	return database.DeleteIn(tx, "slots", "promotion_id", ids)
}
