package orders_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestALateTaskChangesNoOutcome(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			require.Equal(t, history(t, seed, true), history(t, seed, false))
		})
	}
}

// history plays a minute of a group-buy, and returns what each request was told and how each order ended.
// Every deadline falls on one of its steps. Unless the tasks are punctual, they run only at the end.
func history(t *testing.T, seed uint64, punctual bool) (told []string) {
	n, dice := apptest.New(t, testenv.SQLite(t)), rand.New(rand.NewPCG(seed, 4))
	f := apptest.Campaign(apptest.T(0), apptest.T(50*time.Second))
	f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds = new(int64(3)), new(dice.Int64N(3)), new(4+dice.Int64N(4))
	f.PayTimeoutSeconds, f.PayGraceSeconds, f.Goods[0].Quota = new(2+dice.Int64N(4)), new(dice.Int64N(4)), 40
	p, now := n.Create(f), time.Duration(0)
	placed := []orders.Order{n.Buy(p, 0)}
	recent := func() orders.Order { return placed[len(placed)-1-dice.IntN(min(8, len(placed)))] }
	place := func(teamID int64) apptest.Reply {
		c := apptest.Checkout(p, teamID)
		c.OrderNo = fmt.Sprint("O-", len(placed))
		reply := n.Do("POST /orders", c)
		if reply.OK() {
			placed = append(placed, apptest.Read[orders.Order](reply))
		}
		return reply
	}
	act := func() apptest.Reply {
		switch roll := dice.IntN(200); {
		case roll < 40:
			return place(0)
		case roll < 100:
			return place(recent().TeamID)
		case roll < 170:
			o := recent()
			return n.Do("POST /orders/"+o.OrderNo+"/payments", orders.Payment{PaymentID: fmt.Sprint(len(told)), Amount: o.Amount, PaidAt: o.CreatedAt})
		case roll < 176:
			return n.Cancel(recent())
		case roll < 180:
			return n.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(now + time.Duration(1+dice.IntN(8))*time.Second)})
		case roll < 183:
			return n.Do("DELETE /deadline-hold")
		case roll < 186:
			return n.Reject(n.Promotion(p.ID))
		case roll < 196:
			n.Approve(n.Promotion(p.ID))
			return n.Act(p.ID, promotion.Resume)
		case roll < 198:
			return n.Edit(n.Promotion(p.ID), promotion.Fields{PayGraceSeconds: new(dice.Int64N(5))})
		case now > 40*time.Second:
			return n.Act(p.ID, promotion.Terminate)
		}
		return n.Do(fmt.Sprintf("POST /teams/%d/complete", recent().TeamID))
	}
	for ; now < time.Minute; now += time.Second / 4 {
		n.Jump(now)
		if punctual {
			require.NoError(t, n.Engine.RunDue(t.Context()))
		}
		told = append(told, fmt.Sprint(now, " granted: ", act().OK()))
	}
	n.At(2 * time.Minute)
	n.Sound()
	for _, o := range apptest.All[orders.Order](n.Client, "/orders") {
		told = append(told, fmt.Sprintln(o.ID, o.Status, o.CancelReason, o.PaymentID, o.TeamID, n.Team(o.TeamID).Status))
	}
	return told
}
