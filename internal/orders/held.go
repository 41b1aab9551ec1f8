package orders

import (
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/promotion"
)

// A team holds a unit for each empty seat that it needs to succeed. The campaign's [promotion.TeamStock] counts them. Every
// checkout in a group-buy locks that row, so the campaign's checkouts take turns, even on different nodes.

// share returns what the team adds to its campaign's counts.
func (t *Team) share(p *promotion.Promotion) promotion.TeamStock {
	if !t.unfinished() {
		return promotion.TeamStock{}
	}
	return promotion.TeamStock{HeldUnits: max(p.Needed(t.Size)-t.SeatsTaken, 0), FreeSeats: t.Size - t.SeatsTaken}
}

// since returns how the team's share has changed from an earlier one.
func (t *Team) since(p *promotion.Promotion, earlier promotion.TeamStock) promotion.TeamStock {
	share := t.share(p)
	return promotion.TeamStock{HeldUnits: share.HeldUnits - earlier.HeldUnits, FreeSeats: share.FreeSeats - earlier.FreeSeats}
}

// covers reports whether a joiner may have some units. The first may be a unit that the team holds, and the others must be spare.
func (t *Team) covers(p *promotion.Promotion, stock *promotion.TeamStock, units int64) bool {
	if t.share(p).HeldUnits > 0 {
		units--
	}
	return (stock.Unlimited || stock.UnitsLeft > 0) && units <= max(stock.Spare(), 0)
}

// CanOpen reports whether the spare units cover an order that opens a team, and the other members that the team needs.
// A checkout and the storefront both use it.
func CanOpen(spare, quantity, needed int64) bool { return quantity+needed-1 <= spare }

// readTeamStock reads the stock of some group-buys through q, which may lock it.
func readTeamStock(q *gorm.DB, promotionIDs []int64) (map[int64]*promotion.TeamStock, error) {
	found, err := database.ScanIn[promotion.TeamStock](q, "id", promotionIDs)
	return index(found, func(s *promotion.TeamStock) int64 { return s.ID }), err
}

// lockTeamStock locks the stock of the group-buys among the locked campaigns. It skips the rows that another transaction has locked, and notes them as busy.
func (l locks) lockTeamStock(tx *gorm.DB) (map[int64]*promotion.TeamStock, error) {
	ids := slices.DeleteFunc(keys(l.campaigns), func(id int64) bool { return !l.campaigns[id].Kind.HasTeams() })
	locked, err := readTeamStock(database.Exclusive.Waiting(false).Rows(tx, "team_stock"), ids)
	if err != nil {
		return nil, err
	}
	return locked, noteSkipped(tx, l.busy, teamStockRow, ids, locked)
}

// readStockOf lets some teams know their campaigns' stock. Call it before recording an event in which a team may be joinable.
func readStockOf(db *gorm.DB, teams ...*lockedTeam) error {
	stocks, err := readTeamStock(db, each(teams, func(t *lockedTeam) int64 { return t.PromotionID }))
	for _, t := range teams {
		t.stock = stocks[t.PromotionID]
	}
	return err
}

// TeamStockChanges has what is added to each group-buy's counts, by the campaign's id.
type TeamStockChanges map[int64]promotion.TeamStock

func (c TeamStockChanges) add(promotionID int64, by promotion.TeamStock) {
	by.Add(c[promotionID])
	c[promotionID] = by
}

// writeTeamStock adds what the change has done to its group-buys' units and teams. A payment does nothing to either, and so sends no statement.
func (c *change) writeTeamStock() error {
	moved := TeamStockChanges{}
	for key, units := range c.stock {
		if p := c.campaigns[key.PromotionID]; p.Kind.HasTeams() && !isStopped(p, key.SKU) {
			moved.add(key.PromotionID, promotion.TeamStock{UnitsLeft: -units})
		}
	}
	for _, t := range c.teams {
		moved.add(t.PromotionID, t.since(t.campaign, t.storedShare))
	}
	maps.DeleteFunc(moved, func(_ int64, by promotion.TeamStock) bool { return by == promotion.TeamStock{} })
	const atOnce = 300 // Each row is compared with each of the statement's ids.
	for ids := range slices.Chunk(keys(moved), atOnce) {
		var left, held, free []any
		for _, id := range ids {
			left, held, free = append(left, id, moved[id].UnitsLeft), append(held, id, moved[id].HeldUnits), append(free, id, moved[id].FreeSeats)
		}
		by := " + CASE id" + strings.Repeat(" WHEN ? THEN ?", len(ids)) + " END"
		set := "units_left = units_left" + by + ", held_units = held_units" + by + ", free_seats = free_seats" + by
		if err := database.UpdateIn(c.tx, "team_stock", ids, set, slices.Concat(left, held, free)...); err != nil {
			return err
		}
	}
	return c.addStopTasks(moved)
}
