package promotion_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestACampaignThatKeepsItsStateStillGetsTheReasonOfItsSalesPause(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	p := n.Create(apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.FlashSale, at(hour), at(day))).PlatformSale))
	pauseAndResume := func(when string) {
		for _, action := range []string{"pause", "resume"} {
			n.Do(fmt.Sprint("POST /platform-sales/", p.PlatformSaleID, "/", action), `{"reason": "`+action+" "+when+`"}`).Is(http.StatusOK)
		}
	}
	pauseAndResume("early")
	n.At(hour)
	n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
	pauseAndResume("late")

	var told []string
	for _, e := range n.Events("type=promotion.updated") {
		told = append(told, e.Reason+" "+string(e.Changes["platform_sale_paused"].New))
	}
	assert.Equal(t, []string{"pause early true", "resume early false", "pause late true", "resume late false"}, told)
	assert.Equal(t, promotion.Paused, n.Promotion(p.ID).State)
	n.Sound()
}

func TestANewSaleMustBeOpenToEnrolmentButAnEditCanCloseIt(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	f := apptest.Sale(promotion.FlashSale, at(hour), at(day))
	sale := n.CreateSale(f)
	for _, closed := range []promotion.Time{at(-day), at(0)} {
		f.EnrolUntil = &closed
		assert.Contains(t, n.Do("POST /platform-sales", f).Is(http.StatusUnprocessableEntity).Problem().Errors[0].Message, "no merchant could enrol")
	}
	n.EditSale(sale.PlatformSale, promotion.SaleFields{EnrolUntil: new(at(0))}).Is(http.StatusOK)
	assert.False(t, n.Sale(sale.ID).Enrolling)
}

func TestARefusalByThePriceCapGivesTheHighestPrice(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		capped := apptest.Sale(promotion.FlashSale, at(hour), at(day))
		capped.MaxPricePercent = new(int64(80))
		sale := n.CreateSale(capped).PlatformSale
		f := apptest.Enrolment(sale)
		f.Goods = []promotion.GoodsFields{{SKU: "T1", Price: 800, ListPrice: new(int64(999))}}
		require.Contains(t, n.Do("POST /promotions", f).Problem().Errors[0].Message, "7.99 CNY for a list price of 9.99 CNY")
		f.Goods[0].Price, f.Currency = 799, new("JPY")
		n.Create(f)
		lowered := n.EditSale(sale, promotion.SaleFields{MaxPricePercent: new(int64(50))})
		assert.Contains(t, lowered.Problem().Errors[0].Message, "499 JPY for a list price of 999 JPY")
	})
}
