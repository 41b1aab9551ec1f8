// Package pricing works out what an order costs, and how much of it can be refunded.
// Its functions use no database and no clock. Every amount is in the currency's minor units.
package pricing

import (
	"math/bits"

	"github.com/pintuan/pintuan/internal/problem"
)

// MaxAmount is the most that an order can cost, and so the largest payment or refund.
const MaxAmount = 10_000_000_000_000

// Tier is what a SKU costs in the teams of one size. A flash sale has one tier, whose size is 0.
type Tier struct {
	TeamSize    int64  `json:"team_size"`
	Price       int64  `json:"price" doc:"In the currency's minor units."`
	LeaderPrice *int64 `json:"leader_price,omitempty" doc:"For one unit of the order that opens a team. From 0 to the price."`
}

// Cost is what an order's amount is made of. LeaderDiscount has already been taken off Goods.
type Cost struct{ Goods, Shipping, Discount, LeaderDiscount int64 }

// Total is the amount to be paid. Goods of 990, shipping of 800 and a discount of 500 come to 1290.
func (c Cost) Total() int64 { return c.Goods + c.Shipping - c.Discount }

// FromTotal returns the cost of a stored order. An order's row has the total, but not the amount of the goods.
func FromTotal(total, shipping, discount int64) Cost {
	return Cost{Goods: total - shipping + discount, Shipping: shipping, Discount: discount}
}

// Quote prices a new order. If leads is set, one of its units is at the leader's price. It refuses an order whose total would be below 0 or over [MaxAmount].
func (t Tier) Quote(quantity int64, leads bool, shipping, discount int64) (Cost, error) {
	c := Cost{Shipping: shipping, Discount: discount}
	if leads && t.LeaderPrice != nil {
		c.LeaderDiscount = t.Price - *t.LeaderPrice
	}
	if c.Goods = t.Price*quantity - c.LeaderDiscount; c.Goods > MaxAmount {
		return c, problem.Field("quantity", "must be from %d to %d", 1, (MaxAmount+c.LeaderDiscount)/t.Price)
	}
	return c, c.Check()
}

// OneUnit returns what [Tier.Quote] charges for one unit. It is the price to show.
func (t Tier) OneUnit(leads bool) int64 {
	cost, _ := t.Quote(1, leads, 0, 0) // One unit is never too dear.
	return cost.Goods
}

// Check refuses shipping that takes the total over [MaxAmount], and a discount that takes it below 0.
func (c Cost) Check() error {
	var causes problem.List
	causes.Range("shipping_amount", c.Shipping, 0, MaxAmount-c.Goods+c.Discount)
	causes.Range("discount_amount", c.Discount, 0, c.Goods+c.Shipping)
	return causes.Err()
}

// Share is some of an order's money, of its units, and of its subsidy, which is the part of its discount that the platform pays for.
type Share struct{ Amount, Quantity, Subsidy int64 }

// DefaultSubsidy returns how much of an order's subsidy a return gives back if it names none. That is its share by units if it has any,
// and else by amount, rounded down. A return that completes the order's units or its money gives back all that is left.
func DefaultSubsidy(asked, bought, returned Share) int64 {
	left := bought.Subsidy - returned.Subsidy
	if returned.Quantity+asked.Quantity >= bought.Quantity || bought.Amount > 0 && returned.Amount+asked.Amount >= bought.Amount {
		return left
	}
	part, whole := asked.Quantity, bought.Quantity
	if part == 0 {
		part, whole = asked.Amount, bought.Amount
	}
	if part >= whole { // CheckReturn refuses such a return.
		return left
	}
	high, low := bits.Mul64(uint64(bought.Subsidy), uint64(part)) // The product of two amounts needs up to 87 bits.
	share, _ := bits.Div64(high, low, uint64(whole))
	return min(int64(share), left)
}

// CheckReturn refuses an after-sale refund that asks for more than the order's earlier refunds have left.
func CheckReturn(asked, bought, returned Share) error {
	var over problem.List
	over.Range("amount", asked.Amount, 0, bought.Amount-returned.Amount)
	over.Range("quantity", asked.Quantity, 0, bought.Quantity-returned.Quantity)
	over.Range("subsidy", asked.Subsidy, 0, bought.Subsidy-returned.Subsidy)
	for i := range over {
		over[i].Kind, over[i].Code = problem.Conflict, "over_refund"
		over[i].Message += ", which is what earlier refunds leave of the order's"
	}
	return over.Err()
}
