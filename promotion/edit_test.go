package promotion_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func tea(starts, ends time.Duration) promotion.Fields {
	f := apptest.Campaign(at(starts), at(ends))
	f.Goods[0].SKU = "TEA"
	return f
}

func TestOfTwoEditsOfOneVersionTheSecondConflicts(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := create(n, hour, day)
		var codes [2]string
		together(
			func() { codes[0] = n.Edit(p, promotion.Fields{Name: new("Mine")}).Problem().Code },
			func() { codes[1] = n.Edit(p, promotion.Fields{Name: new("Yours")}).Problem().Code },
		)
		assert.ElementsMatch(t, []string{"", "version_conflict"}, codes)
		assert.EqualValues(t, 2, n.Promotion(p.ID).Version)
	})
}

func TestWhatCanChangeWhileSelling(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := n.Create(tea(0, day))
		n.At(hour)
		p = n.Promotion(p.ID)
		for field, f := range map[string]promotion.Fields{
			"starts_at":      {StartsAt: new(at(2 * hour))},
			"team_size":      {TeamSize: new(int64(3))},
			"merchant_id":    {MerchantID: new("m-2")},
			"goods[0].price": {Goods: []promotion.GoodsFields{{SKU: "TEA", Price: 1}}},
			"goods":          {Goods: []promotion.GoodsFields{{SKU: "TEA", Price: 990}, {SKU: "CUP", Price: 1}}},
		} {
			assert.Equal(t, field, n.Edit(p, f).Refused(http.StatusConflict, "not_editable")[0].Field)
		}

		path := fmt.Sprintf("/promotions/%d", p.ID)
		assert.Equal(t, p, apptest.Read[promotion.Promotion](n.Do("PATCH "+path, n.Do("GET "+path).Body.String())), "what was read is no edit")
		assert.Equal(t, p, apptest.Read[promotion.Promotion](n.Do("PATCH "+path, `{"version": 2, "name": null, "ends_at": null, "goods": null}`)))
		p = edit(n, p, promotion.Fields{Title: new("Last call"), Goods: []promotion.GoodsFields{{SKU: "TEA", Price: 990, Quota: 5}}})
		assert.Equal(t, p, n.Promotion(p.ID))
		assert.EqualValues(t, 5, p.Goods[0].Quota)
	})
}

func TestOfRacingCreatesForOneSKUOneWins(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		peer := n.Peer()
		for round := range 10 {
			first, second := tea(hour, 2*hour), tea(hour+time.Duration(round%3)*hour/2, 3*hour) // equal, overlapping, touching
			first.MerchantID = new(fmt.Sprint("merchant ", round))
			second.MerchantID = first.MerchantID
			var codes [2]string
			n.Race(round,
				func() { codes[0] = n.Do("POST /promotions", first).Problem().Code },
				func() { codes[1] = peer.Do("POST /promotions", second).Problem().Code },
			)
			assert.ElementsMatch(t, []string{"", []string{"sku_conflict", "sku_conflict", ""}[round%3]}, codes)
		}
	})
}

func TestASlotIsHeldUntilItsCampaignIsFinal(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		held, next := n.Create(tea(0, hour)), n.Create(tea(hour, day))
		n.At(0)
		n.Act(held.ID, promotion.Pause).Is(http.StatusOK)
		for _, reply := range []apptest.Reply{
			n.Do("POST /promotions", tea(ms, 2*ms)), n.Act(next.ID, promotion.Start), n.Edit(next, promotion.Fields{StartsAt: new(at(hour - ms))}),
		} {
			assert.Equal(t, held.ID, reply.Refused(http.StatusConflict, "sku_conflict")[0].ConflictsWith)
		}
		n.Act(held.ID, promotion.Terminate).Is(http.StatusOK)
		n.Act(next.ID, promotion.Start).Is(http.StatusOK)
		n.Do("POST /promotions", tea(ms, 2*ms)).Refused(http.StatusConflict, "sku_conflict")
	})
}

func TestNamesAndTimesStayExact(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		for _, name := range []string{"tea", "TEA", "tea ", "🍵", "🍶", `' OR 1=1 -- \`} {
			f := tea(hour+999*ms, day)
			f.Name, f.Goods[0].SKU = &name, name
			p := n.Create(f)
			assert.Equal(t, []promotion.Promotion{p}, apptest.All[promotion.Promotion](n.Client, "/promotions?sku="+url.QueryEscape(name)))
		}
		assert.Contains(t, n.Do("GET /promotions/1").Body.String(), `"starts_at":"2040-11-11T01:00:00.999Z"`)
	})
}

func TestAShiftIsJudgedOnItsFinalStateAndIsAllOrNothing(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		a, b, wall := n.Create(tea(0, hour)), n.Create(tea(hour, 2*hour)), n.Create(tea(3*hour, day))
		other := create(n, hour, 2*hour)
		n.At(0)
		shift := promotion.Shift{IDs: []int64{a.ID, b.ID, other.ID}, StartsBySeconds: 3601, EndsBySeconds: 3601}
		causes := n.Do("POST /promotions/shift", shift).Refused(http.StatusConflict, "sku_conflict")
		require.Len(t, causes, 1)
		assert.Equal(t, []int64{b.ID, wall.ID}, []int64{causes[0].PromotionID, causes[0].ConflictsWith})

		shift.StartsBySeconds, shift.EndsBySeconds, shift.DryRun = 3600, 3600, true
		preview := n.Do("POST /promotions/shift", shift).Is(http.StatusOK).Body.String()
		assert.Equal(t, other, n.Promotion(other.ID))
		shift.DryRun = false
		assert.Equal(t, preview, n.Do("POST /promotions/shift", shift).Body.String())

		walk(n, hour, 2*hour)
		a, b = n.Promotion(a.ID), n.Promotion(b.ID)
		assert.Equal(t, at(0), a.StartsAt, "an opened campaign keeps its start")
		assert.Equal(t, at(2*hour), a.ClosedAt)
		assert.Equal(t, at(2*hour), b.OpenedAt)
	})
}

func TestFiltersAndPages(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		named := tea(2*hour, 3*hour)
		named.Name, named.MerchantID = new("100% CAFÉ"), new("m-2")
		a, b, c := create(n, 0, hour).ID, create(n, hour, 2*hour).ID, n.Create(named).ID
		n.At(0)
		for query, want := range map[string][]int64{
			"status=WAIT": {b, c}, "option_status=CAN_CLOSE": {a}, "merchant_id=m-2": {c}, "merchant_id=M-2": nil, "q=caf%C3%A9": {c}, "q=%25": {c},
			"from=2040-11-11T09:00:00+08:00&to=2040-11-11T02:00:00Z": {b}, "starts_from=2040-11-11T01:00:00Z": {b, c}, "starts_to=2040-11-11T01:00:00Z": {a},
		} {
			var got []int64
			for _, p := range apptest.All[promotion.Promotion](n.Client, "/promotions?"+query) {
				got = append(got, p.ID)
			}
			assert.Equal(t, want, got, query)
		}
		first := apptest.Read[apptest.Page[promotion.Promotion]](n.Do("GET /promotions?limit=2"))
		last := apptest.Read[apptest.Page[promotion.Promotion]](n.Do("GET /promotions?limit=1&cursor=" + first.NextCursor))
		assert.Equal(t, c, last.Items[0].ID)
		assert.Empty(t, last.NextCursor)
	})
}

func TestTheReplyToAStartThatHasComeShowsWhatAReadWould(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		unset := tea(0, day)
		unset.StartsAt = nil
		moved, shifted := create(n, hour, day), create(n, hour, day)
		shift := promotion.Shift{IDs: []int64{shifted.ID}, StartsBySeconds: -3600, DryRun: true}
		preview := n.Do("POST /promotions/shift", shift).Body.String()
		shift.DryRun = false
		assert.JSONEq(t, preview, n.Do("POST /promotions/shift", shift).Body.String())
		sheet := fmt.Sprintf("name,sku,price,team_size,ends_at\nCups,CUP,1,2,%s\n", at(day))
		replies := []promotion.Promotion{
			n.Create(unset), create(n, -time.Second, day), edit(n, moved, promotion.Fields{StartsAt: new(at(0))}), n.Promotion(shifted.ID),
			apptest.Read[apptest.Page[promotion.Promotion]](n.Do("POST /promotions/import?merchant_id=m-1", sheet)).Items[0],
		}
		n.Sound()
		n.At(hour)
		for _, p := range replies {
			assert.Equal(t, promotion.Selling, p.State)
			assert.Equal(t, p, n.Promotion(p.ID))
			assert.Equal(t, []instant.Time{at(0)}, times(n, p, events.PromotionOpened))
		}
		assert.Equal(t, []events.Type{events.PromotionCreated, events.PromotionOpened}, apptest.Types(n.Events("promotion_id=%d", replies[0].ID)))
	})
}
