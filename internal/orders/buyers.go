package orders

import (
	"slices"

	"github.com/pintuan/pintuan/internal/database"
)

// Name is a buyer's id, or one of a buyer's identities. Only one of its fields is set, so an identity never matches an id.
type Name struct{ BuyerID, Identity string }

// namesOf returns a buyer's names. The id comes first.
func namesOf(buyerID string, identities []string) []Name {
	names := []Name{{BuyerID: buyerID}}
	for _, identity := range identities {
		names = append(names, Name{Identity: identity})
	}
	return names
}

// field returns the checkout's field that has the name.
func (n Name) field() string {
	if n.Identity != "" {
		return "identities"
	}
	return "buyer_id"
}

// holdingKey identifies a [holding].
type holdingKey struct {
	promotionID int64
	Name
}

func (k holdingKey) holders() holders { return holders{promotionID: k.promotionID, Name: k.Name} }

// holding is what one name has in one campaign.
type holding struct {
	holdingKey
	// live has the orders that are not cancelled. Founder is set only on one whose team is still pending.
	live     []*Order
	lastTurn int64
	// erasedJoin says that an erased order with this name has joined one of the merchant's teams as a new buyer.
	erasedJoin bool
}

// buyer has a holding for each of a checkout's names. Every rule about one buyer holds for each of them.
// It is empty in a campaign that has neither teams nor a limit for each buyer.
type buyer []*holding

// with returns the first holding that has such a live order, or nil if none has.
func (b buyer) with(such func(*Order) bool) *holding {
	if i := slices.IndexFunc(b, func(h *holding) bool { return slices.ContainsFunc(h.live, such) }); i >= 0 {
		return b[i]
	}
	return nil
}

func (b buyer) seatedIn(t *lockedTeam) *holding {
	return b.with(func(o *Order) bool { return o.TeamID == t.ID })
}

func (b buyer) withUnpaidTeam() *holding { return b.with(func(o *Order) bool { return o.Founder }) }

func (b buyer) withLeaderPrice() *holding {
	return b.with(func(o *Order) bool { return o.LeaderDiscount > 0 })
}

// withMoreThan returns the first holding that has more than some units, or nil if none has.
func (b buyer) withMoreThan(most int64) *holding {
	for _, h := range b {
		var units int64
		for _, o := range h.live {
			units += o.Quantity
		}
		if units > most {
			return h
		}
	}
	return nil
}

// liveOrders is at least the number of the buyer's live orders. An order counts once for each of its names.
func (b buyer) liveOrders() (n int) {
	for _, h := range b {
		n += len(h.live)
	}
	return n
}

// takeTurns takes the next turn of the buyer's id, and of each identity.
func (b buyer) takeTurns() (ofID *int64, ofIdentities map[string]int64) {
	ofIdentities = map[string]int64{}
	for _, h := range b {
		if h.lastTurn++; h.Identity != "" {
			ofIdentities[h.Identity] = h.lastTurn
		}
	}
	return new(b[0].lastTurn), ofIdentities
}

// buyerOf returns the buyer of a checkout. Checkouts that have a name in common share its holding.
func (pl *placement) buyerOf(c Checkout) buyer {
	if p := pl.campaigns[c.PromotionID]; p == nil || !p.Kind.HasTeams() && p.LimitPerBuyer == 0 {
		return nil
	}
	return each(namesOf(c.BuyerID, c.Identities.distinct()), func(name Name) *holding {
		key := holdingKey{c.PromotionID, name}
		if pl.holdings[key] == nil {
			pl.holdings[key] = &holding{holdingKey: key}
		}
		return pl.holdings[key]
	})
}

// heldOrder is what the rules need of an order, with the name by which it was found.
type heldOrder struct {
	Order
	Identity string
	Turn     int64
}

// heldColumns selects a heldOrder, apart from its name and its turn.
const heldColumns = `orders.promotion_id, team_id, quantity, status, leader_discount,
	founder AND status = 'UNPAID' AND (SELECT teams.status FROM teams WHERE teams.id = team_id) = 'PENDING' AS founder`

// readBuyers reads the holdings of the checkouts that can be judged in this transaction.
func (pl *placement) readBuyers(lines []Checkout) error {
	for _, c := range lines {
		if !pl.busy[teamStockRow.of(c.PromotionID)] {
			pl.buyerOf(c)
		}
	}
	var ids, identities []database.Pair
	for key := range pl.holdings {
		if key.Identity == "" {
			ids = append(ids, database.Pair{ID: key.promotionID, Name: key.BuyerID})
		} else {
			identities = append(identities, database.Pair{ID: key.promotionID, Name: key.Identity})
		}
	}
	byID, err := database.ScanPairs[heldOrder](ordersByBuyer(pl.tx).Select(heldColumns+", buyer_id, COALESCE(buyer_turn, 0) AS turn"), "promotion_id = ? AND buyer_id = ?", ids)
	if err != nil {
		return err
	}
	byIdentity, err := readByIdentity(pl.tx, identities)
	for _, o := range slices.Concat(byID, byIdentity) {
		h := pl.holdings[holdingKey{o.PromotionID, Name{o.BuyerID, o.Identity}}]
		if h.lastTurn = max(h.lastTurn, o.Turn); o.Status != OrderCancelled {
			h.live = append(h.live, &o.Order)
		}
	}
	return err
}
