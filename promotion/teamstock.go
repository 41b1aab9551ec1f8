package promotion

import (
	"math"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

// TeamStock is a group-buy's stock as a whole. A team holds units of no particular SKU, because its members may buy different ones.
// It is a row of its own, since an order has only a shared lock on its campaign's row. It leaves out the stopped SKUs.
type TeamStock struct {
	// ID is the campaign's.
	ID int64
	// Unlimited is set if some SKU has no quota. UnitsLeft then means nothing.
	Unlimited bool
	// UnitsLeft is the sum of the quotas, less the units taken. It includes the held units.
	UnitsLeft int64
	// HeldUnits has a unit for each empty seat that an unfinished team needs to succeed. FreeSeats counts all those teams' empty seats.
	HeldUnits, FreeSeats int64
}

// TableName is for gorm.
func (TeamStock) TableName() string { return "team_stock" }

// Spare returns the units that no team holds. It is negative while teams that an earlier release opened are not covered,
// and until the teams that the stop of a SKU has left without units have failed.
func (s *TeamStock) Spare() int64 {
	if s.Unlimited {
		return math.MaxInt64 / 2 // There is room to add to it.
	}
	return s.UnitsLeft - s.HeldUnits
}

// Add adds another's counts.
func (s *TeamStock) Add(other TeamStock) {
	s.UnitsLeft, s.HeldUnits, s.FreeSeats = s.UnitsLeft+other.UnitsLeft, s.HeldUnits+other.HeldUnits, s.FreeSeats+other.FreeSeats
}

func (p *Promotion) teamStock() TeamStock {
	stock := TeamStock{ID: p.ID, HeldUnits: p.HeldUnits, FreeSeats: p.freeSeats}
	for _, g := range p.Unstopped() {
		stock.Unlimited, stock.UnitsLeft = stock.Unlimited || g.Quota == 0, stock.UnitsLeft+g.Quota-g.Taken
	}
	return stock
}

// SpareUnits returns the units that no team holds, in a campaign that has been read with its goods. It is negative if the teams cannot all fill.
func (p *Promotion) SpareUnits() int64 { return new(p.teamStock()).Spare() }

func loadTeamStock(db *gorm.DB, promotions map[int64]*Promotion) error {
	var ids []int64
	for id, p := range promotions {
		if p.Kind.HasTeams() {
			ids = append(ids, id)
		}
	}
	found, err := database.ScanIn[TeamStock](db, "id", ids)
	for _, stock := range found {
		promotions[stock.ID].HeldUnits, promotions[stock.ID].freeSeats = stock.HeldUnits, stock.FreeSeats
	}
	return err
}

// storeTeamStock replaces the rows of locked campaigns whose goods have changed.
func storeTeamStock(tx *gorm.DB, revisions []*revision) error {
	revisions = where(revisions, func(r *revision) bool { return r.next.Kind.HasTeams() })
	rows := make([]TeamStock, len(revisions))
	for i, r := range revisions {
		rows[i] = r.next.teamStock()
	}
	if err := database.DeleteIn(tx, "team_stock", "id", editedIDs(revisions)); err != nil {
		return err
	}
	return database.Insert(tx, rows)
}

// checkHeld refuses lower quotas that would leave a team without its units.
func (r *revision) checkHeld() problem.List {
	was, is, had := r.old.teamStock(), r.next.teamStock(), bySKU(r.old.Goods)
	if is.Spare() >= min(was.Spare(), 0) {
		return nil
	}
	lowered := slices.IndexFunc(r.next.Goods, func(g Goods) bool { return isLowerQuota(g.Quota, had[g.SKU].Quota) })
	return problem.List{problem.Refuse("not_editable", "cannot go so low: the quotas must leave the %d units that teams hold", is.HeldUnits).At(goodsPath(lowered, "quota"))}
}

// lackOfUnits returns how many more units the smallest team would need to succeed. It adds up the quotas, because members may buy different goods.
func (t *Terms) lackOfUnits() int64 {
	lack := t.Needed(t.TeamSize)
	for _, g := range t.Unstopped() {
		if lack -= g.Quota; g.Quota <= 0 {
			return 0
		}
	}
	return max(lack, 0)
}

// checkFillsATeam refuses quotas on which no team could succeed. An earlier release allowed them, so an edit may leave them as they are.
func (t *Terms) checkFillsATeam(old *Terms) (causes problem.List) {
	if t.lackOfUnits() > old.lackOfUnits() {
		causes.Add(problem.Field(goodsPath(0, "quota"), "leaves too few units for one team, which needs %d", t.Needed(t.TeamSize)))
	}
	return causes
}
