package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestOneSearchFindsEachThing(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.teas()
		f := apptest.Campaign(apptest.T(0), apptest.T(day))
		f.Name, f.Title, f.Goods[0].SKU = new("Double 11 Café"), new("Three Friends Été"), "Bean-Dark-1K"
		cafe := s.Create(f)
		order := s.Place(orders.Checkout{OrderNo: "O-77", PromotionID: cafe.ID, SKU: "Bean-Dark-1K", Quantity: 1, BuyerID: "b-9"})
		s.Pay(order)
		s.Do("POST /orders/O-77/payments", orders.Payment{PaymentID: "second", Amount: 5}).Is(http.StatusOK)

		v := s.signedIn(auth.Merchant, "m-1")
		for _, text := range []string{s.IDs("#{2}"), s.IDs("{2}"), "friends", "Été", "CAFÉ double", "three  11", "bean-dark-1k", " Bean-Dark-1K"} {
			found := apptest.Read[reports.Found](s.Do("GET /search?q=" + url.QueryEscape(text)))
			require.Len(t, found.Promotions, 1, text)
			assert.Equal(t, cafe.ID, found.Promotions[0].ID)
			v.get("/search?find=" + url.QueryEscape(text)).says(cafe.Name)
			assert.Equal(t, fmt.Sprint(cafe.ID), listed(v, "/campaigns", "q="+url.QueryEscape(text)), text)
		}
		for _, text := range []string{"O-77", "o-77", "b-9", "second", s.Order(order).PaymentID} {
			v.get("/search?find="+text).says("Orders", "O-77")
		}
		v.get(fmt.Sprint("/search?find=", order.TeamID)).says(fmt.Sprint("Team ", order.TeamID))
		v.get("/search?find=" + url.QueryEscape("＃1")).says("Tea #1")
		for _, text := range []string{"double tea", "%", "_", "bean-dark-1", "bean-dork-1k"} {
			v.get("/search?find=" + url.QueryEscape(text)).says("Nothing was found")
		}
		v.get("/order?no=O-77").says(cafe.Name, "Forming", "Accepted CN¥9.90", "second Not accepted", "Second payment", "Refund requested")
	})
}

func TestOrderFiltersCombineAndATeamShowsEveryOrder(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		leader := s.Buy(tea, 0)
		left := s.Place(apptest.Checkout(tea, leader.TeamID))
		s.Cancel(left).Is(http.StatusOK)
		v := s.signedIn(auth.Ops)
		for _, list := range []string{"/orders?", "/campaigns/1/orders?"} {
			v.get(list).says(leader.OrderNo, left.OrderNo)
			assert.NotContains(t, v.get(list+"status=CANCELLED").says(left.OrderNo).text(), leader.OrderNo)
			v.get(list + "status=PAID&order_no=" + leader.OrderNo).says(leader.BuyerID)
			v.get(list + "status=UNPAID&order_no=" + leader.OrderNo).says("No orders here")
			v.get(list + "buyer_id=" + left.BuyerID + "&order_no=" + leader.OrderNo).says("No orders here")
		}
		v.get(fmt.Sprint("/teams/", leader.TeamID)).says(left.OrderNo + " Cancelled On request")
	})
}

func TestACampaignsStatsAndTeamsSplitByTier(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(0), apptest.T(day))
	f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 5, Price: 790}}
	tea := s.Create(f)
	s.Buy(tea, s.Buy(tea, 0).TeamID)
	five := apptest.Checkout(tea, 0)
	five.TeamSize = 5
	s.Pay(s.Place(five))

	v := s.signedIn(auth.Merchant, "m-1")
	overview := v.get("/campaigns/1").says("teams of 2 Succeeded 1 100% CN¥19.80 Units: 2 teams of 5 Forming 1 – CN¥0.00 Units: 0")
	assert.NotContains(t, v.get(overview.find(`href="([^"]*team_size=5&[^"]*)"`)).says("Team 2", "All tiers").text(), "Team 1")
	v.get("/campaigns/1/teams?team_size=").says("Team 1", "Team 2")
	s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	assert.NotContains(t, v.get("/campaigns/2/teams").says("No teams here").text(), "All tiers")
}

func TestTheNextPageOutlivesTheLastRowOfThisOne(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for range 3 {
			s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
		}
		v := s.signedIn(auth.Ops)
		next := v.get("/campaigns?state=scheduled&limit=2").find(`rel="next" href="(.*?)"`)
		s.Do(s.IDs("DELETE /promotions/{2}")).Is(http.StatusNoContent)
		assert.Equal(t, s.IDs("{3}"), listed(v, "/campaigns", next[1:]))
	})
}

func TestAnActionIsOfferedOnlyWhereItCanWork(t *testing.T) {
	s := oneSite(t)
	first := s.teas()
	later := apptest.Campaign(first.EndsAt, apptest.T(2*day))
	later.Goods[0].SKU = "T1"
	s.Create(later)
	v := s.signedIn(auth.Ops)
	v.get("/campaigns/1").says("Start now")
	assert.NotContains(t, v.get("/campaigns/2").says(`It cannot start now: "T1" is in campaign 1`).text(), "Start now")
	v.get("/campaigns/2/start").is(http.StatusUnprocessableEntity)

	s.At(time.Hour)
	s.Buy(first, 0)
	s.At(3 * time.Hour)
	s.Act(1, promotion.Terminate).Is(http.StatusOK)
	for page, why := range map[string]string{"edit": "cannot be edited", "pause": "Cannot pause a campaign that is over", "delete": "that has orders"} {
		got := v.get("/campaigns/1/"+page).says(why, "Timeline")
		assert.Empty(t, got.form())
	}
	assert.Equal(t, "2040-11-11 01:00 → 2040-11-11 03:00", v.get("/calendar").find(`id="campaign-1" title="(.*?)"`))
	assert.Equal(t, "2", listed(v, "/calendar", "span=day&day=2040-11-12"))
	s.Act(2, promotion.Terminate).Is(http.StatusOK)
	assert.Equal(t, "1", listed(v, "/calendar", ""))
}

func TestAShiftTellsItsConflictsFirstAndCanMoveTheOthers(t *testing.T) {
	s := oneSite(t)
	for hour := range time.Duration(6) { // the last three are back to back, with one SKU
		f := apptest.Campaign(apptest.T((hour+1)*time.Hour), apptest.T((hour+2)*time.Hour))
		f.Goods[0].SKU = fmt.Sprint("T", min(hour, 3))
		s.Create(f)
	}
	s.Do("DELETE /promotions/3").Is(http.StatusNoContent)
	v := s.signedIn(auth.Ops)
	preview := v.post("/campaigns/shift", url.Values{"id": {"1", "2", "3", "4", "5"}, "by": {"5"}, "page": {"/campaigns?q=tea"}}).
		says("are left out: #3", "2 campaigns cannot move", "Move the others")
	assert.Equal(t, []string{"4", "5", "1", "2"}, preview.form()["id"])

	form := preview.form("confirm", preview.find(`name="confirm" value="(.*?)"`))
	form["id"] = []string{"4", "5", "1"}
	reply := v.post("/campaigns/shift", form)
	assert.Contains(t, reply.Header().Get("Location"), "/campaigns?q=tea&")
	v.next(reply).says("The times of 1 campaign have been moved")
	assert.Len(t, s.Events("type=promotion.updated"), 1)
	assert.Equal(t, apptest.T(65*time.Minute), s.Promotion(1).StartsAt)

	s.At(65 * time.Minute)
	assert.NotContains(t, v.post("/campaigns/shift", url.Values{"id": {"1"}, "by": {"5"}, "times": {"starts"}}).says("None of these times would move").text(), "Confirm")
}
