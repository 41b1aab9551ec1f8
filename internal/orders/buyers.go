package orders

import (
	"maps"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
)

// buyer is what one buyer has in one campaign. It is loaded only in a group-buy, or if the buyer has a limit.
type buyer struct {
	// live has the orders that are not cancelled. Founder is set only on one whose team is still pending.
	live     []*Order
	lastTurn int64
}

func (b *buyer) seatedIn(t *lockedTeam) bool {
	return slices.ContainsFunc(b.live, func(o *Order) bool { return o.TeamID == t.ID })
}

func (b *buyer) hasUnpaidTeam() bool {
	return slices.ContainsFunc(b.live, func(o *Order) bool { return o.Founder })
}

func (b *buyer) hadLeaderPrice() bool {
	return slices.ContainsFunc(b.live, func(o *Order) bool { return o.LeaderDiscount > 0 })
}

func (b *buyer) units() (units int64) {
	for _, o := range b.live {
		units += o.Quantity
	}
	return units
}

func (pl *placement) readBuyers() error {
	type turn struct {
		Order
		BuyerTurn int64
	}
	q := ordersByBuyer(pl.tx).Select(`promotion_id, buyer_id, team_id, quantity, status, leader_discount, COALESCE(buyer_turn, 0) AS buyer_turn,
		founder AND status = 'UNPAID' AND (SELECT teams.status FROM teams WHERE teams.id = team_id) = 'PENDING' AS founder`)
	found, err := database.ScanPairs[turn](q, "promotion_id = ? AND buyer_id = ?", slices.Collect(maps.Keys(pl.buyers)))
	for _, o := range found {
		b := pl.buyers[database.Pair{ID: o.PromotionID, Name: o.BuyerID}]
		if b.lastTurn = max(b.lastTurn, o.BuyerTurn); o.Status != OrderCancelled {
			b.live = append(b.live, &o.Order)
		}
	}
	return err
}

// customer is a buyer, as one merchant knows them.
type customer struct{ MerchantID, BuyerID string }

// newBuyer is a row of the table new_buyers: a live order that has joined a team which takes only new buyers.
// The table admits one for each customer, so of two orders that race in different campaigns, one starts again.
type newBuyer struct {
	OrderID, PromotionID int64
	MerchantID, BuyerID  string
}

func (newBuyer) TableName() string { return "new_buyers" }

// readNewBuyers finds the campaigns in which the checkouts' buyers have already joined as new buyers.
func (pl *placement) readNewBuyers(lines []Checkout) error {
	var ids []string
	for _, c := range lines {
		if p := pl.campaigns[c.PromotionID]; p != nil && p.NewBuyersOnly && c.NewBuyer {
			ids = append(ids, c.BuyerID)
		}
	}
	found, err := database.ScanIn[newBuyer](pl.tx, "buyer_id", ids)
	for _, b := range found {
		pl.joinedAsNew[customer{b.MerchantID, b.BuyerID}] = b.PromotionID
	}
	return err
}

// joinsAsNew reports whether the order has a row in new_buyers while it is live.
func (c *change) joinsAsNew(o *Order) bool {
	return c.campaigns[o.PromotionID].NewBuyersOnly && !o.Founder
}

func (c *change) addNewBuyers(placed []*Order) error {
	var rows []newBuyer
	for _, o := range placed {
		if c.joinsAsNew(o) {
			rows = append(rows, newBuyer{o.ID, o.PromotionID, o.MerchantID, o.BuyerID})
		}
	}
	return racedIfTaken(database.Insert(c.tx, rows))
}

// dropNewBuyers makes the buyers of the cancelled orders new again.
func (c *change) dropNewBuyers() error {
	cancelled := slices.DeleteFunc(keys(c.changed), func(id int64) bool { o := c.changed[id]; return o.Status != OrderCancelled || !c.joinsAsNew(o.Order) })
	return database.DeleteIn(c.tx, "new_buyers", "order_id", cancelled)
}
