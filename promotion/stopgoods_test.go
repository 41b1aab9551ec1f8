package promotion_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// selling is a flash sale of some SKUs, with ten units of each.
func selling(starts, ends time.Duration, skus ...string) promotion.Fields {
	f := apptest.FlashSale(apptest.T(starts), apptest.T(ends))
	f.Goods = nil
	for _, sku := range skus {
		f.Goods = append(f.Goods, promotion.GoodsFields{SKU: sku, Price: 990, Quota: 10})
	}
	return f
}

func TestAStoppedSKUIsFreeAndNoEditOrCopyBringsItBack(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	merchant := n.As(auth.Merchant, "m-1")
	p := merchant.Create(selling(time.Hour, 2*time.Hour, "A", "B"))
	stopped := apptest.Read[promotion.Promotion](merchant.StopGoods(p.ID, promotion.Stop{SKU: "A"}))
	require.Equal(t, p.Version+1, stopped.Version)
	require.True(t, stopped.Goods[0].Stopped)
	require.Equal(t, promotion.Approved, merchant.Create(selling(0, 100*time.Hour, "A")).Review)

	patch, read := fmt.Sprint("PATCH /promotions/", p.ID), n.Do(fmt.Sprint("GET /promotions/", p.ID)).Body.String()
	n.Do(patch, read).Is(http.StatusOK)
	n.Do(patch, strings.Replace(read, `"stopped":true`, `"stopped":false`, 1)).Refused(http.StatusUnprocessableEntity, "invalid")
	n.Do(patch, strings.Replace(read, `"quota":10`, `"quota":20`, 1)).Refused(http.StatusConflict, "stopped")
	n.Edit(stopped, promotion.Fields{Goods: selling(0, 0, "B").Goods}).Refused(http.StatusConflict, "stopped")
	n.Edit(stopped, promotion.Fields{Goods: selling(0, 0, "C", "B", "A").Goods}).Is(http.StatusOK)
	n.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, EndsBySeconds: 60}).Is(http.StatusOK)
	require.True(t, n.Promotion(p.ID).Goods[2].Stopped)

	repeat := fmt.Sprintf("POST /promotions/%d/repeat", p.ID)
	copies := apptest.Read[apptest.Page[promotion.Promotion]](n.Do(repeat, promotion.Repeat{Cron: "0 10 * * *", Count: 1}))
	require.Len(t, copies.Items[0].Goods, 2)
	merchant.StopGoods(p.ID, promotion.Stop{SKU: "B"}).Is(http.StatusOK)
	merchant.StopGoods(p.ID, promotion.Stop{SKU: "C"}).Is(http.StatusOK)
	n.Do(repeat, promotion.Repeat{Cron: "0 20 * * *", Count: 1}).Refused(http.StatusConflict, "stopped")
	n.Sound()
}

func TestOnlyOpsStopAReviewedSKUWhichThenOutranksNothingAndStaysFlagged(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	merchant, everyday := n.As(auth.Merchant, "m-1"), n.Create(selling(0, time.Hour, "A"))
	enrol := func(starts, ends time.Duration) (apptest.PlatformSale, promotion.Promotion) {
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(starts), apptest.T(ends)))
		f := apptest.Enrolment(sale.PlatformSale)
		f.Goods[0].SKU = "A"
		return sale, n.Create(f)
	}
	sale, p := enrol(0, time.Hour)
	enrol(2*time.Hour, 3*time.Hour)
	n.Do("POST /orders", apptest.Checkout(everyday, 0)).Refused(http.StatusConflict, "outranked")

	stop := promotion.Stop{SKU: "A"}
	merchant.StopGoods(p.ID, stop).Refused(http.StatusForbidden, "forbidden")
	merchant.StopGoods(everyday.ID, promotion.Stop{SKU: "A", CancelOrders: true}).Refused(http.StatusForbidden, "forbidden")
	n.As(auth.Merchant, "m-2").StopGoods(everyday.ID, stop).Refused(http.StatusNotFound, "not_found")
	n.StopGoods(p.ID, promotion.Stop{SKU: "a"}).Refused(http.StatusUnprocessableEntity, "invalid")
	require.Equal(t, p.ID, n.LookUp(p)[0].Current.PromotionID)

	n.StopGoods(p.ID, stop).Is(http.StatusOK)
	require.Equal(t, everyday.ID, n.LookUp(p)[0].Current.PromotionID)
	n.Place(apptest.Checkout(everyday, 0))
	n.EditSale(sale.PlatformSale, promotion.SaleFields{EndsAt: new(apptest.T(3 * time.Hour))}).Is(http.StatusOK)
	n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
	n.Act(p.ID, promotion.Resume).Is(http.StatusOK)
	require.Equal(t, promotion.Pending, merchant.Create(selling(5*time.Hour, 6*time.Hour, "A")).Review)
	n.Sound()

	n.Jump(time.Hour)
	n.StopGoods(everyday.ID, stop).Refused(http.StatusConflict, "invalid_transition")
}

func TestAPlatformSalesCapPassesOverAStoppedSKU(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(time.Hour))).PlatformSale
	f := apptest.Enrolment(sale)
	f.Goods = []promotion.GoodsFields{{SKU: "DEAR", Price: 990}, {SKU: "CHEAP", Price: 1, ListPrice: new(int64(2)), Quota: 10}}
	p, half := n.Create(f), promotion.SaleFields{MaxPricePercent: new(int64(50))}
	n.EditSale(sale, half).Refused(http.StatusUnprocessableEntity, "invalid")
	n.StopGoods(p.ID, promotion.Stop{SKU: "DEAR"}).Is(http.StatusOK)
	n.EditSale(sale, half).Is(http.StatusOK)
	n.AddStock(p.ID, "CHEAP", 1).Is(http.StatusOK)
	n.Sound()
}

func TestTwoPeopleWhoEachAddStockAddBothAndARepeatAddsNothing(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.MySQL(t))
	p, merchant := n.Create(selling(0, time.Hour, "A")), n.Peer().As(auth.Merchant, "m-1")
	for round := range 6 {
		var first, second apptest.Reply
		n.Race(round, func() { first = n.AddStock(p.ID, "A", 50) }, func() { second = merchant.AddStock(p.ID, "A", 50) })
		first.Is(http.StatusOK)
		second.Is(http.StatusOK)
	}
	for range 2 {
		merchant.WithHeader("Idempotency-Key", "once").AddStock(p.ID, "A", 5).Is(http.StatusOK)
	}
	added := n.Promotion(p.ID)
	require.EqualValues(t, 615, added.Goods[0].Quota)
	require.Equal(t, p.Version+13, added.Version)
}

func TestAddingStockIsRefusedWhereItMakesNoSense(t *testing.T) {
	t.Parallel()
	n, f := apptest.New(t, testenv.AnyStore(t)), selling(0, time.Hour, "A", "STOPPED", "ENDLESS")
	f.Goods[2].Quota = 0
	p, merchant := n.Create(f), n.As(auth.Merchant, "m-1")
	f.Goods[0].Quota = 5
	n.Edit(p, promotion.Fields{Goods: f.Goods}).Is(http.StatusOK)
	n.StopGoods(p.ID, promotion.Stop{SKU: "STOPPED"}).Is(http.StatusOK)
	before := n.Promotion(p.ID)

	n.AddStock(p.ID, "STOPPED", 1).Refused(http.StatusConflict, "stopped")
	n.AddStock(p.ID, "ENDLESS", 1).Refused(http.StatusConflict, "not_editable")
	n.AddStock(p.ID, "OTHER", 1).Refused(http.StatusUnprocessableEntity, "invalid")
	for _, units := range []int64{0, -1, 1_000_000_000} {
		require.Equal(t, "units", n.AddStock(p.ID, "A", units).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
	}
	require.Equal(t, "sku was lowered by ops, so only ops can raise it", merchant.AddStock(p.ID, "A", 1).Refused(http.StatusConflict, "not_editable")[0].Message)
	n.As(auth.Merchant, "m-2").AddStock(p.ID, "A", 1).Refused(http.StatusNotFound, "not_found")
	require.Equal(t, before, n.Promotion(p.ID))
	n.Jump(time.Hour)
	n.AddStock(p.ID, "A", 1).Refused(http.StatusConflict, "not_editable")
}
