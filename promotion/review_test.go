package promotion_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

var reviewMerchants = []string{"review-merchants", "true"}

// reviewed runs a test with a merchant whose campaigns all need review.
func reviewed(t *testing.T, test func(t *testing.T, n *apptest.Node, merchant apptest.Client)) {
	eachNode(t, func(t *testing.T, n *apptest.Node) { test(t, n, n.As(auth.Merchant, "m-1")) }, reviewMerchants...)
}

// approved is a merchant's campaign that ops have approved.
func approved(n *apptest.Node, merchant apptest.Client, f promotion.Fields) promotion.Promotion {
	return campaignsIn(n.Approve(merchant.Create(f)))[0]
}

func TestOnlyWhatAMerchantMakesWhereReviewIsNeededStartsPending(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		merchant, daily := n.As(auth.Merchant, "m-1"), promotion.Repeat{Cron: "0 1 * * *", Count: 1}
		own := func() promotion.Promotion { return merchant.Create(apptest.Campaign(at(hour), at(2*hour))) }
		sale := n.CreateSale(apptest.Sale(promotion.GroupBuy, at(hour), at(2*hour))).PlatformSale
		assert.Equal(t, promotion.Approved, campaignsIn(repeat(merchant, own(), daily))[0].Review)
		assert.Equal(t, promotion.Pending, merchant.Create(apptest.Enrolment(sale)).Review)
		assert.Equal(t, promotion.Approved, n.Create(apptest.Enrolment(sale)).Review)

		once := campaignsIn(n.Approve(campaignsIn(n.Reject(own()))...))[0]
		byOps := campaignsIn(repeat(n.Client, once, daily))[0]
		assert.Equal(t, promotion.Approved, byOps.Review)
		assert.Equal(t, promotion.Pending, campaignsIn(repeat(merchant, byOps, daily))[0].Review)

		original := own()
		earlier := campaignsIn(repeat(merchant, original, daily))[0]
		n.Reject(original).Is(http.StatusOK)
		earlier = campaignsIn(n.Approve(n.Promotion(earlier.ID)))[0]
		assert.Equal(t, []promotion.Action{promotion.Terminate}, merchant.Promotion(earlier.ID).AllowedActions)
		assert.Equal(t, promotion.Pending, apptest.Read[promotion.Promotion](merchant.Edit(earlier, promotion.Fields{LimitPerOrder: new(int64(1))})).Review)

		n = n.Peer(reviewMerchants...)
		merchant = n.As(auth.Merchant, "m-1")
		assert.Equal(t, promotion.Pending, own().Review)
		assert.Equal(t, promotion.Approved, create(n, hour, 2*hour).Review)
		imported := merchant.Do("POST /promotions/import?time_zone=UTC", "name,sku,price,team_size,ends_at\nTea,T,1,2,2040-11-12 10:00")
		assert.Equal(t, [2]any{promotion.Pending, promotion.Scheduled}, [2]any{campaignsIn(imported)[0].Review, campaignsIn(imported)[0].State})
		assert.Len(t, apptest.All[promotion.Promotion](n.Client, "/promotions?review=PENDING"), 5)
	})
}

func TestAnUnapprovedCampaignNeverSells(t *testing.T) {
	reviewed(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		never, late := merchant.Create(apptest.Campaign(at(hour), at(3*hour))), merchant.Create(apptest.Campaign(at(hour), at(3*hour)))
		assert.Equal(t, []promotion.Action{promotion.Terminate}, never.AllowedActions)
		n.Act(never.ID, promotion.Start).Refused(http.StatusConflict, "not_approved")
		n.Jump(hour)
		n.Do("POST /orders", apptest.Checkout(never, 0)).Refused(http.StatusConflict, "not_approved")
		n.At(2 * hour)
		require.Equal(t, promotion.Scheduled, n.Promotion(late.ID).State)
		n.Sound()

		assert.Equal(t, promotion.Selling, campaignsIn(n.Approve(late))[0].State)
		n.Buy(late, 0)
		walk(n, 3*hour)
		assert.Equal(t, promotion.Ended, n.Promotion(late.ID).CloseCause)
		history := n.Events("promotion_id=%d", never.ID)
		assert.Equal(t, []events.Type{events.PromotionCreated, events.PromotionClosed}, apptest.Types(history))
		assert.Equal(t, [2]any{"not_approved", at(3 * hour)}, [2]any{history[1].Cause, history[1].OccurredAt})
		n.Approve(n.Promotion(never.ID)).Refused(http.StatusConflict, "invalid_transition")
	})
}

func TestADecisionIsOnWhatWasLookedAtAndOnAllOrNone(t *testing.T) {
	reviewed(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		a, b := merchant.Create(apptest.Campaign(at(hour), at(day))), merchant.Create(apptest.Campaign(at(hour), at(day)))
		merchant.Edit(b, promotion.Fields{LimitPerOrder: new(int64(1))}).Is(http.StatusOK)
		assert.Equal(t, b.ID, n.Approve(a, b).Refused(http.StatusConflict, "version_conflict")[0].PromotionID)
		n.Approve(a, a).Refused(http.StatusUnprocessableEntity, "invalid")
		n.Approve(a, promotion.Promotion{ID: 999, Version: 1}).Refused(http.StatusNotFound, "not_found")
		assert.Equal(t, "reason", n.Decide(promotion.Reject, " ", a).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		require.Equal(t, a, n.Promotion(a.ID))

		n.Approve(a, n.Promotion(b.ID)).Is(http.StatusOK)
		n.Approve(n.Promotion(a.ID)).Is(http.StatusOK)
		assert.Len(t, n.Events("type=promotion.approved"), 2)
		walk(n, hour)
		assert.Equal(t, []instant.Time{at(hour)}, times(n, a, events.PromotionOpened))
	})
}

func TestARejectionStopsACampaignAndItsMerchantCannotUndoIt(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		merchant, f := n.As(auth.Merchant, "m-1"), apptest.Campaign(at(0), at(day))
		f.TeamSize, f.VirtualFillMin, f.TeamTTLSeconds = new(int64(3)), new(int64(1)), new(int64(3600))
		p := merchant.Create(f)
		expiring := n.Buy(p, 0)
		n.Jump(50 * minute)
		waiting, unpaid := n.Buy(p, 0), n.Place(apptest.Checkout(p, 0))
		paying := n.Place(apptest.Checkout(p, waiting.TeamID))

		p = campaignsIn(n.Reject(p))[0]
		assert.Equal(t, [2]any{promotion.Paused, "too cheap"}, [2]any{p.State, p.ReviewReason})
		assert.Equal(t, []events.Type{events.PromotionRejected, events.PromotionPaused}, apptest.Types(n.Events("type=promotion.rejected&type=promotion.paused")))
		n.Sound()
		assert.Equal(t, orders.RefundRequested, n.Pay(paying).Outcome, "before any task has run")
		merchant.Act(p.ID, promotion.Resume).Refused(http.StatusConflict, "not_approved")
		n.Do(fmt.Sprintf("POST /teams/%d/complete", waiting.TeamID)).Refused(http.StatusConflict, "not_approved")
		n.At(50 * minute)
		assert.Equal(t, orders.Terminated, n.Order(unpaid).CancelReason)
		n.At(hour)
		assert.Equal(t, orders.TeamFailed, n.Team(expiring.TeamID).Status, "which virtual fill would have completed")

		p = apptest.Read[promotion.Promotion](merchant.Edit(p, promotion.Fields{Title: new("Sorry"), EndsAt: new(at(70 * minute))}))
		assert.Equal(t, [2]any{promotion.Pending, ""}, [2]any{p.Review, p.ReviewReason})
		n.At(70 * minute)
		assert.Equal(t, promotion.NotApproved, n.Promotion(p.ID).CloseCause)
		assert.Equal(t, orders.Terminated, n.Refunds(waiting)[0].Reason)
	})
}

func TestApprovalLeavesAPausedCampaignPausedAndItsStoppedOrdersStopped(t *testing.T) {
	testenv.Slow(t)
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := n.Create(apptest.FlashSale(at(0), at(day)))
		const before = 401 // more than one task cancels
		together(slices.Repeat([]func(){func() { n.Place(apptest.Checkout(p, 0)) }}, before)...)
		assert.Equal(t, promotion.Paused, campaignsIn(n.Approve(campaignsIn(n.Reject(p))...))[0].State)
		n.Act(p.ID, promotion.Resume).Is(http.StatusOK)
		after := n.Place(apptest.Checkout(p, 0))
		n.At(0)
		assert.Len(t, apptest.All[struct{}](n.Client, "/orders?status=CANCELLED"), before)
		assert.Equal(t, orders.Accepted, n.Pay(after).Outcome)
	})
}

func TestAMerchantsChangeOfTermsTakesTheApprovalAway(t *testing.T) {
	reviewed(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		rule := promotion.Fields{Metadata: new(promotion.Metadata(`{"save":1}`))}
		for i, c := range []struct {
			of   func(_, _ instant.Time) promotion.Fields
			edit promotion.Fields
			want promotion.Review
		}{
			{apptest.Campaign, promotion.Fields{Goods: []promotion.GoodsFields{{SKU: "A", Price: 1}}}, promotion.Pending},
			{apptest.Campaign, promotion.Fields{EndsAt: new(at(2 * day))}, promotion.Pending},
			{apptest.Campaign, promotion.Fields{LimitPerBuyer: new(int64(9))}, promotion.Pending},
			{apptest.Custom, rule, promotion.Pending},
			{apptest.Campaign, rule, promotion.Approved},
			{apptest.Campaign, promotion.Fields{Name: new("Green tea")}, promotion.Pending},
			{apptest.Campaign, promotion.Fields{Title: new("Green tea")}, promotion.Pending},
			{apptest.Campaign, promotion.Fields{Description: new("Fresh")}, promotion.Pending},
			{apptest.Campaign, promotion.Fields{}, promotion.Approved},
		} {
			assert.Equal(t, c.want, apptest.Read[promotion.Promotion](merchant.Edit(n.Create(c.of(at(hour), at(day))), c.edit)).Review, i)
		}
		shifted, byOps, coupon := create(n, hour, day), approved(n, merchant, apptest.Campaign(at(hour), at(day))), approved(n, merchant, apptest.Custom(at(hour), at(day)))
		merchant.Act(shifted.ID, promotion.Start).Refused(http.StatusConflict, "not_approved")
		merchant.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{shifted.ID}, EndsBySeconds: 1}).Is(http.StatusOK)
		assert.Equal(t, promotion.Approved, edit(n, byOps, promotion.Fields{EndsAt: new(at(2 * day))}).Review)

		n.At(hour)
		assert.Equal(t, promotion.Scheduled, n.Promotion(shifted.ID).State)
		assert.Equal(t, promotion.Approved, apptest.Read[promotion.Promotion](merchant.Edit(n.Promotion(byOps.ID), promotion.Fields{EndsAt: new(at(day))})).Review)
		merchant.Edit(n.Promotion(coupon.ID), rule).Refused(http.StatusConflict, "not_editable")
		n.Edit(n.Promotion(coupon.ID), rule).Is(http.StatusOK)
	})
}

// race runs rounds of a race on two nodes, a day apart, and requires that each of the outcomes is seen and no other.
func race(t *testing.T, outcomes []string, round func(t *testing.T, i int, today time.Duration, a, b *apptest.Node) string) {
	testenv.Slow(t)
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		peer, seen := n.Peer(reviewMerchants...), map[string]bool{}
		for i := range 10 {
			n.At(time.Duration(i) * day)
			seen[round(t, i, time.Duration(i)*day, n, peer)] = true
			n.Sound()
		}
		assert.ElementsMatch(t, outcomes, slices.Collect(maps.Keys(seen)))
	}, reviewMerchants...)
}

func history(n *apptest.Node, p promotion.Promotion) string {
	return strings.ReplaceAll(fmt.Sprint(apptest.Types(n.Events("promotion_id=%d", p.ID))[1:]), "promotion.", "")
}

func TestAnApprovalThatRacesTheStartOpensOnce(t *testing.T) {
	race(t, []string{"by the task", "by the approval"}, func(t *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		p := a.As(auth.Merchant, "m-1").Create(apptest.Campaign(at(today+hour), at(today+2*hour)))
		a.Race(i, func() { a.Approve(p).Is(http.StatusOK) }, func() { b.At(today + hour) })
		a.At(today + hour)
		require.Equal(t, "[approved opened]", history(a, p))
		if a.Events("promotion_id=%d&type=promotion.opened", p.ID)[0].WokenBy != "" {
			return "by the task"
		}
		return "by the approval"
	})
}

func TestARejectionThatRacesTheStartEitherKeepsItShutOrIsToldOfTheOpening(t *testing.T) {
	race(t, []string{"200 [rejected]", "told"}, func(_ *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		p := create(a, today+hour, today+2*hour)
		var reply apptest.Reply
		a.Race(i, func() { reply = a.Reject(p) }, func() { b.At(today + hour) })
		a.At(today + hour)
		outcome := fmt.Sprint(reply.Code, " ", history(a, p))
		if outcome == "409 [opened]" || outcome == "200 [opened rejected paused]" { // after the task, or between the start and the task
			return "told"
		}
		return outcome
	})
}

func TestOfADecisionAndTheMerchantsEditOnlyOneWins(t *testing.T) {
	t.Parallel()
	for verdict, decisionWins := range map[promotion.Verdict]string{promotion.Approve: "200 409 APPROVED 990", promotion.Reject: "200 409 REJECTED 990"} {
		t.Run(string(verdict), func(t *testing.T) {
			race(t, []string{decisionWins, "409 200 PENDING 1"}, func(_ *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
				merchant := b.As(auth.Merchant, "m-1")
				p := merchant.Create(apptest.Campaign(at(today+hour), at(today+2*hour)))
				var decided, edited apptest.Reply
				a.Race(i, func() { decided = a.Decide(verdict, "looked at", p) }, func() {
					edited = merchant.Edit(p, promotion.Fields{Goods: []promotion.GoodsFields{{SKU: p.Goods[0].SKU, Price: 1}}})
				})
				p = a.Promotion(p.ID)
				return fmt.Sprint(decided.Code, " ", edited.Code, " ", p.Review, " ", p.Goods[0].Price)
			})
		})
	}
}
