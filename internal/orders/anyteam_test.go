package orders_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func (s shop) anyTeam() orders.Checkout {
	c := s.checkout(0)
	c.Join = orders.AnyTeam
	return c
}

func (s shop) leaders(teamID int64) (numbers []string) {
	for _, m := range s.Team(teamID).Members {
		if m.Leader {
			numbers = append(numbers, m.OrderNo)
		}
	}
	return numbers
}

func TestAThousandBuyersWhoArriveTogetherFillTwoHundredTeams(t *testing.T) {
	testenv.Slow(t)
	eachShop(t, teamsOf(5, 1000), func(t *testing.T, s shop) {
		// They bypass the API, whose time limit could pass on a slow machine. Half of them pay at once, which keeps teams locked.
		s.together(1000, func(i int, node *apptest.Node) {
			o, _, err := node.Orders.Place(t.Context(), promotion.Actor{}, s.anyTeam())
			if assert.NoError(t, err) && i%4 < 2 {
				_, err = node.Orders.Pay(t.Context(), promotion.Actor{}, o.OrderNo, orders.Payment{PaymentID: o.OrderNo, Amount: o.Amount})
				assert.NoError(t, err)
			}
		})
		teams := apptest.All[orders.Team](s.Client, "/teams")
		assert.Len(t, teams, 200)
		for _, team := range teams {
			require.Len(t, team.Members, 5)
		}
		s.refuses(s.anyTeam(), "sold_out")
	})
}

func TestAnyTeamIsTheFullestOfItsSizeAndThenTheSoonestToExpire(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.TeamSize, f.TeamTTLSeconds, f.Goods[0].Tiers = new(int64(3)), new(int64(600)), promotion.Tiers{{TeamSize: 600, Price: 790}}
	}, func(t *testing.T, s shop) {
		large, paysLast, paysFirst := s.Pay(s.Place(ofSize(s.checkout(0), 600))).Order, s.Place(s.checkout(0)), s.Buy(s.p, 0)
		s.Place(s.checkout(0)) // Its leader has not paid, so nobody can join.
		s.At(time.Second)
		s.Pay(paysLast)
		fullest := s.team(2)

		assert.Equal(t, paysFirst.TeamID, s.Place(byBuyer(s.anyTeam(), fullest[1].BuyerID)).TeamID, "a buyer passes over their own team")
		first := s.anyTeam()
		var seats []int64
		for _, c := range []orders.Checkout{first, s.anyTeam(), s.anyTeam(), s.anyTeam(), ofSize(s.anyTeam(), 600)} {
			seats = append(seats, s.Place(c).TeamID)
		}
		assert.Equal(t, []int64{paysFirst.TeamID, fullest[0].TeamID, paysLast.TeamID, paysLast.TeamID, large.TeamID}, seats)
		assert.Equal(t, paysFirst.TeamID, apptest.Read[orders.Order](s.Do("POST /orders", first).Is(http.StatusOK)).TeamID)
		first.Join = ""
		s.refuses(first, "order_no_taken")
	})
}

func TestAnyTeamPassesOverOneWithUnderAMinuteLeftOnlyIfANewTeamWouldLastLonger(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { teamsOf(2, 6)(f); f.TeamTTLSeconds = new(int64(600)) }, func(t *testing.T, s shop) {
		a, b := s.Buy(s.p, 0).TeamID, s.Buy(s.p, 0).TeamID
		s.At(9 * time.Minute)
		assert.Equal(t, a, s.Place(s.anyTeam()).TeamID)
		s.At(9*time.Minute + ms)
		opened := s.Place(s.anyTeam()).TeamID
		assert.NotEqual(t, b, opened)
		assert.Equal(t, opened, s.Place(s.anyTeam()).TeamID)
		assert.Equal(t, b, s.Place(s.anyTeam()).TeamID, "no new team can open")

		s.At(end - 2*time.Minute)
		last := s.Buy(s.p, 0).TeamID
		s.At(end - time.Second)
		assert.Equal(t, last, s.Place(s.anyTeam()).TeamID, "a new team would end with the campaign too")
	})
}

func TestATeamForAnyBuyerLivesWhileItHasAnOrderAndIsLedByWhoeverPaysFirst(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) {
		f.TeamSize, f.TeamTTLSeconds, f.Goods[0].LeaderPrice = new(int64(4)), new(int64(3600)), new(int64(1))
	}, func(t *testing.T, s shop) {
		opener, second, third, fourth := s.Place(s.anyTeam()), s.Place(s.anyTeam()), s.Place(s.anyTeam()), s.Place(s.anyTeam())
		team := opener.TeamID
		assert.Equal(t, []int64{990, 990, team}, []int64{opener.Amount, second.Amount, fourth.TeamID})
		s.Cancel(opener).Is(http.StatusOK)
		assert.Equal(t, orders.TeamPending, s.Team(team).Status)
		assert.Empty(t, s.leaders(team))
		s.refuses(s.checkout(team), "team_not_joinable")

		s.At(time.Minute)
		s.Pay(third)
		assert.Equal(t, []string{third.OrderNo}, s.leaders(team))
		assert.Equal(t, apptest.T(61*time.Minute), s.Team(team).ExpiresAt)
		s.Cancel(third).Is(http.StatusOK)
		assert.Equal(t, orders.Accepted, s.Pay(second).Outcome)
		assert.Equal(t, []string{second.OrderNo}, s.leaders(team))
		s.Cancel(second).Is(http.StatusOK)
		s.At(time.Hour)
		assert.Equal(t, orders.TeamFailed, s.Team(team).Status)

		unpaid := s.Place(s.anyTeam())
		s.Place(s.anyTeam())
		s.At(2 * time.Hour)
		assert.Equal(t, orders.TeamCancelled, s.Team(unpaid.TeamID).Status)
	})
}

func TestATeamWhosePaidMembersHaveAllLeftCannotSucceed(t *testing.T) {
	oneShop(t, testenv.AnyStore, func(f *promotion.Fields) { closing(f); f.VirtualFillMin = new(int64(1)) }, func(t *testing.T, s shop) {
		late := s.Pay(s.Place(s.anyTeam())).Order
		s.Place(s.anyTeam())
		s.At(expiry)
		s.Cancel(late).Is(http.StatusOK)
		s.At(expiry + grace)
		assert.Equal(t, orders.TeamFailed, s.Team(late.TeamID).Status, "virtual fill has nobody to confirm")

		leader, unpaid := s.Pay(s.Place(s.anyTeam())).Order, s.Place(s.anyTeam())
		s.Cancel(leader).Is(http.StatusOK)
		complete := fmt.Sprintf("POST /teams/%d/complete", leader.TeamID)
		s.Do(complete).Refused(http.StatusConflict, "invalid_transition")
		s.Pay(unpaid)
		s.Do(complete).Is(http.StatusOK)
	})
}

func TestACartCanOpenFillAndPayATeamAtOnce(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		both := cart(s.anyTeam(), s.anyTeam())
		for _, o := range apptest.Read[apptest.Page[orders.Order]](s.Do("POST /carts?dry_run=true", both)).Items {
			assert.Zero(t, o.TeamID)
		}
		placed := apptest.Read[apptest.Page[orders.Order]](s.Do("POST /carts", both)).Items
		for _, receipt := range receipts(s.PayCart("P", placed...)) {
			assert.Equal(t, orders.OrderConfirmed, receipt.Order.Status)
		}
		assert.Equal(t, []string{placed[0].OrderNo}, s.leaders(placed[0].TeamID))
	})
}

func TestNobodyIsRefusedWhileALockedTeamMayHaveASeat(t *testing.T) {
	oneShop(t, testenv.MySQL, teamsOf(2, 4), func(t *testing.T, s shop) {
		locked := s.Buy(s.p, 0).TeamID
		release := s.lock("teams", "id = ?", locked)
		for range 2 {
			o, _, err := s.Orders.Place(t.Context(), promotion.Actor{}, s.anyTeam())
			require.NoError(t, err)
			assert.NotEqual(t, locked, o.TeamID, "a team that stays locked holds up nobody who can have another")
		}
		seated, sent := make(chan int64, 1), s.Statements()
		go func() {
			o, _, err := s.Orders.Place(t.Context(), promotion.Actor{}, s.anyTeam())
			assert.NoError(t, err)
			seated <- o.TeamID
		}()
		testenv.Until(t, "the checkout has run out of patience", func() bool { return sent.Load() > 150 || len(seated) > 0 })
		release()
		assert.Equal(t, locked, testenv.Receive(t, seated))
	})
}

func TestFindingASeatReadsNoMoreAmongManyTeams(t *testing.T) {
	testenv.Slow(t)
	oneShop(t, testenv.MySQL, func(f *promotion.Fields) { f.TeamSize, f.TeamTTLSeconds = new(int64(5)), new(int64(600)) }, func(t *testing.T, s shop) {
		// Each round adds teams that are about to expire, and teams that last.
		rowsRead := func(round, teams int) int64 {
			for step := range 2 {
				s.Jump(time.Duration(round*590+step*550) * time.Second)
				placed := s.fill(teams)
				s.together(teams, func(i int, _ *apptest.Node) {
					_, err := s.Orders.Pay(t.Context(), promotion.Actor{}, placed[i].OrderNo, orders.Payment{PaymentID: fmt.Sprint(placed[i].ID), Amount: 990})
					assert.NoError(t, err)
				})
			}
			s.Jump(time.Duration(round*590+589) * time.Second)
			read, err := s.Orders.RowsReadToPlace(t.Context(), s.anyTeam())
			require.NoError(t, err)
			return read
		}
		few := rowsRead(0, 20)
		assert.Less(t, rowsRead(2, 150), few+30)
	})
}
