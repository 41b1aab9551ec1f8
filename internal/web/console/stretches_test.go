package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestAMerchantIsToldOnEnrollingAndSeesTheStretch(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(0), apptest.T(30*day))
	f.Goods[0].SKU = "<TEA>"
	s.Create(f)
	s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(10*time.Hour), apptest.T(12*time.Hour)))
	v := s.signedIn(auth.Merchant, "m-1")
	told := v.submit("/campaigns/new?platform_sale_id=1", "/campaigns/new", "name", "Tea at ten", "goods[0].sku", "<TEA>", "goods[0].price", "5").
		says(`"<TEA>" is also in an everyday campaign, which gives way`, "See campaign 1")
	const stretch = "2040-11-11 10:00 → 2040-11-11 12:00 · <TEA>"
	v.next(v.post("/campaigns/new", told.form("warned", told.find(`name="warned" value="(.*?)"`)))).says("an everyday campaign gives way", "<TEA> · once ops approve")

	s.Approve(s.Promotion(2)).Is(http.StatusOK)
	v.get("/campaigns/1").says("a platform sale comes first", stretch+" · See campaign 2")
	v.get("/calendar").says("Gives way to a platform sale: " + stretch)
	assert.NotContains(t, v.get("/calendar?span=day&day=2040-11-12").says("Tea").text(), "Gives way")
	s.Jump(12 * time.Hour)
	assert.NotContains(t, s.signedIn(auth.Ops).get("/campaigns/1").is(http.StatusOK).text(), "comes first")
}
