package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// teas is a campaign that has yet to open, with the SKUs T1 and T2.
func (s site) teas() promotion.Promotion {
	f := apptest.Campaign(apptest.T(time.Hour), apptest.T(day))
	f.Goods = []promotion.GoodsFields{{SKU: "T1", Price: 990}, {SKU: "T2", Price: 500}}
	return s.Create(f)
}

// brief is what the tests of merges look at.
func brief(p promotion.Promotion) string {
	text := fmt.Sprint(p.StartsAt.Std().Format("15:04"), " ", p.TimeZone, " ", p.Currency)
	for _, g := range p.Goods {
		text += fmt.Sprintf(" %s:%d/%d", g.SKU, g.Price, g.Quota)
	}
	return text
}

func TestTwoEditsAreMergedByFieldAndBySKUAndColumn(t *testing.T) {
	const first, second, third = "goods[0].", "goods[1].", "goods[2]."
	removeFirst := []string{first + "sku", "", first + "price", "", first + "list_price", ""}
	for name, c := range map[string]struct {
		theirs, mine []string
		// asked is what a clash shows. Then there is a result for each answer.
		asked, result, ifTheirs string
	}{
		"a price and a new SKU, and a quota": {
			theirs: []string{first + "price", "8.80", third + "sku", "T3", third + "price", "3"}, mine: []string{second + "quota", "50"},
			result: "01:00 UTC CNY T1:880/0 T2:500/50 T3:300/0",
		},
		"two columns of one SKU":   {theirs: []string{first + "price", "8.80"}, mine: []string{first + "quota", "5"}, result: "01:00 UTC CNY T1:880/5 T2:500/0"},
		"a removal, and the next":  {theirs: removeFirst, mine: []string{second + "quota", "50"}, result: "01:00 UTC CNY T2:500/50"},
		"my removal, and the next": {theirs: []string{second + "quota", "50"}, mine: removeFirst, result: "01:00 UTC CNY T2:500/50"},
		"the same, spelled apart":  {theirs: []string{first + "price", "8.80"}, mine: []string{first + "price", "¥8.8"}, result: "01:00 UTC CNY T1:880/0 T2:500/0"},
		"zone and start, and the end": {
			theirs: []string{"time_zone", "Asia/Tokyo", "starts_at", "2040-11-11 12:00", "ends_at", "2040-11-12 09:00"}, mine: []string{"ends_at", "2040-11-13 00:00"},
			result: "03:00 Asia/Tokyo CNY T1:990/0 T2:500/0",
		},
		"one price": {
			theirs: []string{first + "price", "8.80"}, mine: []string{first + "price", "7.70"}, asked: "T1 · Price Yours: 7.70 Theirs: 8.80",
			result: "01:00 UTC CNY T1:770/0 T2:500/0", ifTheirs: "01:00 UTC CNY T1:880/0 T2:500/0",
		},
		"a removal, and its quota": {
			theirs: removeFirst, mine: []string{first + "quota", "5"}, asked: "Quota: 5 · SKU: T1 Theirs: none",
			result: "01:00 UTC CNY T2:500/0 T1:990/5", ifTheirs: "01:00 UTC CNY T2:500/0",
		},
		"two zones for the same instants": {
			theirs: []string{"time_zone", "Asia/Tokyo", "starts_at", "2040-11-11 10:00", "ends_at", "2040-11-12 09:00"},
			mine:   []string{"time_zone", "Asia/Shanghai", "starts_at", "2040-11-11 09:00", "ends_at", "2040-11-12 08:00"}, asked: "Yours: Asia/Shanghai Theirs: Asia/Tokyo",
			result: "01:00 Asia/Shanghai CNY T1:990/0 T2:500/0", ifTheirs: "01:00 Asia/Tokyo CNY T1:990/0 T2:500/0",
		},
	} {
		for answer, want := range map[string]string{"mine": c.result, "theirs": c.ifTheirs} {
			if want == "" {
				continue
			}
			t.Run(name+"/"+answer, func(t *testing.T) {
				s, edit := oneSite(t), "/campaigns/1/edit"
				s.teas()
				me, them := s.signedIn(auth.Merchant, "m-1"), s.signedIn(auth.Ops)
				mine := me.get(edit).form(c.mine...)
				them.submit(edit, edit, c.theirs...).is(http.StatusSeeOther)
				merged := me.post(edit, mine).says("Not saved", c.asked)
				if c.asked != "" {
					merged = me.post(edit, merged.form()).is(http.StatusUnprocessableEntity).says("Is required", c.asked)
				}
				me.post(edit, merged.form("choice[0]", answer)).is(http.StatusSeeOther)
				assert.Equal(t, want, brief(s.Promotion(1)))
			})
		}
	}
}

func TestMyPriceIsNotSavedInTheirCurrency(t *testing.T) {
	s, edit := oneSite(t), "/campaigns/1/edit"
	s.teas()
	v := s.signedIn(auth.Ops)
	mine := v.get(edit).form("goods[2].sku", "T3", "goods[2].price", "3")
	v.submit(edit, edit, "currency", "USD").is(http.StatusSeeOther)
	require.Contains(t, v.post(edit, v.post(edit, mine).form()).errorAt("goods[2].price"), "the campaign's currency is USD")
}

func TestAPauseMeanwhileDoesNotHoldUpAnEdit(t *testing.T) {
	s, edit := oneSite(t), "/campaigns/1/edit"
	s.teas()
	s.At(time.Hour)
	v := s.signedIn(auth.Ops)
	mine := v.get(edit).form("title", "Fresh")
	s.Act(1, promotion.Pause).Is(http.StatusOK)
	v.next(v.post(edit, mine)).says("Saved.", "Fresh")
}

func TestAllMistakesAreToldAtOnceAndInTheFormsUnits(t *testing.T) {
	s := oneSite(t)
	s.teas()
	v := s.signedIn(auth.Merchant, "m-1")
	got := v.post("/campaigns/new", campaignForm(v, "team_size", "1", "limit_per_order", "lots", "pay_timeout_seconds", "0",
		"goods[0].sku", "T1", "goods[0].price", "0"))
	for name, want := range map[string]string{
		"team_size": "Must be from 2 to 10000", "limit_per_order": "whole number", "pay_timeout_seconds": "Must be from 1 s to 3,650 d",
		"goods[0].sku": "is in campaign 1", "goods[0].price": "Must be from 0.01 to 10000000000.00",
	} {
		assert.Contains(t, got.errorAt(name), want)
	}
	require.Equal(t, "Is required", v.submit("/campaigns/1/edit", "/campaigns/1/edit", "starts_at", "").errorAt("starts_at"))
}

func TestOpsAreAskedAboutAMerchantThatHasNoCampaign(t *testing.T) {
	s := oneSite(t)
	s.teas()
	v := s.signedIn(auth.Ops)
	v.post("/campaigns/new", campaignForm(v, "merchant_id", "m-1")).is(http.StatusSeeOther)
	asked := v.post("/campaigns/new", campaignForm(v, "merchant_id", "M-1")).says(`The merchant "M-1" has no campaign yet`)
	v.post("/campaigns/new", asked.form()).says("has no campaign yet")
	require.Len(t, s.Events("type=promotion.created"), 2)
	v.next(v.post("/campaigns/new", asked.form("new_merchant", "M-1"))).says("has been created", "M-1")
}

func TestTheEditOfADeletedCampaignCanBeSavedAsANewOne(t *testing.T) {
	s := oneSite(t)
	s.teas()
	v := s.signedIn(auth.Merchant, "m-1")
	mine := v.get("/campaigns/1/edit").form("title", "An hour's work")
	s.As(auth.Merchant, "m-1").Do("DELETE /promotions/1").Is(http.StatusNoContent)
	v.next(v.post("/campaigns/new", v.post("/campaigns/1/edit", mine).says("it has gone meanwhile").form())).says("has been created", "An hour's work")
}
