package reports_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// teamIDs reads a list one team at a time.
func (s shop) teamIDs(query string) (ids []int64) {
	for cursor := "0"; cursor != ""; {
		page := apptest.Read[apptest.Page[orders.Team]](s.Do("GET /teams?limit=1&" + query + "&cursor=" + cursor))
		for _, team := range page.Items {
			ids = append(ids, team.ID)
		}
		cursor = page.NextCursor
	}
	return ids
}

func TestTeamsAreFoundByAMemberAndSortedForAStorefront(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.TeamSize, f.TeamTTLSeconds = new(int64(4)), new(int64(3600)) }, func(t *testing.T, s shop) {
		last, first, tied := s.Place(apptest.Checkout(s.p, 0)), s.Buy(s.p, 0), s.Buy(s.p, 0)
		s.Jump(time.Minute)
		s.Pay(last)
		joined, left := s.Buy(s.p, tied.TeamID), s.Buy(s.p, first.TeamID)
		s.Cancel(left).Is(http.StatusOK)

		assert.Equal(t, []int64{first.TeamID, tied.TeamID, last.TeamID}, s.teamIDs("joinable=true&sort=expires_at"))
		assert.Equal(t, []int64{tied.TeamID, last.TeamID, first.TeamID}, s.teamIDs("promotion_id=1&sort=seats_left"))
		assert.Equal(t, []int64{tied.TeamID, last.TeamID}, s.teamIDs("sort=seats_left&buyer_id="+last.BuyerID+"&buyer_id="+joined.BuyerID))
		assert.Empty(t, s.teamIDs("buyer_id="+left.BuyerID))
		for _, query := range []string{"sort=seats_left&cursor=1", "cursor=1.2", "cursor=0.2"} {
			s.Do("GET /teams?"+query).Refused(http.StatusUnprocessableEntity, "invalid")
		}
		s.Edit(s.Promotion(s.p.ID), promotion.Fields{EndsAt: new(apptest.T(30 * time.Minute))}).Is(http.StatusOK)
		assert.Equal(t, []int64{last.TeamID, first.TeamID, tied.TeamID}, s.teamIDs("sort=expires_at"), "as the end caps them all")
	})
}

func TestATeamIsNotJoinableWhileItsCampaignHasNoUnitOrItsSaleIsPaused(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		platform := s.CreateSale(apptest.Sale(promotion.GroupBuy, apptest.T(0), apptest.T(end)))
		f := apptest.Enrolment(platform.PlatformSale)
		f.Goods[0].Quota, f.VirtualFillMin = 2, new(int64(1)) // So a team holds no unit for its other seat.
		p := s.Create(f)
		leader := s.Buy(p, 0)
		joinable := func(want bool) {
			t.Helper()
			assert.Equal(t, want, s.Team(leader.TeamID).Joinable)
			assert.Contains(t, s.teamIDs(fmt.Sprint("joinable=", want)), leader.TeamID)
			assert.NotContains(t, s.teamIDs(fmt.Sprint("joinable=", !want)), leader.TeamID)
		}
		joinable(true)
		last := s.Buy(p, 0)
		joinable(false)
		assert.Contains(t, string(s.Events("team_id=%d&type=team.forming", last.TeamID)[0].Data), `"joinable":false`)
		s.Cancel(last).Is(http.StatusOK)
		joinable(true)
		s.ActOnSale(platform.ID, promotion.Pause).Is(http.StatusOK)
		joinable(false)
	})
}

func TestATeamInItsLastMinuteIsNotListedButCanStillBeJoined(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.TeamTTLSeconds = new(int64(3600)) }, func(t *testing.T, s shop) {
		for _, starts := range []time.Duration{0, end - 30*time.Minute} { // The second team expires with its campaign.
			s.Jump(starts)
			leader, expires := s.Buy(s.p, 0), min(starts+time.Hour, end)
			for _, query := range []string{"", "&sort=seats_left", "&sort=expires_at", "&team_size=2", "&buyer_id=" + leader.BuyerID} {
				s.Jump(expires - time.Minute)
				assert.Equal(t, []int64{leader.TeamID}, s.teamIDs("joinable=true"+query), query)
				s.Jump(expires - time.Minute + time.Millisecond)
				assert.Empty(t, s.teamIDs("joinable=true"+query), query)
				assert.NotContains(t, s.teamIDs("joinable=false"+query), leader.TeamID, query)
			}
			assert.True(t, s.Team(leader.TeamID).Joinable)
			s.Buy(s.p, leader.TeamID)
		}
	})
}

func TestWithNoSpareUnitOnlyATeamThatHoldsOneIsJoinable(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.TeamSize, f.VirtualFillMin, f.Goods[0].Quota, f.Goods[0].Tiers = new(int64(3)), new(int64(2)), 7, promotion.Tiers{{TeamSize: 5, Price: 790}}
	}, func(t *testing.T, s shop) {
		small, large := s.Buy(s.p, 0).TeamID, s.lead(5).TeamID
		s.Buy(s.p, small)
		assert.Equal(t, []int64{small, large}, s.teamIDs("joinable=true"))
		assert.Equal(t, []int64{large}, s.teamIDs("joinable=true&team_size=5"))

		two := apptest.Checkout(s.p, large)
		two.Quantity = 2
		s.Place(two)
		for _, sort := range []string{"", "&sort=seats_left", "&sort=expires_at"} {
			assert.Equal(t, []int64{large}, s.teamIDs("joinable=true"+sort), sort)
			assert.Equal(t, []int64{small}, s.teamIDs("joinable=false"+sort), sort)
		}
		s.Do("POST /orders", apptest.Checkout(s.p, small)).Refused(http.StatusConflict, "sold_out")
		s.Do("GET /teams?team_size=0").Refused(http.StatusUnprocessableEntity, "invalid")
	})
}

func TestAFlashSaleHasAnEmptyListOfTeams(t *testing.T) {
	eachShop(t, flashSale, func(t *testing.T, s shop) {
		s.Buy(s.p, 0)
		for _, joinable := range []string{"true", "false"} {
			for _, query := range []string{"", "&sort=seats_left", "&sort=expires_at", "&team_size=2"} {
				assert.Empty(t, s.teamIDs("promotion_id=1&joinable="+joinable+query), query)
			}
		}
	})
}
