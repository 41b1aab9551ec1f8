package promotion

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/problem"
)

// Goods is one SKU on offer. Money is in the currency's minor units.
type Goods struct {
	SKU         string `json:"sku"`
	Name        string `json:"name"`
	Price       int64  `json:"price"`
	ListPrice   int64  `json:"list_price"`
	LeaderPrice *int64 `json:"leader_price,omitempty"`
	Tiers       Tiers  `json:"tiers,omitempty" doc:"The tiers after the first."`
	Quota       int64  `json:"quota"`
	Taken       int64  `json:"taken" doc:"Units in orders that are not cancelled."`
	Stopped     bool   `json:"stopped" required:"false" doc:"Set once the SKU has been stopped. It never sells again in this campaign."`
	// OrdersCancelledAt is when a stop asked to cancel the SKU's orders that are not confirmed, or 0.
	OrdersCancelledAt Time `json:"-"`
	// LoweredByOps is set if ops have lowered the quota. Only ops can then raise it.
	LoweredByOps bool `json:"-" gorm:"column:stopped_by_ops"`
}

// GoodsFields is one SKU to offer.
type GoodsFields struct {
	SKU       string `json:"sku"`
	Name      string `json:"name,omitempty"`
	Price     int64  `json:"price" doc:"In the currency's minor units."`
	ListPrice *int64 `json:"list_price,omitempty" doc:"The default is the price."`
	// The campaign's TeamSize, with Price and LeaderPrice, is the first tier. Tiers has the others.
	LeaderPrice *int64 `json:"leader_price,omitempty" doc:"For one unit of the order that opens a team of the first tier. From 0 to the price."`
	Tiers       Tiers  `json:"tiers,omitempty" maxItems:"4" doc:"The tiers after the first. Each is larger and no dearer than the one before, and every SKU has the same sizes."`
	// Quota counts as left out if it is 0. The SKU then keeps its present quota, and a new SKU has no limit.
	Quota int64 `json:"quota,omitempty" doc:"In units. Without it, the SKU keeps its quota, and a new SKU has no limit. A quota cannot be changed to 0."`
	// Unlimited lifts the SKU's limit.
	Unlimited bool `json:"unlimited,omitempty" doc:"Lifts the limit. Send it without a quota."`
	// Taken lets a client send back what it read. Any value but 0 is refused until the campaign has opened.
	Taken int64 `json:"taken,omitempty" readOnly:"true"`
	// Stopped also lets a client send back what it read. Any other value is refused.
	Stopped *bool `json:"stopped,omitempty" readOnly:"true"`

	zeroQuota bool // set if the JSON had "quota": 0
}

const (
	maxGoods = 1000
	maxPrice = 1_000_000_000_000
)

// goodsField is a row of the goods' table.
type goodsField struct {
	Field
	get func(Goods) Value
}

var goodsTable = []goodsField{
	{Field{Name: "sku", Type: IDField, Most: maxID, Required: true, Editable: untilOpen}, func(g Goods) Value { return Value{Text: g.SKU} }},
	{Field{Name: "name", Type: TextField, Most: maxName, Editable: untilOpen}, func(g Goods) Value { return Value{Text: g.Name} }},
	{Field{Name: "price", Type: PriceField, Least: 1, Most: maxPrice, Required: true, Editable: untilOpen}, func(g Goods) Value { return Value{Number: g.Price} }},
	{Field{Name: "list_price", Type: PriceField, Least: 1, Most: maxPrice, Editable: untilOpen}, func(g Goods) Value { return Value{Number: g.ListPrice} }},
	{Field{Name: "leader_price", Type: PriceField, only: Kind.HasTeams, Most: maxPrice, Editable: untilOpen}, func(g Goods) Value { return Value{Number: *cmp.Or(g.LeaderPrice, new(int64(-1)))} }},
	{Field{Name: "tiers", Type: TiersField, only: Kind.HasTeams, Editable: untilOpen}, func(g Goods) Value { return Value{Text: g.Tiers.text()} }},
	{Field{Name: "quota", Type: CountField, Most: maxUnits, Editable: untilFinal}, func(g Goods) Value { return Value{Number: g.Quota} }},
}

// GoodsTable returns the fields of [Goods] that a merchant chooses.
func GoodsTable() (all []Field) {
	for _, f := range goodsTable {
		all = append(all, f.Field)
	}
	return all
}

// sameTerms reports whether a merchant has chosen the same for two goods.
func (g Goods) sameTerms(other Goods) bool {
	return !slices.ContainsFunc(goodsTable, func(f goodsField) bool { return f.get(g) != f.get(other) })
}

// goodsPath names a field of one of the goods, as a refusal does.
func goodsPath(i int, name string) string { return fmt.Sprintf("goods[%d].%s", i, name) }

func bySKU(all []Goods) map[string]Goods {
	goods := make(map[string]Goods, len(all))
	for _, g := range all {
		goods[g.SKU] = g
	}
	return goods
}

// replaceGoods returns the given goods. A SKU that is also in the old list keeps its count of units taken, and any stop.
func replaceGoods(old []Goods, given []GoodsFields) []Goods {
	had, all := bySKU(old), make([]Goods, len(given))
	for i, g := range given {
		was := had[g.SKU]
		all[i] = Goods{
			SKU: g.SKU, Name: g.Name, Price: g.Price, ListPrice: *cmp.Or(g.ListPrice, &g.Price), LeaderPrice: g.LeaderPrice, Tiers: g.Tiers,
			Quota: g.quota(was.Quota), Taken: was.Taken, LoweredByOps: was.LoweredByOps, Stopped: was.Stopped, OrdersCancelledAt: was.OrdersCancelledAt,
		}
	}
	return all
}

// checkGoods validates the goods of the terms t, which are to replace old.
func (t *Terms) checkGoods(old *Terms) (causes problem.List) {
	k, all := t.Kind, t.Goods
	switch count := problem.Items("goods", len(all), maxGoods); {
	case !k.Sells() && len(all) > 0:
		return problem.List{notForKind("goods", k)}
	case k.Sells() && count != nil:
		return count
	}
	seen := map[string]bool{}
	for i, g := range all {
		if seen[g.SKU] {
			causes.Add(problem.Field(goodsPath(i, "sku"), "is in the campaign twice"))
		}
		seen[g.SKU] = true
		for _, f := range goodsTable {
			// checkTiers validates the fields that only a group-buy has. A list price that is too low is reported as a fault of the price.
			if f.only == nil && (f.Name != "list_price" || g.ListPrice > g.Price) {
				causes.Add(f.checkBounds(goodsPath(i, f.Name), f.get(g))...)
			}
		}
		if g.Price > g.ListPrice {
			causes.Add(problem.Field(goodsPath(i, "price"), "must not be above the list price"))
		}
		causes.Add(t.checkTiers(i)...)
	}
	if k.HasTeams() && t.TeamSize <= maxTeamSize && t.VirtualFillMin <= t.TeamSize { // Otherwise those two are at fault.
		causes.Add(t.checkFillsATeam(old)...)
	}
	return causes
}

// checkGoodsEditable refuses changes that the goods of an opened campaign do not allow. It gives at most one cause for each SKU.
func (r *revision) checkGoodsEditable(now Time, asApproved bool) (causes problem.List) {
	if len(r.next.Goods) != len(r.old.Goods) {
		return problem.List{r.old.notEditable("goods", now)}
	}
	had := bySKU(r.old.Goods)
	for i, g := range r.next.Goods {
		frozen := slices.IndexFunc(goodsTable, func(f goodsField) bool {
			return f.get(g) != f.get(had[g.SKU]) && !slices.Contains(f.Editable, r.old.State)
		})
		switch was := had[g.SKU]; {
		case frozen >= 0:
			causes.Add(r.old.notEditable(goodsPath(i, goodsTable[frozen].Name), now))
		case asApproved && isLowerQuota(g.Quota, was.Quota):
			causes.Add(onlyOpsChange(goodsPath(i, "quota")))
		case g.Quota > 0 && g.Quota < g.Taken:
			causes.Add(problem.Refuse("not_editable", "cannot go below the %d taken", g.Taken).At(goodsPath(i, "quota")))
		}
	}
	if causes == nil && r.old.Kind.HasTeams() {
		return r.checkHeld()
	}
	return causes
}

// raisesLowered returns a cause for each quota that the revision raises after ops have lowered it.
func (r *revision) raisesLowered() (causes problem.List) {
	had := bySKU(r.old.Goods)
	for i, g := range r.next.Goods {
		if was := had[g.SKU]; was.LoweredByOps && isLowerQuota(was.Quota, g.Quota) {
			causes.Add(problem.Refuse("not_editable", "was lowered by ops, so only ops can raise it").At(goodsPath(i, "quota")))
		}
	}
	return causes
}
