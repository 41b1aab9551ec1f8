package promotion_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// withMerchant runs a test with a merchant whose campaigns need no review.
func withMerchant(t *testing.T, test func(t *testing.T, n *apptest.Node, merchant apptest.Client)) {
	eachNode(t, func(t *testing.T, n *apptest.Node) { test(t, n, n.As(auth.Merchant, "m-1")) })
}

// withQuota is the edit that gives a campaign of one SKU a quota, or with 0 lifts its limit.
func withQuota(p promotion.Promotion, quota int64) promotion.Fields {
	g := p.Goods[0]
	return promotion.Fields{Goods: []promotion.GoodsFields{{SKU: g.SKU, Price: g.Price, ListPrice: &g.ListPrice, Quota: quota, Unlimited: quota == 0}}}
}

// listAgain is a campaign of an hour with the first SKU of another.
func listAgain(p promotion.Promotion, starts time.Duration) promotion.Fields {
	f := apptest.Campaign(at(starts), at(starts+hour))
	f.Goods[0].SKU = p.Goods[0].SKU
	return f
}

func campaignIn(r apptest.Reply) promotion.Promotion { return apptest.Read[promotion.Promotion](r) }

func TestOnlyOpsResumeWhatOpsHavePaused(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(day)))
		staysPaused := func() {
			t.Helper()
			merchant.Act(p.ID, promotion.Resume).Refused(http.StatusConflict, "paused_by_ops")
			merchant.Act(p.ID, promotion.Pause).Refused(http.StatusConflict, "invalid_transition")
			assert.Equal(t, []promotion.Action{promotion.Terminate}, merchant.Promotion(p.ID).AllowedActions)
			assert.Equal(t, []promotion.Action{promotion.Resume, promotion.Terminate}, n.Promotion(p.ID).AllowedActions)
			n.Sound()
			n.Act(p.ID, promotion.Resume).Is(http.StatusOK)
		}
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		merchant.Edit(n.Promotion(p.ID), promotion.Fields{Title: new("Fixed")}).Is(http.StatusOK)
		staysPaused()

		merchant.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		merchant.Act(p.ID, promotion.Resume).Is(http.StatusOK)
		merchant.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, []promotion.Action{promotion.Pause, promotion.Resume, promotion.Terminate}, n.Promotion(p.ID).AllowedActions)
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		staysPaused()

		sale := n.CreateSale(apptest.Sale(promotion.GroupBuy, at(0), at(day)))
		p = n.Create(apptest.Enrolment(sale.PlatformSale))
		other := n.Create(apptest.Enrolment(sale.PlatformSale))
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		n.ActOnSale(sale.ID, promotion.Resume).Is(http.StatusOK)
		assert.Equal(t, promotion.Pending, merchant.Create(listAgain(p, 2*day)).Review)
		assert.Equal(t, promotion.Approved, merchant.Create(listAgain(other, 2*day)).Review, "the pause of a whole sale says nothing of its SKUs")
		staysPaused()
	})
}

func TestASKUThatOpsHaveStoppedNeedsReviewForThirtyDays(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		var stopped []promotion.Promotion
		for _, c := range []struct {
			starts time.Duration
			stop   func(p promotion.Promotion) apptest.Reply
		}{
			{0, func(p promotion.Promotion) apptest.Reply { return n.Reject(p) }},
			{0, func(p promotion.Promotion) apptest.Reply { return n.Act(p.ID, promotion.Pause) }},
			{0, func(p promotion.Promotion) apptest.Reply { return n.Act(p.ID, promotion.Terminate) }},
			{0, func(p promotion.Promotion) apptest.Reply { n.Buy(p, 0); return n.Edit(p, withQuota(p, 2)) }},
			{hour, func(p promotion.Promotion) apptest.Reply { return n.Do(fmt.Sprint("DELETE /promotions/", p.ID)) }},
			{hour, func(p promotion.Promotion) apptest.Reply {
				return n.Edit(p, promotion.Fields{Goods: apptest.Campaign(0, 0).Goods})
			}},
		} {
			p := merchant.Create(apptest.Campaign(at(c.starts), at(day)))
			assert.True(t, c.stop(p).OK())
			merchant.Act(p.ID, promotion.Terminate) // where these two can be done, they hide nothing
			merchant.Do(fmt.Sprint("DELETE /promotions/", p.ID))
			stopped = append(stopped, p)
		}
		own, cut := merchant.Create(apptest.Campaign(at(0), at(day))), merchant.Create(apptest.Campaign(at(0), at(day)))
		merchant.Act(own.ID, promotion.Terminate).Is(http.StatusOK)
		merchant.Edit(cut, withQuota(cut, 50)).Is(http.StatusOK)
		assert.Equal(t, promotion.Approved, merchant.Create(listAgain(own, day)).Review)
		assert.Equal(t, promotion.Approved, merchant.Create(listAgain(cut, day)).Review)
		theirs := listAgain(stopped[0], day)
		theirs.MerchantID = nil
		assert.Equal(t, promotion.Approved, n.As(auth.Merchant, "m-2").Create(theirs).Review)

		for i, p := range stopped {
			n.Jump(30*day - ms)
			assert.Equal(t, promotion.Pending, merchant.Create(listAgain(p, 31*day)).Review, i)
			n.Jump(30 * day)
			assert.Equal(t, promotion.Approved, merchant.Create(listAgain(p, 32*day)).Review, i)
		}
		n.At(30 * day)
	})
}

func TestAFlaggedSKUNeedsReviewByEveryWayIn(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(hour)))
		later, other := merchant.Create(listAgain(p, 2*day)), merchant.Create(apptest.Campaign(at(3*day), at(4*day)))
		n.Act(p.ID, promotion.Terminate).Is(http.StatusOK)

		assert.Equal(t, []promotion.Action{promotion.Terminate}, merchant.Promotion(later.ID).AllowedActions)
		merchant.Act(later.ID, promotion.Start).Refused(http.StatusConflict, "not_approved")
		merchant.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{later.ID}, StartsBySeconds: -60}).Is(http.StatusOK)
		assert.Equal(t, promotion.Pending, n.Promotion(later.ID).Review)
		assert.Equal(t, promotion.Pending, campaignIn(merchant.Edit(other, promotion.Fields{Goods: listAgain(p, 0).Goods})).Review)
		assert.Equal(t, promotion.Pending, campaignsIn(repeat(merchant, p, promotion.Repeat{Cron: "@daily", Count: 1}))[0].Review)
		for _, query := range []string{"&dry_run=true", ""} {
			sheet := fmt.Sprintf("name,sku,price,team_size,ends_at\nTea,%s,1,2,2040-11-11 10:00", p.Goods[0].SKU)
			assert.Equal(t, promotion.Pending, campaignsIn(merchant.Do("POST /promotions/import?time_zone=UTC"+query, sheet))[0].Review)
		}
		assert.Equal(t, promotion.Approved, n.Create(listAgain(p, 9*day)).Review)
	})
}

func TestAnApprovalOrAResumeByOpsClearsTheFlag(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(hour)))
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		n.Act(p.ID, promotion.Resume).Is(http.StatusOK)
		assert.Equal(t, promotion.Approved, merchant.Create(listAgain(p, day)).Review)

		n.Act(p.ID, promotion.Terminate).Is(http.StatusOK)
		looked := approved(n, merchant, listAgain(p, 2*day))
		assert.Equal(t, promotion.Approved, campaignsIn(repeat(merchant, looked, promotion.Repeat{Cron: "@daily", Count: 1}))[0].Review)
		assert.Equal(t, promotion.Pending, campaignIn(merchant.Edit(looked, withQuota(looked, 5))).Review, "the approval was of its terms")
	})
}

func TestOnlyOpsRaiseTheQuotaOfASKUThatOpsHaveStopped(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.FlashSale(at(0), at(day)))
		n.Buy(p, 0)
		n.Buy(p, 0)
		p = campaignIn(merchant.Edit(edit(n, p, withQuota(p, 2)), promotion.Fields{Title: new("Sold out")}))
		for _, quota := range []int64{3, 0} {
			assert.Equal(t, "goods[0].quota", merchant.Edit(p, withQuota(p, quota)).Refused(http.StatusConflict, "not_editable")[0].Field)
		}
		n.Sound()
		merchant.Edit(edit(n, p, withQuota(p, 3)), withQuota(p, 4)).Is(http.StatusOK)
	})
}

func TestAnyLoweringOfAQuotaByOpsStandsUntilOpsRaiseIt(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		for _, starts := range []time.Duration{0, hour} {
			for _, quota := range []int64{100, 0} {
				f := apptest.FlashSale(at(starts), at(day))
				f.Goods[0].Quota = quota
				p := merchant.Create(f)
				p = edit(n, p, withQuota(p, 5))
				merchant.Edit(p, withQuota(p, 5000)).Refused(http.StatusConflict, "not_editable")
				merchant.Edit(p, withQuota(p, 0)).Refused(http.StatusConflict, "not_editable")
				assert.Equal(t, promotion.Pending, merchant.Create(listAgain(p, 2*day)).Review)

				p = edit(n, p, withQuota(p, 6))
				assert.Equal(t, promotion.Approved, campaignIn(merchant.Edit(p, withQuota(p, 5000))).Review)
				assert.Equal(t, promotion.Approved, merchant.Create(listAgain(p, 3*day)).Review)
			}
		}

		paused := merchant.Create(apptest.FlashSale(at(0), at(day)))
		n.Act(edit(n, paused, withQuota(paused, 5)).ID, promotion.Pause).Is(http.StatusOK)
		edit(n, n.Promotion(paused.ID), withQuota(paused, 6))
		assert.Equal(t, promotion.Pending, merchant.Create(listAgain(paused, 2*day)).Review, "the pause still stands")

		added := merchant.Create(apptest.FlashSale(at(hour), at(day)))
		goods := append(withQuota(added, added.Goods[0].Quota).Goods, promotion.GoodsFields{SKU: "added", Price: 5, Quota: 5})
		added = edit(n, added, promotion.Fields{Goods: goods})
		goods[1].Quota = 6
		assert.Equal(t, promotion.Approved, campaignIn(merchant.Edit(added, promotion.Fields{Goods: goods})).Review, "a new SKU's quota lowers nothing")
	})
}

func TestAnApprovalThatChangesNothingClearsNoFlag(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(hour)))
		later := merchant.Create(listAgain(p, day))
		n.Reject(p).Is(http.StatusOK)
		n.Approve(later).Is(http.StatusOK)
		assert.Equal(t, promotion.Pending, merchant.Create(listAgain(p, 2*day)).Review)
	})
}

func TestARejectionSendsTheScheduledCopiesToReview(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(hour)))
		copies := campaignsIn(repeat(merchant, p, promotion.Repeat{Cron: "@daily", Count: 3}))
		copies = append(copies, campaignsIn(repeat(merchant, copies[2], promotion.Repeat{Cron: "@daily", Count: 1}))...)
		n.Reject(p, copies[2]).Is(http.StatusOK)
		assert.Equal(t, promotion.Rejected, n.Promotion(copies[2].ID).Review)
		for _, c := range []promotion.Promotion{copies[0], copies[1], copies[3]} {
			sent := n.Promotion(c.ID)
			assert.Equal(t, [2]any{promotion.Pending, c.Version + 1}, [2]any{sent.Review, sent.Version})
			told := n.Events("promotion_id=%d", c.ID)
			assert.Contains(t, string(told[len(told)-1].Data), `"changes":{"review":{"old":"APPROVED","new":"PENDING"}}`)
		}
		n.Sound()
		n.Approve(n.Promotion(copies[1].ID)).Is(http.StatusOK)
		n.At(day)
		assert.Equal(t, promotion.Scheduled, n.Promotion(copies[0].ID).State)
		n.At(2 * day)
		assert.Equal(t, promotion.Selling, n.Promotion(copies[1].ID).State)
	})
}

func TestARejectionReachesCopiesOfCopiesAndNoneWhoseStartHasCome(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(apptest.Campaign(at(0), at(hour)))
		next := promotion.Repeat{Cron: "@daily", Count: 1}
		first := campaignsIn(repeat(merchant, p, next))[0]
		second := campaignsIn(repeat(merchant, first, next))[0]
		first = edit(n, first, promotion.Fields{Goods: apptest.Campaign(0, 0).Goods, StartsAt: new(at(hour / 2))})
		n.Jump(hour / 2) // so its open task is late
		n.Reject(p).Is(http.StatusOK)
		first = n.Promotion(first.ID)
		assert.Equal(t, [2]any{promotion.Approved, promotion.Selling}, [2]any{first.Review, first.State})
		assert.Equal(t, promotion.Pending, n.Promotion(second.ID).Review)
	})
}

func TestOnceAReviewedCampaignHasOpenedItsMerchantCanOnlyRaiseAQuotaOrEndItSooner(t *testing.T) {
	reviewed(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		f := apptest.Campaign(at(0), at(day))
		f.Goods[0].Quota = 5000
		p := approved(n, merchant, f)
		refused := map[string]promotion.Fields{
			"name": {Name: new("Free tea")}, "title": {Title: new("Free tea")}, "description": {Description: new("Free")},
			"ends_at": {EndsAt: new(at(2 * day))}, "remind_seconds": {RemindSeconds: new(int64(5))}, "pay_timeout_seconds": {PayTimeoutSeconds: new(int64(1))},
			"metadata": {Metadata: new(promotion.Metadata(`{"a":1}`))}, "goods[0].quota": withQuota(p, 2),
		}
		for field, change := range refused {
			assert.Equal(t, field, merchant.Edit(p, change).Refused(http.StatusConflict, "not_editable")[0].Field)
		}
		merchant.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, EndsBySeconds: 1}).Refused(http.StatusConflict, "not_editable")
		for _, change := range []promotion.Fields{withQuota(p, 6000), withQuota(p, 0), {EndsAt: new(at(hour))}} {
			p = campaignIn(merchant.Edit(p, change))
			assert.Equal(t, promotion.Approved, p.Review)
		}
		merchant.Edit(p, withQuota(p, 9000)).Refused(http.StatusConflict, "not_editable")
		for _, change := range refused {
			edit(n, p, change)
		}
	})
}
