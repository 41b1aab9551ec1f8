package orders_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestARefundsKeyDependsOnlyOnWhatTheShopHasNamed(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		c := s.checkout(s.Buy(s.p, 0).TeamID)
		c.OrderNo = "A-1"
		o := s.Place(c)
		s.notify(o, "pay-1", o.Amount).Is(http.StatusOK)
		second := apptest.Read[orders.Receipt](s.notify(o, "pay-2", o.Amount)).Refund
		returned := apptest.Read[orders.Refund](s.Return(o, orders.Return{RefundNo: "R-1", Amount: 1}))

		// These are the first 32 digits of the SHA-256 of "5:pay-23:A-10::0" and of "5:pay-13:A-13:R-1:0".
		want := []string{"c7d54d2b510faaff691eb9aa97ea92af", "557450e7437362f98449434b6fb1e09e"}
		assert.Equal(t, want, []string{second.Key, returned.Key})
		for i, e := range s.Events("type=refund.requested") {
			var sent orders.Refund
			require.NoError(t, json.Unmarshal(e.Data, &sent))
			assert.Equal(t, want[i], sent.Key)
			assert.Equal(t, want[i], s.Refunds(o)[i].Key)
			assert.Contains(t, s.Do("GET /exports/refunds").Body.String(), want[i])
		}
	})
}

// reporter sends reports on one refund.
type reporter struct {
	shop
	path string
}

func (s shop) reporter() (reporter, orders.Refund) {
	o := s.Buy(s.p, 0)
	s.Cancel(o).Is(http.StatusOK)
	r := s.Refunds(o)[0]
	return reporter{s, fmt.Sprintf("POST /refunds/%d/", r.ID)}, r
}

func (r reporter) report(result orders.RefundResult, want orders.RefundStatus) orders.Refund {
	r.t.Helper()
	refund := apptest.Read[orders.Refund](r.Do(r.path+"result", result))
	require.Equal(r.t, want, refund.Status)
	return refund
}

func (r reporter) retry() orders.Refund { return apptest.Read[orders.Refund](r.Do(r.path + "retry")) }

func TestARefundThatTheProviderReversesIsOwedAgainUnderANewKey(t *testing.T) {
	eachShop(t, nil, func(t *testing.T, s shop) {
		r, first := s.reporter()
		success, failure, reversal := orders.RefundResult{Succeeded: true, Attempt: 1}, orders.RefundResult{Attempt: 1}, orders.RefundResult{Reversed: true, Attempt: 1}
		r.report(success, orders.RefundSucceeded)
		s.Do(r.path+"result", failure).Refused(http.StatusConflict, "already_succeeded")
		s.Do(r.path+"result", orders.RefundResult{Reversed: true}).Refused(http.StatusUnprocessableEntity, "invalid")
		s.Do(r.path+"result", orders.RefundResult{Reversed: true, Succeeded: true, Attempt: 1}).Refused(http.StatusUnprocessableEntity, "invalid")

		reversed := r.report(reversal, orders.RefundFailed)
		assert.Equal(t, []reports.Balance{{Currency: "CNY", Received: 990, RefundFailed: 990}}, s.Ledger(""))
		stale := func(want orders.Refund) {
			for _, result := range []orders.RefundResult{success, failure, reversal} {
				assert.Equal(t, want, r.report(result, want.Status))
			}
		}
		stale(reversed)
		second := r.retry()
		assert.NotEqual(t, first.Key, second.Key)
		stale(second)
		stale(r.report(orders.RefundResult{Succeeded: true, Attempt: 2}, orders.RefundSucceeded))

		r.report(orders.RefundResult{Reversed: true, Attempt: 2}, orders.RefundFailed)
		assert.NotContains(t, []string{first.Key, second.Key}, r.retry().Key)
		assert.Len(t, s.Events("type=%s", events.RefundFailed), 2)
	})
}

func TestAReversalThatOvertakesItsSuccessStands(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		r, first := s.reporter()
		r.report(orders.RefundResult{Reversed: true, Attempt: 1}, orders.RefundFailed)
		r.report(orders.RefundResult{Succeeded: true, Attempt: 1}, orders.RefundFailed)
		assert.NotEqual(t, first.Key, r.retry().Key)
	})
}

func TestTheReversalOfAnEarlierAttemptCountsInWhicheverOrderItComes(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		first, second, reversal := orders.RefundResult{Succeeded: true, Attempt: 1}, orders.RefundResult{Succeeded: true, Attempt: 2}, orders.RefundResult{Reversed: true, Attempt: 1}
		for _, reports := range [][]orders.RefundResult{{first, reversal, second}, {reversal, first, second}, {second, first, reversal}, {first, second, reversal}} {
			r, requested := s.reporter()
			r.report(orders.RefundResult{Attempt: 1}, orders.RefundFailed)
			r.retry()
			for _, result := range reports {
				s.Do(r.path+"result", result).Is(http.StatusOK)
			}
			assert.NotEqual(t, requested.Key, r.retry().Key)
		}
	})
}

func TestAnAttemptThatFailedCannotUndoALaterSuccess(t *testing.T) {
	oneShop(t, testenv.AnyStore, nil, func(t *testing.T, s shop) {
		r, _ := s.reporter()
		r.report(orders.RefundResult{Attempt: 1}, orders.RefundFailed)
		r.retry()
		r.report(orders.RefundResult{Succeeded: true, Attempt: 2}, orders.RefundSucceeded)
		r.report(orders.RefundResult{Attempt: 1}, orders.RefundSucceeded)
		s.Do(r.path+"result", orders.RefundResult{Reversed: true, Attempt: 1}).Refused(http.StatusConflict, "already_succeeded")
	})
}
