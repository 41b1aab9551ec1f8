package orders_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// paidAt sends the notice of a payment that the provider took at a time.
func (s shop) paidAt(o orders.Order, at time.Duration) orders.Receipt {
	s.t.Helper()
	payment := orders.Payment{PaymentID: fmt.Sprint(o.ID, " at ", at), Amount: o.Amount, PaidAt: apptest.T(at)}
	return apptest.Read[orders.Receipt](s.Do("POST /orders/"+o.OrderNo+"/payments", payment))
}

func (s shop) late(r orders.Receipt) {
	s.t.Helper()
	require.Equal(s.t, orders.RefundRequested, r.Outcome)
	require.Equal(s.t, orders.LatePayment, r.Refund.Reason)
}

// eachPace runs a test with punctual tasks, and with tasks that run only once it has ended. It moves the clock with at.
// Each pace has one of the databases.
func eachPace(t *testing.T, terms func(*promotion.Fields), test func(t *testing.T, s shop, at func(time.Duration))) {
	t.Parallel()
	t.Run("punctual", func(t *testing.T) { oneShop(t, testenv.MySQL, terms, func(t *testing.T, s shop) { test(t, s, s.At) }) })
	t.Run("late", func(t *testing.T) {
		oneShop(t, testenv.AnyStore, terms, func(t *testing.T, s shop) { test(t, s, s.Jump) })
	})
}

func TestANoticeInTheGraceIsAcceptedUnlessItWasPaidLate(t *testing.T) {
	eachPace(t, quota(8), func(t *testing.T, s shop, at func(time.Duration)) {
		punctual, silent, slow, never := s.Place(s.checkout(0)), s.Place(s.checkout(0)), s.Place(s.checkout(0)), s.Place(s.checkout(0))
		assert.Equal(t, apptest.T(timeout), punctual.PayBy)
		assert.Equal(t, apptest.T(timeout+grace), punctual.GraceEndsAt)
		at(timeout)
		s.Do("PATCH /orders/"+never.OrderNo, `{"shipping_amount": 1}`).Refused(http.StatusConflict, "not_editable")

		at(timeout + grace - ms)
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "join_only")
		assert.Equal(t, orders.Accepted, s.paidAt(punctual, timeout-ms).Outcome)
		assert.Equal(t, orders.Accepted, s.Pay(silent).Outcome)
		s.late(s.paidAt(slow, timeout))
		assert.Equal(t, orders.OrderUnpaid, s.Order(slow).Status, "a punctual payment may still be on its way")

		at(timeout + grace)
		s.late(s.paidAt(never, 0))
		s.cancelled(never, orders.Timeout)
		assert.Equal(t, apptest.T(timeout), s.Order(never).PayBy)
	})
}

func TestAnEditOfTheTimeToPayHoldsForNewOrdersOnly(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		before := s.Place(s.checkout(0))
		s.Edit(s.Promotion(s.p.ID), promotion.Fields{PayTimeoutSeconds: new(int64(10)), PayGraceSeconds: new(int64(2))}).Is(http.StatusOK)
		after := s.Place(s.checkout(0))
		s.At(12 * time.Second)
		s.cancelled(after, orders.Timeout)
		s.At(timeout + grace - ms)
		assert.Equal(t, orders.Accepted, s.Pay(before).Outcome)
	})
}

// stall keeps every payment of the campaign waiting for the database, until it is ended.
func (s shop) stall() (end func()) {
	locked, ended, done := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		done <- s.DB.Transaction(func(tx *gorm.DB) error {
			err := database.Exclusive.Rows(tx, "promotions").Where("id = ?", s.p.ID).Pluck("id", new([]int64)).Error
			close(locked)
			<-ended
			return err
		})
	}()
	<-locked
	return func() {
		close(ended)
		require.NoError(s.t, <-done)
	}
}

func TestNoticesThatWaitForTheDatabaseGoBeforeTimeouts(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { f.PayGraceSeconds = new(int64(0)) }, func(t *testing.T, s shop) {
		placed := s.fill(50)
		never := s.Place(s.checkout(0))
		s.Jump(timeout - 2*time.Second)
		end := s.stall()
		var wg sync.WaitGroup
		for _, o := range placed {
			wg.Go(func() { assert.Equal(t, orders.Accepted, s.Pay(o).Outcome) })
		}
		testenv.Until(t, "every notice has arrived", func() bool { return s.Node.Node.Waiting() == len(placed) })
		s.Jump(timeout + time.Second)
		wg.Go(func() { s.At(timeout + time.Second) })
		end()
		wg.Wait()
		s.At(timeout + 4*time.Second)
		s.cancelled(never, orders.Timeout)
	})
}

func TestNoNodeTimesOutAnOrderWhoseNoticeWaitsOnAnother(t *testing.T) {
	eachShop(t, quota(4), func(t *testing.T, s shop) {
		paid, never, other := s.Place(s.checkout(0)), s.Place(s.checkout(0)), s.Peer()
		s.Jump(timeout + grace - ms)
		arrived, answered := other.Node.Receive(t.Context())
		s.Jump(timeout + grace + time.Second)
		require.NoError(t, other.Node.Heartbeat(t.Context()))
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "join_only")
		s.At(timeout + grace + 2*time.Second)
		s.Sound()
		s.late(s.paidAt(never, 0)) // by its own arrival, although its order is still unpaid

		receipt, err := other.Orders.Pay(arrived, promotion.Actor{}, paid.OrderNo, orders.Payment{PaymentID: "p", Amount: paid.Amount})
		require.NoError(t, err)
		assert.Equal(t, orders.Accepted, receipt.Outcome)
		answered()
		require.NoError(t, other.Node.Heartbeat(t.Context()))
		s.At(timeout + grace + 4*time.Second)
		s.cancelled(never, orders.Timeout)
	})
}

func TestNoticesThatWaitGoBeforeARejectionOrATermination(t *testing.T) {
	t.Parallel()
	for name, terms := range map[string]func(*promotion.Fields){"group-buy": nil, "flash sale": flash} {
		t.Run(name, func(t *testing.T) {
			eachShop(t, terms, func(t *testing.T, s shop) {
				paid, never := s.Place(s.checkout(0)), s.Place(s.checkout(0))
				arrived, answered := s.Node.Node.Receive(t.Context())
				s.Jump(time.Second)
				s.Reject(s.Promotion(s.p.ID)).Is(http.StatusOK)
				s.At(2 * time.Second)
				s.Act(s.p.ID, promotion.Terminate).Is(http.StatusOK)
				s.late(s.Pay(never))
				s.Sound()

				receipt, err := s.Orders.Pay(arrived, promotion.Actor{}, paid.OrderNo, orders.Payment{PaymentID: "p", Amount: paid.Amount})
				require.NoError(t, err)
				assert.Equal(t, orders.Accepted, receipt.Outcome)
				answered()
				s.At(5 * time.Second)
				s.cancelled(never, orders.Terminated)
			})
		})
	}
}

func TestANoticeKeepsItsArrivalThroughAShortOutage(t *testing.T) {
	t.Parallel()
	store, proxy := testenv.MySQL(t).Proxied(t)
	n := apptest.New(t, store)
	o := n.Place(apptest.Checkout(n.Create(apptest.Campaign(apptest.T(0), apptest.T(end))), 0))
	shop, sent := n.As("shop"), n.Statements()
	n.Jump(timeout + grace - ms)
	proxy.Set(testenv.Cut)
	outcome := make(chan orders.Outcome, 1)
	go func() { outcome <- shop.Pay(o).Outcome }()
	testenv.Until(t, "the node has tried twice", func() bool { return sent.Load() >= 2 })
	n.Jump(timeout + grace + 3*time.Second)
	proxy.Set(testenv.None)
	assert.Equal(t, orders.Accepted, testenv.Receive(t, outcome))
}

// closing is teams of three that last for expiry, and succeed then with two paid.
const expiry = 10 * time.Minute

func closing(f *promotion.Fields) {
	f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds = new(int64(3)), new(int64(2)), new(int64(expiry.Seconds()))
}

// seats returns a new team's paid leader, and then the orders of some unpaid seats.
func (s shop) seats(unpaid int) []orders.Order {
	members := s.team(1)
	for range unpaid {
		members = append(members, s.Place(s.checkout(members[0].TeamID)))
	}
	return members
}

func TestATeamWaitsForTheSeatsThatCouldMakeItSucceed(t *testing.T) {
	t.Parallel()
	for name, terms := range map[string]func(*promotion.Fields){
		"at its own deadline":   func(f *promotion.Fields) { f.TeamSize, f.TeamTTLSeconds = new(int64(3)), new(int64(expiry.Seconds())) },
		"at its campaign's end": func(f *promotion.Fields) { f.TeamSize, f.EndsAt = new(int64(3)), new(apptest.T(expiry)) },
	} {
		t.Run(name, func(t *testing.T) {
			eachPace(t, terms, func(t *testing.T, s shop, at func(time.Duration)) {
				fills, half, deserted, hopeless := s.seats(2), s.seats(2), s.seats(2), s.seats(1)
				at(expiry)
				s.Sound()
				s.late(s.paidAt(hopeless[1], 0))
				s.cancelled(hopeless[0], orders.TeamFailure)
				s.Cancel(deserted[1]).Is(http.StatusOK)
				s.cancelled(deserted[0], orders.TeamFailure)
				assert.False(t, s.Do("POST /orders", s.checkout(half[0].TeamID)).OK())

				at(expiry + grace - ms)
				assert.Equal(t, orders.OrderPaid, s.Pay(half[1]).Order.Status)
				assert.Equal(t, orders.OrderPaid, s.Pay(fills[1]).Order.Status)
				assert.Equal(t, orders.OrderConfirmed, s.Pay(fills[2]).Order.Status)
				s.Sound()
				s.At(expiry + grace)
				for _, o := range half {
					s.cancelled(o, orders.TeamFailure)
				}
			})
		})
	}
}

func TestATeamIsFilledAsSoonAsItsLastUnpaidSeatIsPaid(t *testing.T) {
	eachPace(t, closing, func(t *testing.T, s shop, at func(time.Duration)) {
		members := s.seats(1)
		at(expiry + time.Second)
		assert.Equal(t, orders.OrderConfirmed, s.Pay(members[1]).Order.Status)
		assert.EqualValues(t, 1, s.Team(members[0].TeamID).VirtualCount)
	})
}

func TestATeamThatQualifiedAtItsDeadlineSucceedsAlthoughAMemberLeavesWhileItWaits(t *testing.T) {
	eachPace(t, closing, func(t *testing.T, s shop, at func(time.Duration)) {
		members := s.seats(2)
		s.Pay(members[1])
		at(expiry + time.Second)
		s.Cancel(members[1]).Is(http.StatusOK)
		s.At(expiry + grace)
		assert.Equal(t, orders.OrderConfirmed, s.Order(members[0]).Status)
		s.cancelled(members[1], orders.Requested)
	})
}

func TestALeaderWhoseNoticeComesAfterTheEndCanStillBeFilled(t *testing.T) {
	eachPace(t, func(f *promotion.Fields) {
		closing(f)
		f.VirtualFillMin, f.EndsAt = new(int64(1)), new(apptest.T(time.Minute))
	}, func(t *testing.T, s shop, at func(time.Duration)) {
		paid, never := s.Place(s.checkout(0)), s.Place(s.checkout(0))
		at(time.Minute + time.Second)
		assert.Equal(t, orders.OrderConfirmed, s.Pay(paid).Order.Status)
		s.At(time.Minute + grace)
		s.cancelled(never, orders.Timeout)
	})
}

func TestATeamIsJudgedAsItStoodAtItsDeadline(t *testing.T) {
	t.Parallel()
	terminate := func(s shop) { s.Act(s.p.ID, promotion.Terminate).Is(http.StatusOK) }
	reject := func(s shop) { s.Reject(s.Promotion(s.p.ID)).Is(http.StatusOK) }
	approve := func(s shop) { s.Approve(s.Promotion(s.p.ID)).Is(http.StatusOK) }
	for name, c := range map[string]struct {
		before, after []func(shop)
		qualified     orders.OrderStatus
		waiting       orders.Reason
	}{
		"terminated after":            {nil, []func(shop){terminate}, orders.OrderConfirmed, orders.Terminated},
		"rejected after":              {nil, []func(shop){reject}, orders.OrderConfirmed, orders.TeamFailure},
		"approved only after":         {[]func(shop){reject}, []func(shop){approve}, orders.OrderCancelled, orders.TeamFailure},
		"rejected before and after":   {[]func(shop){reject}, []func(shop){reject}, orders.OrderCancelled, orders.TeamFailure},
		"approved between rejections": {[]func(shop){reject, approve}, []func(shop){reject, terminate}, orders.OrderConfirmed, orders.TeamFailure},
	} {
		t.Run(name, func(t *testing.T) {
			eachPace(t, closing, func(t *testing.T, s shop, at func(time.Duration)) {
				qualified, qualifiedAndWaiting, waiting, hopeless := s.team(2), s.seats(2), s.seats(1), s.team(1)
				s.Pay(qualifiedAndWaiting[1])
				for i, acts := range [][]func(shop){c.before, c.after} {
					at(expiry + time.Duration(2*i-1)*time.Second)
					for _, act := range acts {
						act(s)
					}
				}
				s.At(expiry + time.Second)
				assert.Equal(t, c.qualified, s.Order(qualified[0]).Status)
				assert.Equal(t, c.qualified, s.Order(qualifiedAndWaiting[1]).Status)
				s.cancelled(qualifiedAndWaiting[2], orders.Terminated)
				s.cancelled(waiting[0], c.waiting)
				s.cancelled(hopeless[0], orders.TeamFailure)
			})
		})
	}
}

func TestTheLookupCountsNoUnitThatAGraceOrAHoldKeeps(t *testing.T) {
	eachShop(t, func(f *promotion.Fields) { closing(f); f.VirtualFillMin, f.Goods[0].Quota = nil, 6 }, func(t *testing.T, s shop) {
		s.seats(2)
		s.seats(1)
		left := func(at time.Duration) int64 {
			s.Jump(at)
			lookup := storefront.Lookup{Items: []storefront.Product{{MerchantID: "m-1", SKU: s.p.Goods[0].SKU}}}
			offers, err := storefront.New(s.DB, s.Clock.Now, s.Orders).LookUp(t.Context(), promotion.Actor{}, lookup) // A new one remembers no stock.
			require.NoError(t, err)
			return *offers.Items[0].Current.Left
		}
		assert.EqualValues(t, 1, left(expiry-ms))
		assert.EqualValues(t, 3, left(expiry), "of the team that cannot fill")
		assert.EqualValues(t, 6, left(expiry+grace))
		s.Jump(expiry + time.Second)
		s.hold(time.Hour)
		assert.EqualValues(t, 3, left(expiry+grace), "of the team that had failed before the hold")
		s.Place(s.checkout(0))
		s.Do("POST /orders", s.checkout(0)).Refused(http.StatusConflict, "join_only")
	})
}
