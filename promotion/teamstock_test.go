package promotion_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestNoEditTakesTheQuotasBelowWhatIsTakenAndHeld(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		goods := func(tea, cups int64) promotion.Fields {
			return promotion.Fields{Goods: []promotion.GoodsFields{{SKU: "TEA", Price: 990, Quota: tea}, {SKU: "CUP", Price: 990, Quota: cups}}}
		}
		f := apptest.Campaign(at(0), at(day))
		f.TeamSize, f.Goods = new(int64(3)), goods(9, 0).Goods
		p := n.Create(f)
		leader, unpaid := n.Buy(p, 0), n.Place(apptest.Checkout(p, 0))
		assert.EqualValues(t, 4, apptest.All[promotion.Promotion](n.Client, "/promotions")[0].HeldUnits)

		p = edit(n, p, goods(2, 0))
		cause := n.Edit(p, goods(2, 3)).Refused(http.StatusConflict, "not_editable")[0]
		assert.Equal(t, "goods[1].quota cannot go so low: the quotas must leave the 4 units that teams hold", cause.Message)
		assert.EqualValues(t, 4, edit(n, p, goods(2, 4)).HeldUnits)
		p = edit(n, p, goods(5, 1))
		n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "join_only")

		n.Cancel(unpaid).Is(http.StatusOK)
		n.Buy(p, leader.TeamID)
		assert.EqualValues(t, 1, edit(n, p, goods(2, 1)).HeldUnits)
	})
}

func TestOfALowerQuotaAndANewTeamThatWantTheSameUnitsOnlyOneGetsThem(t *testing.T) {
	race(t, []string{"not_editable ", " join_only"}, func(_ *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		f := apptest.Campaign(at(today), at(today+hour))
		f.Goods[0].Quota = 4
		p := a.Create(f)
		a.Buy(p, 0)
		var lowered, opened string
		a.Race(i, func() { opened = refusal(b, p) }, func() { lowered = a.Edit(p, withQuota(p, 3)).Problem().Code })
		return lowered + " " + opened
	})
}

func TestAStoredQuotaThatFillsNoTeamCanStayButNotShrink(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Campaign(at(hour), at(day))
		f.TeamSize, f.Goods[0].Quota = new(int64(5)), 5
		p := n.Create(f)
		require.NoError(t, n.DB.Write(t.Context(), func(tx *gorm.DB) error {
			return tx.Exec("UPDATE promotions SET team_size = 9 WHERE id = ?", p.ID).Error
		}))
		p = edit(n, p, promotion.Fields{Title: new("Renamed")})
		assert.Equal(t, "goods[0].quota", invalidField(n.Edit(p, withQuota(p, 4))))
		edit(n, p, withQuota(p, 6))
	})
}
