package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

const tieredTeas = "T1 2:990/790 5:790/0 10:590 T2 2:500 5:400 10:300"

// tiered is a campaign for new buyers that has yet to open, with the tieredTeas.
func tiered() promotion.Fields {
	f := apptest.Campaign(apptest.T(time.Hour), apptest.T(day))
	f.NewBuyersOnly, f.Goods = new(true), []promotion.GoodsFields{
		{SKU: "T1", Price: 990, LeaderPrice: new(int64(790)), Tiers: promotion.Tiers{{TeamSize: 5, Price: 790, LeaderPrice: new(int64(0))}, {TeamSize: 10, Price: 590}}},
		{SKU: "T2", Price: 500, Tiers: promotion.Tiers{{TeamSize: 5, Price: 400}, {TeamSize: 10, Price: 300}}},
	}
	return f
}

// tiersOf writes each SKU's tiers, as size:price/leader's price.
func tiersOf(p promotion.Promotion) string {
	var words []string
	for _, g := range p.Goods {
		words = append(words, g.SKU)
		for _, tier := range g.AllTiers(p.TeamSize) {
			words = append(words, fmt.Sprint(tier.TeamSize, ":", tier.Price))
			if tier.LeaderPrice != nil {
				words[len(words)-1] += fmt.Sprint("/", *tier.LeaderPrice)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestTiersAreAddedPreviewedAndSavedWithNoScript(t *testing.T) {
	const path = "/campaigns/new"
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	got := v.post(path, campaignForm(v, "starts_at", "2041-01-01 10:00", "new_buyers_only", "yes", "goods[0].leader_price", "0", "add_tier", "yes"))
	require.Equal(t, "9.90", got.form().Get("goods[0].tiers[0].price"))
	filled := got.form("tiers[0].team_size", "5", "goods[0].tiers[0].price", "7.90", "goods[0].tiers[0].leader_price", "5.90", "preview", "prices")
	got = v.post(path, filled).is(http.StatusOK).says("The leader pays A joiner pays TEA 2 CN¥0.00 CN¥9.90 TEA 5 CN¥5.90 CN¥7.90")
	require.Empty(t, s.Events(""))

	v.next(v.post(path, got.form())).says("teams of 2: CN¥9.90 leader CN¥0.00 teams of 5: CN¥7.90 leader CN¥5.90", "New buyers only", "Time to fill a team 1 d")
	v.next(v.submit(firstEdit, firstEdit, "goods[0].leader_price", "", "new_buyers_only", "no", "team_ttl_seconds", "")).
		says("CN¥9.90 (leader CN¥0.00) · teams of 5: CN¥7.90 (leader CN¥5.90) → CN¥9.90 · teams", "New buyers only → Anyone", "1 d → Until the end")
}

func TestAMistakeInATierStandsAtItsInputOnce(t *testing.T) {
	s := oneSite(t)
	s.Create(tiered())
	v := s.signedIn(auth.Ops)
	form := v.get(firstEdit)
	for _, c := range [][3]string{
		{"tiers[1].team_size", "5", "Team size, tier 3 : Must be larger than the 5 of the tier before it"},
		{"tiers[0].team_size", "", "Team size, tier 2 : Is required"},
		{"goods[1].tiers[0].price", "", "Price, tier 2, line 2 : Is required"},
		{"goods[1].tiers[0].price", "6", "Price, tier 2, line 2 : Must not be above the price of the tier before it"},
		{"goods[0].tiers[1].leader_price", "6", "Leader's price, tier 3, line 1 : Must be from 0.00 to 5.90"},
	} {
		got := v.post(firstEdit, form.form(c[0], c[1])).says(c[2])
		assert.Contains(t, c[2], got.errorAt(c[0]))
		assert.Equal(t, 1, strings.Count(got.main(), `<li><a href="#input-`), c[2])
	}
}

func TestACopyAndAnEditOfAnOpenedCampaignKeepItsTiers(t *testing.T) {
	s := oneSite(t)
	s.Create(tiered())
	v := s.signedIn(auth.Merchant, "m-1")
	v.submit("/campaigns/new?like=1", "/campaigns/new", "starts_at", "2041-01-01 10:00", "ends_at", "2041-01-02 10:00").is(http.StatusSeeOther)

	late := v.post(firstEdit, v.get(firstEdit).form("remove_tier", "0")).form("new_buyers_only", "no", "goods[1].quota", "50")
	s.At(time.Hour)
	opened := v.post(firstEdit, late).says("New buyers only", "Tiers Team size, tier 2: 10 → Team size, tier 2: 5 · Team size, tier 3: 10")
	require.NotContains(t, opened.text(), "Remove this tier")
	v.post(firstEdit, opened.form()).is(http.StatusSeeOther)
	require.EqualValues(t, 50, s.Promotion(1).Goods[1].Quota)
	for _, p := range []promotion.Promotion{s.Promotion(1), s.Promotion(2)} {
		assert.Equal(t, tieredTeas, tiersOf(p))
		assert.True(t, p.NewBuyersOnly)
	}
}

func TestTwoEditsOfTiersAreMergedBySize(t *testing.T) {
	removeFive, repriceFive := []string{"remove_tier", "0"}, []string{"goods[1].tiers[0].leader_price", "1"}
	for name, c := range map[string]struct {
		theirs, mine   []string
		answer, result string
	}{
		"two prices": {theirs: []string{"goods[0].tiers[0].price", "7"}, mine: repriceFive, result: "T1 2:990/790 5:700/0 10:590 T2 2:500 5:400/100 10:300"},
		"a removal, and the next tier's price": {
			theirs: removeFive, mine: []string{"goods[1].tiers[1].price", "2"}, result: "T1 2:990/790 10:590 T2 2:500 10:200",
		},
		"their removal, and its price": {theirs: removeFive, mine: repriceFive, answer: "mine", result: "T1 2:990/790 5:790/0 10:590 T2 2:500 5:400/100 10:300"},
		"my removal, and its price":    {theirs: repriceFive, mine: removeFive, answer: "mine", result: "T1 2:990/790 10:590 T2 2:500 10:300"},
		"two sizes": {
			theirs: []string{"tiers[0].team_size", "6"}, mine: []string{"tiers[0].team_size", "7"},
			answer: "theirs", result: "T1 2:990/790 6:790/0 10:590 T2 2:500 6:400 10:300",
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := oneSite(t)
			s.Create(tiered())
			v := s.signedIn(auth.Ops)
			typed := func(pairs []string) url.Values {
				if pairs[0] == "remove_tier" {
					return v.submit(firstEdit, firstEdit, pairs...).form()
				}
				return v.get(firstEdit).form(pairs...)
			}
			mine := typed(c.mine)
			v.post(firstEdit, typed(c.theirs)).is(http.StatusSeeOther)
			merged := v.post(firstEdit, mine).says("Not saved")
			require.Equal(t, c.answer != "", strings.Contains(merged.text(), "Which should stay? Tiers"), merged.text())
			require.NotContains(t, merged.main(), "choice[1]")
			v.post(firstEdit, merged.form("choice[0]", c.answer)).is(http.StatusSeeOther)
			assert.Equal(t, c.result, tiersOf(s.Promotion(1)))
		})
	}
}

func TestAFormHoldsAThousandSKUsInFiveTiers(t *testing.T) {
	s := slowSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	form := campaignForm(v)
	for i := range 1000 {
		line := fmt.Sprintf("goods[%d].", i)
		form.Set(line+"sku", fmt.Sprint("T", i))
		form.Set(line+"price", "9")
		for n := range promotion.MaxTiers {
			tier := fmt.Sprintf("tiers[%d].", n)
			form.Set(tier+"team_size", fmt.Sprint(n+3))
			form.Set(line+tier+"price", fmt.Sprint(8-n))
			form.Set(line+tier+"leader_price", "1")
		}
	}
	v.post("/campaigns/new", form).is(http.StatusSeeOther)
	require.Contains(t, tiersOf(s.Promotion(1)), "T999 2:900 3:800/100 4:700/100 5:600/100 6:500/100")
}

func TestAReviewerSeesEveryTierAndWhatHasChangedInThem(t *testing.T) {
	s := oneSite(t, "review-merchants", "true")
	s.Approve(s.As(auth.Merchant, "m-1").Create(tiered())).Is(http.StatusOK)
	merchant := s.signedIn(auth.Merchant, "m-1")
	merchant.next(merchant.submit(firstEdit, firstEdit, "goods[1].tiers[1].leader_price", "0")).says("It now waits for review")
	s.signedIn(auth.Ops).get("/review").says("New buyers only", "teams of 2: CN¥9.90 leader CN¥7.90 teams of 5: CN¥7.90 leader CN¥0.00 teams of 10: CN¥5.90",
		"teams of 10: CN¥3.00 → CN¥5.00 · teams of 5: CN¥4.00 · teams of 10: CN¥3.00 (leader CN¥0.00)")
}

func TestAnOrderShowsItsTierAndItsCampaignTheUnitsHeld(t *testing.T) {
	s := oneSite(t)
	checkout := apptest.Checkout(s.Create(tiered()), 0)
	s.At(time.Hour)
	checkout.TeamSize = 5
	v := s.signedIn(auth.Ops)
	v.get("/order?no=" + url.QueryEscape(s.Place(checkout).OrderNo)).says("Unit price CN¥7.90 teams of 5 Leader's discount CN¥7.90")
	v.get("/campaigns/1").says("Units held for teams: 4")
}

func TestATierThatIsBeingTypedSurvivesBackAndAChangeOfLanguage(t *testing.T) {
	s := slowSite(t)
	s.teas()
	b := s.browseAs(s.user("ops", auth.Ops))
	b.open(firstEdit)
	b.follow("#add-tier")
	b.until(`document.activeElement.name === "tiers[0].team_size"`)
	b.do(chromedp.KeyEvent("5"))
	b.sees(".tier", "Tier 2 · 5 people")
	b.click("[data-more]")
	b.fill("goods[3].sku", "T3", "goods[3].price", "3", "goods[3].tiers[0].price", "2", "goods[0].tiers[0].leader_price", "0")
	b.menu("[data-language]")
	b.menu(`[href="/calendar"]`)
	b.back()
	b.until(`document.querySelector("[name='goods[3].tiers[0].price']")?.value === "2"`)

	b.follow("#preview")
	b.sees("#prices", "团长应付")
	b.typeInto("goods[2].tiers[0].leader_price", "1")
	require.Empty(t, b.text("#prices"), "the preview is out of date")
	b.load(chromedp.KeyEvent(kb.Enter))
	require.Equal(t, "T1 2:990 5:990/0 T2 2:500 5:500 T3 2:300 5:200/100", tiersOf(s.Promotion(1)))
}
