package invariants_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestEachBreachOfAGroupBuyIsNamed(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		f.NewBuyersOnly, f.Goods[0].Quota = new(true), 20
		f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 3, Price: 900}, {TeamSize: 4, Price: 800, LeaderPrice: new(int64(500))}}
		p := n.Create(f)
		place := func(number string, teamID int64) int64 {
			c := apptest.Checkout(p, teamID)
			c.OrderNo, c.BuyerID, c.TeamSize, c.NewBuyer = number, number, 4, true
			o := n.Place(c)
			if number == "leader" {
				n.Pay(o)
			}
			return o.TeamID
		}
		place("joiner", place("leader", 0))
		place("second", 0)
		place("third", 0)
		n.Sound()

		for damage, want := range map[string]string{
			"DELETE FROM team_stock":                                           "campaign 1 has a wrong or missing count of its units",
			"UPDATE team_stock SET unlimited = TRUE":                           "campaign 1 has a wrong or missing count of its units",
			"UPDATE team_stock SET held_units = 7":                             "campaign 1 counts 7 units as held, but its teams need 8",
			"UPDATE team_stock SET free_seats = 7":                             "campaign 1 counts 7 seats as free, but its teams have 8",
			"UPDATE team_stock SET units_left = 7":                             "campaign 1 has 7 units left, but its teams hold 8",
			"UPDATE orders SET team_size = 3 WHERE order_no = 'joiner'":        `order "joiner" is for a team of 3, but its team has 4 seats`,
			"UPDATE orders SET amount = 990 WHERE order_no = 'joiner'":         `order "joiner" is for 990, but its goods, shipping and discount come to 800`,
			"UPDATE orders SET leader_discount = 300":                          `order "joiner" has a leader's discount of 300, to which it has no right`,
			"UPDATE orders SET leader_discount = 1 WHERE order_no = 'leader'":  `order "leader" has a leader's discount of 1, to which it has no right`,
			"UPDATE orders SET buyer_id = 'leader' WHERE order_no = 'second'":  `buyer "leader" has the leader's price on 2 live orders`,
			"UPDATE orders SET buyer_id = 'second' WHERE order_no = 'third'":   `buyer "second" has opened 2 teams that are unpaid`,
			"UPDATE orders SET leader = FALSE":                                 "team 1 has paid members, but 0 of them lead it",
			"DELETE FROM new_buyers":                                           `order "joiner" has joined as a new buyer, but nothing keeps`,
			"UPDATE orders SET status = 'CANCELLED' WHERE order_no = 'joiner'": `buyer "joiner" counts as having joined as a new buyer, but has no such live order`,
		} {
			tx := n.DB.Begin()
			require.NoError(t, tx.Exec(damage).Error)
			found, err := invariants.CheckIn(tx, n.Engine.Now())
			require.NoError(t, tx.Rollback().Error)
			require.NoError(t, err)
			assert.Contains(t, strings.Join(found, "\n"), want)
		}
	})
}
