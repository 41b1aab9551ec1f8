// Package pricing works out what an order costs, and how much of it can be refunded.
// Its functions use no database and no clock. Every amount is in the currency's minor units.
package pricing

import "github.com/pintuan/pintuan/internal/problem"

// MaxAmount is the most that an order can cost, and so the largest payment or refund.
const MaxAmount = 10_000_000_000_000

// Cost is what an order's amount is made of.
type Cost struct{ Goods, Shipping, Discount int64 }

// Total is the amount to be paid. Goods of 990, shipping of 800 and a discount of 500 come to 1290.
func (c Cost) Total() int64 { return c.Goods + c.Shipping - c.Discount }

// FromTotal returns the cost of a stored order. An order's row has the total, but not the amount of the goods.
func FromTotal(total, shipping, discount int64) Cost {
	return Cost{total - shipping + discount, shipping, discount}
}

// Quote prices a new order for some units of a SKU. It refuses an order whose total would be below 0 or over [MaxAmount].
func Quote(price, quantity, shipping, discount int64) (Cost, error) {
	c := Cost{price * quantity, shipping, discount}
	if c.Goods > MaxAmount {
		return c, problem.Field("quantity", "must be from %d to %d", 1, MaxAmount/price)
	}
	return c, c.Check()
}

// Check refuses shipping that takes the total over [MaxAmount], and a discount that takes it below 0.
func (c Cost) Check() error {
	var causes problem.List
	causes.Range("shipping_amount", c.Shipping, 0, MaxAmount-c.Goods+c.Discount)
	causes.Range("discount_amount", c.Discount, 0, c.Goods+c.Shipping)
	return causes.Err()
}

// Share is some of an order's money and some of its units.
type Share struct{ Amount, Quantity int64 }

// CheckReturn refuses an after-sale refund that asks for more than the order's earlier refunds have left.
func CheckReturn(asked, bought, returned Share) error {
	var over problem.List
	over.Range("amount", asked.Amount, 0, bought.Amount-returned.Amount)
	over.Range("quantity", asked.Quantity, 0, bought.Quantity-returned.Quantity)
	for i := range over {
		over[i].Kind, over[i].Code = problem.Conflict, "over_refund"
		over[i].Message += ", which is what earlier refunds leave of the order's"
	}
	return over.Err()
}
