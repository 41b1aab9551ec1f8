package promotion

import (
	"cmp"
	"slices"
)

// Kind is the type of a campaign. All kinds have the same lifecycle.
type Kind string

// The kinds. For a custom campaign, such as a coupon or a banner, the shop keeps the rule in the metadata and applies it itself.
const (
	GroupBuy  Kind = "group_buy"
	FlashSale Kind = "flash_sale"
	Custom    Kind = "custom"
)

// traits lists everything that differs between kinds. Other code asks for a trait, and never compares kinds.
type traits struct {
	kind Kind
	// sells is set if the campaign has goods, reserves their SKUs and takes orders.
	sells bool
	// teams is set if each order joins a team, and the campaign's end also ends its teams. Without teams, a payment
	// confirms its order, and an order keeps its whole time to pay even past the campaign's end.
	teams bool
	// ruleInMetadata is set if a change of the metadata needs review, as a change of price does.
	ruleInMetadata bool
	// payTimeoutSeconds is the default time to pay. It is short where stock is scarce, because unpaid orders hold stock.
	payTimeoutSeconds int64
}

var kinds = []traits{
	{kind: GroupBuy, sells: true, teams: true, payTimeoutSeconds: 1800},
	{kind: FlashSale, sells: true, payTimeoutSeconds: 300},
	{kind: Custom, ruleInMetadata: true},
}

// Kinds returns all the kinds.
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
