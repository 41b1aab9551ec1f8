package pricing_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/pricing"
	"github.com/pintuan/pintuan/internal/problem"
)

// refusals returns the code and the message of each cause of an error.
func refusals(err error) (all []string) {
	for _, cause := range problem.Causes(err) {
		all = append(all, cause.Code+": "+cause.Message)
	}
	return all
}

func TestAnOrderCostsItsGoodsAndShippingLessItsDiscount(t *testing.T) {
	for name, c := range map[string]struct{ price, quantity, shipping, discount, goods, total int64 }{
		"one unit":                            {990, 1, 0, 0, 990, 990},
		"several units":                       {990, 3, 0, 0, 2970, 2970},
		"shipping and a discount":             {990, 1, 800, 500, 990, 1290},
		"a discount that covers the shipping": {990, 1, 10, 1000, 990, 0},
		"the dearest goods":                   {1e12, 10, 0, 0, pricing.MaxAmount, pricing.MaxAmount},
		"a discount that makes room":          {1e12, 10, 5, 5, pricing.MaxAmount, pricing.MaxAmount},
	} {
		cost, err := pricing.Tier{Price: c.price}.Quote(c.quantity, false, c.shipping, c.discount)
		assert.NoError(t, err, name)
		assert.Equal(t, pricing.Cost{Goods: c.goods, Shipping: c.shipping, Discount: c.discount}, cost, name)
		assert.Equal(t, c.total, cost.Total(), name)
		assert.Equal(t, cost, pricing.FromTotal(c.total, c.shipping, c.discount), name)
	}
}

func TestAnOrderThatNoPaymentCouldMatchIsRefusedByItsField(t *testing.T) {
	for _, c := range []struct {
		price, quantity, shipping, discount int64
		want                                string
	}{
		{990, 1, 10, 1001, "discount_amount must be from 0 to 1000"},
		{990, 1, 0, -1, "discount_amount must be from 0 to 990"},
		{990, 1, -1, 0, "shipping_amount must be from 0 to 9999999999010"},
		{990, 1, pricing.MaxAmount - 989, 0, "shipping_amount must be from 0 to 9999999999010"},
		{1e12, 11, 0, 1e12, "quantity must be from 1 to 10"},
		{1e12, 1e6, 0, 0, "quantity must be from 1 to 10"},
	} {
		_, err := pricing.Tier{Price: c.price}.Quote(c.quantity, false, c.shipping, c.discount)
		assert.Equal(t, []string{"invalid: " + c.want}, refusals(err), "%+v", c)
	}
}

func TestAReturnTakesNoMoreThanEarlierOnesHaveLeft(t *testing.T) {
	const why = ", which is what earlier refunds leave of the order's"
	const amount, quantity = "over_refund: amount must be from 0 to 1970" + why, "over_refund: quantity must be from 0 to 2" + why
	bought, returned := pricing.Share{Amount: 2970, Quantity: 3}, pricing.Share{Amount: 1000, Quantity: 1}
	for asked, want := range map[pricing.Share][]string{
		{Amount: 1970, Quantity: 2}: nil,
		{Amount: 1970}:              nil,
		{Quantity: 2}:               nil,
		{Amount: 1971}:              {amount},
		{Quantity: 3}:               {quantity},
		bought:                      {amount, quantity},
	} {
		assert.Equal(t, want, refusals(pricing.CheckReturn(asked, bought, returned)), "%+v", asked)
	}
}
