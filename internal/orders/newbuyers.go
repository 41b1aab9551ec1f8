package orders

import (
	"slices"

	"github.com/pintuan/pintuan/internal/database"
)

// customer is a buyer's name, as one merchant knows it.
type customer struct {
	merchantID string
	Name
}

// newBuyer is a row of the table new_buyers: a name of a live order that has joined a team which takes only new buyers.
// The table admits one row for each customer, so of two orders that race in different campaigns, one starts again.
type newBuyer struct {
	OrderID, PromotionID int64
	MerchantID           string
	Name
}

func (newBuyer) TableName() string { return "new_buyers" }

// readNewBuyers finds the campaigns in which the checkouts' names have already joined as new buyers.
func (pl *placement) readNewBuyers(lines []Checkout) error {
	var ids, identities []string
	for _, c := range lines {
		if p := pl.campaigns[c.PromotionID]; p != nil && p.NewBuyersOnly && c.NewBuyer {
			ids, identities = append(ids, c.BuyerID), append(identities, c.Identities...)
		}
	}
	byID, err := database.ScanIn[newBuyer](pl.tx, "buyer_id", ids)
	if err != nil {
		return err
	}
	byIdentity, err := database.ScanIn[newBuyer](pl.tx.Where("buyer_id = ''"), "identity", identities)
	for _, b := range slices.Concat(byID, byIdentity) {
		pl.joinedAsNew[customer{b.MerchantID, b.Name}] = b.PromotionID
	}
	return err
}

// earlierJoin returns the first of the buyer's names that has joined one of a merchant's teams
// as a new buyer, with the campaign in which it did. It returns nil if none has.
func (pl *placement) earlierJoin(merchantID string, b buyer) *holdingKey {
	for _, h := range b {
		if h.erasedJoin {
			return &h.holdingKey
		} else if id := pl.joinedAsNew[customer{merchantID, h.Name}]; id != 0 {
			return &holdingKey{id, h.Name}
		}
	}
	return nil
}

// joinsAsNew reports whether the order has rows in new_buyers while it is live.
func (c *change) joinsAsNew(o *Order) bool {
	return c.campaigns[o.PromotionID].NewBuyersOnly && !o.Founder
}

func (c *change) addNewBuyers(placed []*Order) error {
	var rows []newBuyer
	for _, o := range placed {
		if c.joinsAsNew(o) {
			rows = append(rows, each(o.Names(), func(name Name) newBuyer { return newBuyer{o.ID, o.PromotionID, o.MerchantID, name} })...)
		}
	}
	return racedIfTaken(database.Insert(c.tx, rows))
}

// dropNewBuyers makes the buyers of the cancelled orders new again.
func (c *change) dropNewBuyers() error {
	cancelled := slices.DeleteFunc(keys(c.changed), func(id int64) bool { o := c.changed[id]; return o.Status != OrderCancelled || !c.joinsAsNew(o.Order) })
	return database.DeleteIn(c.tx, "new_buyers", "order_id", cancelled)
}
