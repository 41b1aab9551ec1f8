package promotion_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func withSKUs(f promotion.Fields, skus ...string) promotion.Fields {
	f.Goods = nil
	for _, sku := range skus {
		f.Goods = append(f.Goods, promotion.GoodsFields{SKU: sku, Price: 990})
	}
	return f
}

func TestASKUCanBeInOneCampaignOfEachRankAtATime(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		sale := flashSale(n)
		everyday, enrolled := n.Create(tea(0, day)), n.Create(withSKUs(apptest.Enrolment(sale), "TEA"))
		for other, f := range map[int64]promotion.Fields{everyday.ID: tea(11*hour, 2*day), enrolled.ID: withSKUs(apptest.Enrolment(flashSale(n)), "TEA")} {
			causes := n.Do("POST /promotions", f).Refused(http.StatusConflict, "sku_conflict")
			require.Len(t, causes, 1)
			assert.Equal(t, other, causes[0].ConflictsWith)
		}
	})
}

func TestBothCampaignsShowTheirStretchForAsLongAsItMayCome(t *testing.T) {
	withMerchant(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		sale, theirs := flashSale(n), tea(0, day)
		theirs.MerchantID = new("m-2")
		everyday, unrelated := merchant.Create(withSKUs(tea(0, 11*hour), "POT", "TEA", "CUP")), n.Create(theirs)
		reply := merchant.WithHeader("Idempotency-Key", "a").Do("POST /promotions", withSKUs(apptest.Enrolment(sale), "LID", "TEA", "CUP"))
		assert.Equal(t, []string{"outranks goods[1].sku", "outranks goods[2].sku"}, warnings(reply))
		assert.Equal(t, everyday.ID, apptest.Read[struct{ Warnings []problem.Cause }](reply).Warnings[0].ConflictsWith)
		assert.Equal(t, reply.Body.String(), merchant.WithHeader("Idempotency-Key", "a").Do("POST /promotions", withSKUs(apptest.Enrolment(sale), "LID", "TEA", "CUP")).Body.String())
		enrolled := campaignIn(reply)

		shows := func(want ...promotion.Stretch) {
			t.Helper()
			listed := apptest.All[promotion.Promotion](merchant, "/promotions")
			for i := range want {
				want[i].PromotionID, want[i].SKUs = enrolled.ID, []string{"TEA", "CUP"}
			}
			assert.Equal(t, want, n.Promotion(everyday.ID).OutrankedBy)
			assert.Equal(t, want, listed[0].OutrankedBy)
			for i := range want {
				want[i].PromotionID = everyday.ID
			}
			assert.Equal(t, want, n.Promotion(enrolled.ID).Outranks)
			assert.Equal(t, want, listed[1].Outranks)
			assert.Empty(t, n.Promotion(unrelated.ID).OutrankedBy)
		}
		shows(promotion.Stretch{StartsAt: at(10 * hour), EndsAt: at(11 * hour), Pending: true})
		enrolled = campaignsIn(n.Reject(enrolled))[0]
		shows()
		assert.Equal(t, campaignsIn(n.Approve(enrolled))[0], n.Promotion(enrolled.ID))
		moveSale(n, sale.ID, window(2*hour, 3*hour)).Is(http.StatusOK)
		shows(promotion.Stretch{StartsAt: at(2 * hour), EndsAt: at(3 * hour)})

		assert.Equal(t, campaignIn(n.Act(everyday.ID, promotion.Pause)), n.Promotion(everyday.ID))
		for _, p := range []promotion.Promotion{everyday, enrolled} {
			assert.Equal(t, n.Promotion(p.ID), campaignIn(sendBack(t, n, fmt.Sprint("/promotions/", p.ID))("")))
		}
		for _, e := range n.Events("") {
			assert.NotContains(t, string(e.Data), "outrank")
		}
		moveSale(n, sale.ID, window(11*hour, 12*hour)).Is(http.StatusOK)
		shows()
		assert.Equal(t, []string{"outranked goods[1].sku", "outranked goods[2].sku"}, warnings(n.Edit(n.Promotion(everyday.ID), promotion.Fields{EndsAt: new(at(day))})))
		flashSale(n)
		n.ActOnSale(sale.ID, promotion.Terminate).Is(http.StatusOK)
		shows()
	})
}

func TestAnImportWarnsOfEachNewStretchWithAFewQueries(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		sale := flashSale(n)
		n.Create(withSKUs(apptest.Enrolment(sale), "TEA"))
		rows := func(r apptest.Reply) (all []string) {
			for _, w := range apptest.Read[struct{ Warnings []problem.Cause }](r).Warnings {
				all = append(all, fmt.Sprint(w.Code, " ", w.Field, " ", w.Row))
			}
			return all
		}
		sheet := fmt.Sprintf("name,sku,price,platform_sale_id,team_size,ends_at\nTea,TEA,1,,2,%s\nCups,CUP,1,,2,%[1]s\nCups at ten,CUP,1,%d,,\n", at(day), sale.ID)
		for _, query := range []string{"&dry_run=true", ""} {
			assert.Equal(t, []string{"outranked sku 2", "outranked sku 3", "outranks sku 4"}, rows(n.Do("POST /promotions/import?merchant_id=m-1"+query, sheet)))
		}
		exported := strings.ReplaceAll(n.Do("GET /promotions/export").Body.String(), "Cups", "Mugs")
		assert.Empty(t, rows(n.Do("POST /promotions/import", exported)), "the stretches are not new")

		sheet = "name,sku,price\n"
		for i := range 301 {
			sheet += fmt.Sprintf("Pot %d,POT-%[1]d,1\n", i)
		}
		sent := n.Statements()
		assert.Empty(t, rows(n.Do(fmt.Sprint("POST /promotions/import?dry_run=true&merchant_id=m-1&platform_sale_id=", sale.ID), sheet)))
		assert.Less(t, sent.Load(), int64(30))
	})
}
