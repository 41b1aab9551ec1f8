package promotion

import (
	"cmp"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
)

// Tier is what a SKU costs in the teams of one size.
type Tier = pricing.Tier

// Cost is what an order costs in a [Tier].
type Cost = pricing.Cost

// MaxTiers is the most tiers that a SKU can have after its first.
const MaxTiers = 4

// Tiers are a SKU's tiers after the first, from the smallest team to the largest.
type Tiers []Tier

// TierTable returns the fields of one of the [Tiers].
func TierTable() []Field {
	return []Field{
		{Name: "team_size", Type: CountField, only: Kind.HasTeams, Editable: untilOpen},
		{Name: "price", Type: PriceField, only: Kind.HasTeams, Editable: untilOpen},
		{Name: "leader_price", Type: PriceField, only: Kind.HasTeams, Editable: untilOpen},
	}
}

// Value implements [driver.Valuer]. The column has JSON, or nothing.
func (t Tiers) Value() (driver.Value, error) { return t.text(), nil }

func (t Tiers) text() string {
	if len(t) == 0 {
		return ""
	}
	text, _ := json.Marshal(t) // Numbers cannot fail.
	return string(text)
}

// Scan implements [sql.Scanner].
func (t *Tiers) Scan(column any) error {
	var text sql.NullString
	*t = nil
	if err := text.Scan(column); err != nil || text.String == "" {
		return err
	}
	return json.Unmarshal([]byte(text.String), t)
}

// AllTiers returns all the SKU's tiers. The first has the campaign's team size, and the SKU's own prices.
func (g *Goods) AllTiers(teamSize int64) []Tier {
	return append([]Tier{{TeamSize: teamSize, Price: g.Price, LeaderPrice: g.LeaderPrice}}, g.Tiers...)
}

// TeamSizes returns the size of each of the campaign's tiers, from the first on. A campaign that has no teams has none.
func (t *Terms) TeamSizes() (sizes []int64) {
	if t.Kind.HasTeams() && len(t.Goods) > 0 {
		for _, tier := range t.Goods[0].AllTiers(t.TeamSize) {
			sizes = append(sizes, tier.TeamSize)
		}
	}
	return sizes
}

// Needed returns how many members a team of a size needs to succeed. Virtual fill allows as many empty seats in every tier as in the first.
func (t *Terms) Needed(size int64) int64 {
	return size - t.TeamSize + cmp.Or(t.VirtualFillMin, t.TeamSize)
}

// checkTiers validates the tiers and the leader's prices of one of the goods. checkGoods validates the first tier's price.
func (t *Terms) checkTiers(i int) (causes problem.List) {
	g := &t.Goods[i]
	sameSize := func(a, b Tier) bool { return a.TeamSize == b.TeamSize }
	switch {
	case g.LeaderPrice != nil && !t.Kind.HasTeams():
		return problem.List{notForKind(goodsPath(i, "leader_price"), t.Kind)}
	case len(g.Tiers) > 0 && !t.Kind.HasTeams():
		return problem.List{notForKind(goodsPath(i, "tiers"), t.Kind)}
	case len(g.Tiers) > MaxTiers:
		return problem.List{problem.Field(goodsPath(i, "tiers"), "must have at most %d tiers after the first", MaxTiers)}
	case !slices.EqualFunc(g.Tiers, t.Goods[0].Tiers, sameSize):
		return problem.List{problem.Field(goodsPath(i, "tiers"), "must have the same team sizes as the campaign's first SKU")}
	}
	all := g.AllTiers(t.TeamSize)
	for n, tier := range all {
		if n > 0 {
			causes.Add(checkAfter(all[n-1], tier, i, n)...)
		}
		switch leader := tier.LeaderPrice; {
		case leader == nil:
		case t.VirtualFillMin == 1:
			causes.Add(problem.Field(tierPath(i, n, "leader_price"), "cannot be given if one paid member is enough for virtual fill, since a leader would need nobody"))
		case tier.Price > 0:
			causes.Range(tierPath(i, n, "leader_price"), *leader, 0, tier.Price)
		}
	}
	return causes
}

// checkAfter validates tier n of one of the goods against the tier before it.
func checkAfter(before, tier Tier, i, n int) (causes problem.List) {
	if tier.TeamSize <= before.TeamSize {
		causes.Add(problem.Field(tierPath(i, n, "team_size"), "must be larger than the %d of the tier before it", before.TeamSize))
	} else {
		causes.Range(tierPath(i, n, "team_size"), tier.TeamSize, before.TeamSize+1, maxTeamSize)
	}
	switch {
	case before.Price < 1: // That price is at fault, and bounds nothing.
	case tier.Price > before.Price:
		causes.Add(problem.Field(tierPath(i, n, "price"), "must not be above the price of the tier before it"))
	default:
		causes.Range(tierPath(i, n, "price"), tier.Price, 1, before.Price)
	}
	return causes
}

// tierPath names a field of tier n of one of the goods, as a refusal does. The first tier's fields are the SKU's own.
func tierPath(i, n int, name string) string {
	if n > 0 {
		name = fmt.Sprintf("tiers[%d].%s", n-1, name)
	}
	return goodsPath(i, name)
}
