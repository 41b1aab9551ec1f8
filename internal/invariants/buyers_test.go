package invariants_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestEachBreachOfAnIdentityOrAnErasureIsNamedWithoutTheIdentity(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		f.NewBuyersOnly, f.LimitPerBuyer, f.Goods[0].LeaderPrice = new(true), new(int64(1)), new(int64(500))
		p := n.Create(f)
		place := func(number string, teamID int64) orders.Order {
			c := apptest.Checkout(p, teamID)
			c.OrderNo, c.NewBuyer, c.Identities = number, true, orders.Identities{"secret " + number}
			return n.Place(c)
		}
		place("joiner", n.Pay(place("leader", 0)).Order.TeamID)
		place("second", 0)
		place("third", 0)
		n.Sound()

		const oneIdentity = "UPDATE order_identities SET turn = order_id, identity = 'secret'"
		for want, damage := range map[string]string{
			"the order with the id 1 has 1 identities, but is indexed under 0":      "DELETE FROM order_identities",
			"the order with the id 1 has 0 identities, but is indexed under 1":      "UPDATE orders SET identities = ''",
			"the order with the id 1 has 4 identities, but is indexed under 1":      `UPDATE orders SET identities = '["a","b","c","d"]'`,
			`an identity of order "joiner" holds 4 units, over the limit of 1`:      oneIdentity,
			`team 1: an identity of order "joiner" has 2 seats`:                     oneIdentity,
			`an identity of order "leader" has the leader's price on 3 live orders`: oneIdentity,
			`an identity of order "second" has opened 2 teams that are unpaid`:      oneIdentity,
			"under an identity that it does not have":                               oneIdentity,
			`order "joiner" has joined as a new buyer, but nothing keeps one`:       "DELETE FROM new_buyers WHERE identity <> ''",
			"campaign 1 has closed, but still has the key":                          "UPDATE promotions SET erasure_key = 'k', closed_at = 1",
			"campaign 1 has hashes of erased buyers, but no key":                    "INSERT INTO erased_limits VALUES (1, 'h', 0, 1, 0, FALSE)",
		} {
			tx := n.DB.Begin()
			require.NoError(t, tx.Exec(damage).Error)
			found, err := invariants.CheckIn(tx, n.Engine.Now())
			require.NoError(t, tx.Rollback().Error)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(found, "\n"), want)
			assert.NotContains(t, strings.Join(found, "\n"), "secret")
		}
	})
}
