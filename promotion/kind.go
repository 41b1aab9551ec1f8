package promotion

import (
	"cmp"
	"slices"
)

// Kind is what sort of promotion a campaign is. All share one lifecycle.
type Kind string

// The kinds. A custom campaign is a coupon or a banner, whose rule the shop keeps in its metadata.
const (
	GroupBuy  Kind = "group_buy"
	FlashSale Kind = "flash_sale"
	Custom    Kind = "custom"
)

// traits are all that differs between kinds. Other code asks for a trait, and never for a kind.
type traits struct {
	kind Kind
	// sells is having goods, which hold their SKUs and take orders.
	sells bool
	// teams is seating each order in a team, which the campaign's end cuts short. Without
	// them an order is confirmed by its payment, and keeps its whole time to pay.
	teams bool
	// ruleInMetadata makes the metadata a term, which is reviewed as a price is.
	ruleInMetadata bool
	// payTimeoutSeconds is the default. It is short where stock is scarce, since unpaid orders hold it.
	payTimeoutSeconds int64
}

var kinds = []traits{
	{kind: GroupBuy, sells: true, teams: true, payTimeoutSeconds: 1800},
	{kind: FlashSale, sells: true, payTimeoutSeconds: 300},
	{kind: Custom, ruleInMetadata: true},
}

// Kinds returns them all.
func Kinds() (all []Kind) {
	for _, t := range kinds {
		all = append(all, t.kind)
	}
	return all
}

func (k Kind) traits() traits {
	if i := slices.IndexFunc(kinds, func(t traits) bool { return t.kind == cmp.Or(k, GroupBuy) }); i >= 0 {
		return kinds[i]
	}
	return traits{}
}

// Sells reports whether campaigns of the kind have goods, and take orders.
func (k Kind) Sells() bool { return k.traits().sells }

// HasTeams reports whether the kind's orders form teams.
func (k Kind) HasTeams() bool { return k.traits().teams }
