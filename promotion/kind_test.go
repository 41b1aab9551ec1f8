package promotion_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestEveryKindHasTheOneLifecycle(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		var all []promotion.Promotion
		for _, of := range []func(_, _ instant.Time) promotion.Fields{apptest.Campaign, apptest.FlashSale, apptest.Custom} {
			all = append(all, n.Create(of(at(hour), at(2*hour))))
		}
		walk(n, hour, 2*hour)
		for i, p := range all {
			assert.Equal(t, promotion.Kinds()[i], n.Promotion(p.ID).Kind)
			assert.Equal(t, []instant.Time{at(hour)}, times(n, p, events.PromotionOpened))
			assert.Equal(t, []instant.Time{at(2 * hour)}, times(n, p, events.PromotionClosed))
		}
	})
}

func TestASettingThatMeansNothingForTheKindIsRefusedUnlessItIsZero(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		body := func(kind promotion.Kind, more string) string {
			return fmt.Sprintf(`{"merchant_id": "m-1", "name": "Tea", "ends_at": %q, "kind": %q, %s}`, at(hour), kind, more)
		}
		const goods = `"goods": [{"sku": "A", "price": 1}]`
		for _, c := range []struct {
			kind        promotion.Kind
			more, field string
		}{
			{promotion.FlashSale, goods + `, "team_size": 2`, "team_size"},
			{promotion.FlashSale, goods + `, "team_ttl_seconds": 60`, "team_ttl_seconds"},
			{promotion.FlashSale, goods + `, "team_remind_seconds": 60`, "team_remind_seconds"},
			{promotion.FlashSale, goods + `, "virtual_fill_min": 1`, "virtual_fill_min"},
			{promotion.FlashSale, `"goods": []`, "goods"},
			{promotion.GroupBuy, goods + `, "team_size": 1`, "team_size"},
			{promotion.Custom, goods, "goods"},
			{promotion.Custom, `"pay_timeout_seconds": 60`, "pay_timeout_seconds"},
			{promotion.Custom, `"limit_per_buyer": 1`, "limit_per_buyer"},
			{"auction", goods, "kind"},
		} {
			assert.Equal(t, c.field, n.Do("POST /promotions", body(c.kind, c.more)).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		}
		for kind, more := range map[promotion.Kind]string{promotion.FlashSale: goods + `, "team_size": 0`, promotion.Custom: `"goods": [], "pay_timeout_seconds": 0`} {
			created := n.Do("POST /promotions", body(kind, more)).Is(http.StatusCreated)
			assert.Regexp(t, `"team_size":0,.*"goods":\[`, created.Body.String())
			p := apptest.Read[promotion.Promotion](created)
			assert.JSONEq(t, created.Body.String(), n.Do(fmt.Sprint("PATCH /promotions/", p.ID), created.Body.String()).Body.String())
			n.Edit(p, promotion.Fields{Kind: new(promotion.GroupBuy)}).Refused(http.StatusConflict, "not_editable")
		}
	})
}

func TestMetadataComesBackWholeAndItsSpellingIsNoEdit(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		const rule = `{"save":12345678901234567890.10,"tags":["<茶>",{"a":null}]}`
		f := apptest.Custom(at(hour), at(2*hour))
		f.Metadata = new(promotion.Metadata(rule))
		p := n.Create(f)
		assert.Equal(t, promotion.Metadata(rule), n.Promotion(p.ID).Metadata)
		n.At(hour)
		assert.Contains(t, string(n.Events("type=promotion.opened")[0].Data), "12345678901234567890.10")

		patch := func(metadata string) apptest.Reply {
			return n.Do(fmt.Sprint("PATCH /promotions/", p.ID), fmt.Sprintf(`{"version": %d, "metadata": %s}`, n.Promotion(p.ID).Version, metadata))
		}
		patch(`{"tags": ["\u003c茶>", {"a": null}], "save": 12345678901234567890.10}`).Is(http.StatusOK)
		assert.Empty(t, n.Events("type=promotion.updated"))
		for wrong, says := range map[string]string{
			`[1]`: "expected object", `"text"`: "expected object", `{"a": [{"b": 1, "b": 2}]}`: `has the key "b" twice`,
			`{"a": "` + strings.Repeat("x", 8185) + `"}`:                       "at most 8192 bytes",
			`{"a": ` + strings.Repeat("[", 32) + strings.Repeat("]", 32) + `}`: "nested at most 32 deep",
		} {
			assert.Contains(t, patch(wrong).Refused(http.StatusUnprocessableEntity, "invalid")[0].Message, says)
		}
		patch(`{"a": "` + strings.Repeat("x", 8184) + `"}`).Is(http.StatusOK)
		assert.Len(t, n.Promotion(p.ID).Metadata, 8192)
		assert.Contains(t, patch(`{}`).Body.String(), `"metadata":{}`)
		n.At(2 * hour)
		patch(rule).Refused(http.StatusConflict, "not_editable")
	})
}

func warnings(r apptest.Reply) (all []string) {
	for _, w := range apptest.Read[struct{ Warnings []problem.Cause }](r).Warnings {
		all = append(all, w.Code+" "+w.Field)
	}
	return all
}

func TestALikelySlipIsSavedWithAWarning(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Campaign(at(hour), at(2*hour))
		f.TeamSize = new(int64(3))
		f.Goods = []promotion.GoodsFields{{SKU: "A", Price: 100, ListPrice: new(int64(1000)), Quota: 1}, {SKU: "B", Price: 1, ListPrice: new(int64(899900)), Quota: 2}}
		assert.Equal(t, []string{"low_price goods[1].price"}, warnings(n.Do("POST /promotions", f)))
		f.Goods[1].Quota = 3
		assert.Equal(t, []string{"low_price goods[1].price"}, warnings(n.Edit(n.Promotion(1), f)))
		f.Goods[1].Price, f.Goods[1].Quota, f.VirtualFillMin = 89990, 1, new(int64(2))
		assert.Empty(t, warnings(n.Edit(n.Promotion(1), f)))
		f.Goods = []promotion.GoodsFields{{SKU: "C", Price: 990, LeaderPrice: new(int64(0)), Tiers: promotion.Tiers{{TeamSize: 5, Price: 79}}}}
		assert.Equal(t, []string{"low_price goods[0].tiers[0].price"}, warnings(n.Edit(n.Promotion(1), f)))
	})
}
