package promotion_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// flashSale is a platform sale from 10 to 12 o'clock.
func flashSale(n *apptest.Node) promotion.PlatformSale {
	return n.CreateSale(apptest.Sale(promotion.FlashSale, at(10*hour), at(12*hour))).PlatformSale
}

func window(starts, ends time.Duration) promotion.SaleFields {
	return promotion.SaleFields{StartsAt: new(at(starts)), EndsAt: new(at(ends))}
}

func moveSale(n *apptest.Node, id int64, f promotion.SaleFields) apptest.Reply {
	return n.EditSale(n.Sale(id).PlatformSale, f)
}

// eachSize runs a test on three campaigns of a platform sale. Those of a small one follow it at once, and those of a large one follow in batches, by a task.
func eachSize(t *testing.T, test func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion)) {
	t.Parallel()
	for name, size := range map[string]int{"small": 3, "large": 12} {
		t.Run(name, func(t *testing.T) {
			eachNode(t, func(t *testing.T, n *apptest.Node) {
				n.Promotions.SetCatchUpBatch(5)
				sale, file := flashSale(n), "name,sku,price\n"
				for i := range size {
					file += fmt.Sprintf("Tea %d,T%[1]d,9.90\n", i)
				}
				test(t, n, sale, campaignsIn(n.Do(fmt.Sprint("POST /promotions/import?merchant_id=m-1&platform_sale_id=", sale.ID), file))[size-3:])
			})
		})
	}
}

func refusal(n *apptest.Node, p promotion.Promotion) string {
	return n.Do("POST /orders", apptest.Checkout(p, 0)).Problem().Code
}

func TestAnEnrolledCampaignTakesItsSalesKindAndTimesAndNoOthers(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Sale(promotion.FlashSale, at(10*hour), at(12*hour))
		f.AnnounceAt, f.EnrolUntil, f.MaxPricePercent, f.TimeZone = new(at(9*hour)), new(at(8*hour)), new(int64(50)), new("Asia/Shanghai")
		sale, merchant := n.CreateSale(f).PlatformSale, n.As(auth.Merchant, "m-1")
		p := merchant.Create(apptest.Enrolment(sale))
		assert.Equal(t, []any{promotion.FlashSale, at(9 * hour), at(10 * hour), at(12 * hour), "Asia/Shanghai"}, []any{p.Kind, p.AnnounceAt, p.StartsAt, p.EndsAt, p.TimeZone})

		for field, change := range map[string]func(*promotion.Fields){
			"kind":        func(f *promotion.Fields) { f.Kind = new(promotion.GroupBuy) },
			"starts_at":   func(f *promotion.Fields) { f.StartsAt = new(at(11 * hour)) },
			"ends_at":     func(f *promotion.Fields) { f.EndsAt = new(at(11 * hour)) },
			"announce_at": func(f *promotion.Fields) { f.AnnounceAt = new(at(hour)) },
		} {
			other := apptest.Enrolment(sale)
			change(&other)
			assert.Equal(t, field, n.Do("POST /promotions", other).Refused(http.StatusConflict, "not_editable")[0].Field)
			assert.Equal(t, field, n.Edit(p, other).Refused(http.StatusConflict, "not_editable")[0].Field)
		}
		n.Act(p.ID, promotion.Start).Refused(http.StatusConflict, "not_editable")
		n.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, EndsBySeconds: 1}).Refused(http.StatusConflict, "not_editable")
		n.Edit(p, promotion.Fields{PlatformSaleID: new(int64(0))}).Refused(http.StatusConflict, "not_editable")
		n.Do("POST /promotions", apptest.Enrolment(promotion.PlatformSale{ID: 999})).Refused(http.StatusNotFound, "not_found")

		dear := apptest.Enrolment(sale)
		dear.Goods[0].Price++
		assert.Equal(t, "goods[0].price", n.Do("POST /promotions", dear).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		n.Edit(p, dear).Refused(http.StatusUnprocessableEntity, "invalid")
		assert.Equal(t, p.ID, n.EditSale(sale, promotion.SaleFields{MaxPricePercent: new(int64(49))}).Refused(http.StatusUnprocessableEntity, "invalid")[0].PromotionID)

		assert.Len(t, apptest.All[apptest.PlatformSale](merchant, "/platform-sales?enrolling=true"), 1)
		n.At(8 * hour)
		assert.Empty(t, apptest.All[apptest.PlatformSale](merchant, "/platform-sales?enrolling=true"))
		merchant.Do("POST /promotions", apptest.Enrolment(sale)).Refused(http.StatusConflict, "enrolment_closed")
		n.At(11 * hour)
		assert.Equal(t, promotion.Selling, n.Create(apptest.Enrolment(sale)).State)
		counts := n.Sale(sale.ID).Campaigns
		assert.Equal(t, []int64{2, 1, 1, 1, 1}, []int64{counts.Total, counts.ByReview.Approved, counts.ByReview.Pending, counts.ByState.Scheduled, counts.ByState.Selling})
		assert.Zero(t, n.As(auth.Merchant, "m-2").Sale(sale.ID).Campaigns.Total)
		n.Jump(12 * hour)
		n.Do("POST /promotions", apptest.Enrolment(sale)).Refused(http.StatusConflict, "enrolment_closed")
	})
}

func TestAMoveHoldsForEveryCampaignAtOnce(t *testing.T) {
	eachSize(t, func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion) {
		total := n.Sale(sale.ID).Campaigns.Total
		n.Act(all[2].ID, promotion.Terminate).Is(http.StatusOK)
		preview := n.Do("PATCH /platform-sales/1", promotion.SaleEdit{Version: 1, SaleFields: window(11*hour, 13*hour), DryRun: true})
		assert.Equal(t, total-1, apptest.Read[apptest.PlatformSale](preview).Moved)
		require.Equal(t, sale, n.Sale(sale.ID).PlatformSale)

		moved := apptest.Read[apptest.PlatformSale](n.EditSale(sale, window(11*hour, 13*hour)))
		assert.Equal(t, []any{total - 1, at(11 * hour)}, []any{moved.Moved, moved.EnrolUntil})
		assert.Equal(t, total > 3, moved.Campaigns.Behind > 0)
		n.Sound()
		n.Jump(10 * hour)
		seen := n.Promotion(all[0].ID)
		assert.Equal(t, []any{at(11 * hour), at(13 * hour), int64(2)}, []any{seen.StartsAt, seen.EndsAt, seen.Version})
		assert.Equal(t, "not_started", refusal(n, all[0]))
		assert.Nil(t, n.LookUp(all[0])[0].Current)
		n.Edit(seen, promotion.Fields{Title: new("Later")}).Is(http.StatusOK)

		walk(n, 11*hour)
		assert.Zero(t, n.Sale(sale.ID).Campaigns.Behind)
		assert.Equal(t, "starts_at", moveSale(n, sale.ID, window(12*hour, 13*hour)).Refused(http.StatusConflict, "not_editable")[0].Field)
		moveSale(n, sale.ID, window(11*hour, 12*hour)).Is(http.StatusOK)
		n.Jump(12 * hour)
		assert.Equal(t, "ended", refusal(n, all[1]))
		n.At(12 * hour)
		assert.Equal(t, "[updated updated opened updated closed]", history(n, all[0]))
		assert.Equal(t, "[updated opened updated closed]", history(n, all[1]))
		assert.Equal(t, []instant.Time{at(11 * hour)}, times(n, all[1], events.PromotionOpened))
		assert.Equal(t, at(10*hour), n.Promotion(all[2].ID).StartsAt)
		assert.Equal(t, total, n.Sale(sale.ID).Campaigns.ByState.Final)
		moveSale(n, sale.ID, window(11*hour, 14*hour)).Refused(http.StatusConflict, "not_editable")
	})
}

func TestASaleThatIsBroughtForwardSellsAndRemindsByItsNewTimes(t *testing.T) {
	eachSize(t, func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion) {
		edit(n, all[1], promotion.Fields{RemindSeconds: new(int64(600))})
		n.EditSale(sale, promotion.SaleFields{AnnounceAt: new(at(9 * hour))}).Is(http.StatusOK)
		assert.Equal(t, at(hour), apptest.Read[apptest.PlatformSale](moveSale(n, sale.ID, window(2*hour, 3*hour))).AnnounceAt)
		n.Jump(hour)
		assert.Equal(t, at(2*hour), n.LookUp(all[0])[0].Next.StartsAt)
		n.Jump(2 * hour)
		assert.Equal(t, storefront.OfferSelling, n.LookUp(all[0])[0].Current.State)
		n.Buy(all[0], 0)
		pass(n, 3*hour)
		assert.Equal(t, "ending 02:50", reminders(n, all[1]))
	})
}

func TestAMoveIsJudgedAgainstEveryOtherHoldOnItsSKUs(t *testing.T) {
	eachSize(t, func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion) {
		like := func(f promotion.Fields, p promotion.Promotion) promotion.Fields {
			f.Goods[0].SKU = p.Goods[0].SKU
			return f
		}
		evening := n.CreateSale(apptest.Sale(promotion.FlashSale, at(20*hour), at(22*hour))).PlatformSale
		during := func(starts, ends time.Duration, p promotion.Promotion) promotion.Fields {
			return like(apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.GroupBuy, at(starts), at(ends))).PlatformSale), p)
		}
		atNoon, enrolled := n.Create(during(12*hour, 13*hour, all[0])), n.Create(like(apptest.Enrolment(evening), all[1]))
		n.Create(like(apptest.Campaign(at(12*hour), at(day)), all[2])) // An everyday campaign is in no sale's way.
		var offenders [][2]int64
		for _, c := range n.EditSale(sale, window(10*hour, 21*hour)).Refused(http.StatusConflict, "sku_conflict") {
			offenders = append(offenders, [2]int64{c.PromotionID, c.ConflictsWith})
		}
		assert.ElementsMatch(t, [][2]int64{{all[0].ID, atNoon.ID}, {all[1].ID, enrolled.ID}}, offenders)
		require.Equal(t, all[2], n.Promotion(all[2].ID))

		n.EditSale(sale, window(13*hour, 20*hour)).Is(http.StatusOK) // which touches both
		n.Create(during(10*hour, 12*hour, all[2]))
		n.Do("POST /promotions", during(19*hour, day, all[2])).Refused(http.StatusConflict, "sku_conflict")
		n.EditSale(evening, window(19*hour, 22*hour)).Refused(http.StatusConflict, "sku_conflict")
		n.ActOnSale(sale.ID, promotion.Terminate).Is(http.StatusOK)
		n.Create(during(19*hour, day, all[2]))
		n.EditSale(evening, window(19*hour, 22*hour)).Is(http.StatusOK)
	})
}

func TestAPausedSaleSellsNothingAndResumingUndoesOnlyItsOwnPause(t *testing.T) {
	eachSize(t, func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion) {
		n.ActOnSale(sale.ID, promotion.Resume).Refused(http.StatusConflict, "invalid_transition")
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		late := n.Create(apptest.Enrolment(sale))
		n.Jump(10 * hour)
		assert.Equal(t, []string{"paused", "paused"}, []string{refusal(n, all[0]), refusal(n, late)})
		assert.Equal(t, storefront.OfferPaused, n.LookUp(all[0])[0].Current.State)
		n.At(11 * hour)
		require.Zero(t, n.Sale(sale.ID).Campaigns.ByState.Selling)
		n.ActOnSale(sale.ID, promotion.Resume).Is(http.StatusOK)
		placed := n.Place(apptest.Checkout(all[0], 0))
		n.At(11 * hour)
		assert.Equal(t, []instant.Time{at(11 * hour)}, times(n, late, events.PromotionOpened))

		n.Act(all[0].ID, promotion.Pause).Is(http.StatusOK)
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		assert.Equal(t, "paused", refusal(n, late))
		assert.Equal(t, orders.Accepted, n.Pay(placed).Outcome)
		n.Act(late.ID, promotion.Resume).Refused(http.StatusConflict, "invalid_transition")
		n.Act(all[1].ID, promotion.Pause).Is(http.StatusOK)
		n.Approve(campaignsIn(n.Reject(n.Promotion(all[2].ID)))...).Is(http.StatusOK)
		n.ActOnSale(sale.ID, promotion.Resume).Is(http.StatusOK)
		assert.Equal(t, []string{"paused", "paused", "paused", ""}, []string{refusal(n, all[0]), refusal(n, all[1]), refusal(n, all[2]), refusal(n, late)})
		n.At(11 * hour)
		counts := n.Sale(sale.ID).Campaigns
		assert.Equal(t, []int64{3, counts.Total - 3}, []int64{counts.ByState.Paused, counts.ByState.Selling})
		assert.Equal(t, "[updated opened paused resumed]", strings.Replace(history(n, late), " order.placed", "", 1))
	})
}

func TestTerminatingASaleEndsAllItsCampaignsAsItWouldEach(t *testing.T) {
	eachSize(t, func(t *testing.T, n *apptest.Node, sale promotion.PlatformSale, all []promotion.Promotion) {
		n.At(10 * hour)
		paying, unpaid, confirmed := n.Place(apptest.Checkout(all[0], 0)), n.Place(apptest.Checkout(all[1], 0)), n.Buy(all[1], 0)
		n.Do("POST /platform-sales/1/terminate", `{"reason": "a leak"}`).Is(http.StatusOK)
		assert.Equal(t, "ended", refusal(n, all[2]))
		assert.Nil(t, n.LookUp(all[2])[0].Current)
		assert.Equal(t, orders.RefundRequested, n.Pay(paying).Outcome)
		n.At(10*hour + ms)
		assert.Equal(t, []orders.OrderStatus{orders.OrderCancelled, orders.OrderConfirmed}, []orders.OrderStatus{n.Order(unpaid).Status, n.Order(confirmed).Status})
		closed := n.Events("type=promotion.closed")
		require.Len(t, closed, int(n.Sale(sale.ID).Campaigns.Total))
		assert.Equal(t, []any{"terminated", "a leak", at(10 * hour)}, []any{closed[0].Cause, closed[0].Reason, closed[0].OccurredAt})
		n.At(11 * hour) // by when the orders' timeout tasks have found nothing to do
		assert.Empty(t, apptest.All[events.Task](n.Client, "/tasks?state=SCHEDULED"))
	})
}

func TestASaleWritesItsOwnEventsAndIsDeletedOnlyWhenEmpty(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		sale := flashSale(n)
		flashSale(n)
		p := n.Create(apptest.Enrolment(sale))
		read := n.Do("GET /platform-sales/1").Body.String()
		n.Do("PATCH /platform-sales/1", read).Is(http.StatusOK)
		n.Do("PATCH /platform-sales/1", strings.Replace(read, "Double", "Single", 1)).Is(http.StatusOK)
		n.EditSale(sale, window(hour, day)).Refused(http.StatusConflict, "version_conflict")
		moveSale(n, sale.ID, promotion.SaleFields{Kind: new(promotion.Custom)}).Refused(http.StatusConflict, "not_editable")
		moveSale(n, sale.ID, window(day, hour)).Refused(http.StatusUnprocessableEntity, "invalid")
		for _, action := range []promotion.Action{promotion.Pause, promotion.Resume} {
			n.ActOnSale(sale.ID, action).Is(http.StatusOK)
		}
		n.Do("DELETE /platform-sales/1").Refused(http.StatusConflict, "invalid_transition")
		n.Do(fmt.Sprint("DELETE /promotions/", p.ID)).Is(http.StatusNoContent)
		n.ActOnSale(sale.ID, promotion.Terminate).Is(http.StatusOK)
		n.Do("DELETE /platform-sales/1").Is(http.StatusNoContent)
		n.At(0)

		all := n.Events("platform_sale_id=1")
		assert.Equal(t, []events.Type{events.PlatformSaleCreated, events.PlatformSaleUpdated, events.PlatformSalePaused, events.PlatformSaleResumed, events.PlatformSaleTerminated, events.PlatformSaleDeleted}, apptest.Types(all))
		assert.Equal(t, events.Subject{PlatformSaleID: 1}, all[1].Subject)
		assert.Equal(t, map[string]events.Change{"name": {Old: []byte(`"Double 11"`), New: []byte(`"Single 11"`)}}, all[1].Changes)
	})
}

func TestAMoveThatRacesTheStartMovesAllOrNone(t *testing.T) {
	race(t, []string{"200 0 selling", "409 3 selling"}, func(_ *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		sale := a.CreateSale(apptest.Sale(promotion.FlashSale, at(today+hour), at(today+3*hour))).PlatformSale
		var last promotion.Promotion
		for range 3 {
			last = a.Create(apptest.Enrolment(sale))
		}
		var moved apptest.Reply
		a.Race(i, func() { moved = a.EditSale(sale, window(today+2*hour, today+3*hour)) }, func() {
			b.Jump(today + hour)
			refusal(b, last)
			b.At(today + hour)
		})
		a.At(today + hour)
		return fmt.Sprint(moved.Code, " ", a.Sale(sale.ID).Campaigns.ByState.Selling, " selling")
	})
}

func TestAnEnrolmentThatRacesAMoveEndsUpInTheNewWindow(t *testing.T) {
	race(t, []string{"[updated]", "[]"}, func(t *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		sale := a.CreateSale(apptest.Sale(promotion.FlashSale, at(today+hour), at(today+2*hour))).PlatformSale
		var p promotion.Promotion
		a.Race(i, func() { a.EditSale(sale, window(today+3*hour, today+4*hour)).Is(http.StatusOK) }, func() { p = b.Create(apptest.Enrolment(sale)) })
		a.At(today + hour)
		require.Equal(t, at(today+3*hour), a.Promotion(p.ID).StartsAt)
		return history(a, p)
	})
}

func TestOfAMoveAndACampaignThatWantOneSKUOnlyOneGetsIt(t *testing.T) {
	race(t, []string{"200 409", "409 201"}, func(_ *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		sale := a.CreateSale(apptest.Sale(promotion.FlashSale, at(today+hour), at(today+2*hour))).PlatformSale
		other := apptest.Enrolment(a.CreateSale(apptest.Sale(promotion.GroupBuy, at(today+3*hour), at(today+4*hour))).PlatformSale)
		other.Goods[0].SKU = a.Create(apptest.Enrolment(sale)).Goods[0].SKU
		var moved, created apptest.Reply
		a.Race(i, func() { moved = a.EditSale(sale, window(today+3*hour, today+4*hour)) }, func() { created = b.Do("POST /promotions", other) })
		return fmt.Sprint(moved.Code, " ", created.Code)
	})
}

func TestAnEnrolmentThatRacesATerminationIsEndedOrRefused(t *testing.T) {
	race(t, []string{"201", "409"}, func(t *testing.T, i int, today time.Duration, a, b *apptest.Node) string {
		sale := a.CreateSale(apptest.Sale(promotion.FlashSale, at(today+hour), at(today+2*hour))).PlatformSale
		var enrolled apptest.Reply
		a.Race(i, func() { a.ActOnSale(sale.ID, promotion.Terminate).Is(http.StatusOK) }, func() { enrolled = b.Do("POST /promotions", apptest.Enrolment(sale)) })
		a.At(today)
		counts := a.Sale(sale.ID).Campaigns
		require.Equal(t, counts.Total, counts.ByState.Final)
		return fmt.Sprint(enrolled.Code)
	})
}
