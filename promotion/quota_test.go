package promotion_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func quotas(p promotion.Promotion) (all []int64) {
	for _, g := range p.Goods {
		all = append(all, g.Quota)
	}
	return all
}

func invalidField(r apptest.Reply) string {
	return r.Refused(http.StatusUnprocessableEntity, "invalid")[0].Field
}

func TestAnEditLiftsALimitOnlyWhereItSaysSo(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := apptest.Read[promotion.Promotion](n.Do("POST /promotions", fmt.Sprintf(`{"merchant_id": "m-1", "name": "Tea", "team_size": 2, "starts_at": %q, "ends_at": %q,
			"goods": [{"sku": "A", "price": 5, "quota": 100}, {"sku": "B", "price": 5, "quota": 0}]}`, at(hour), at(day))))
		send := func(a, others string) apptest.Reply {
			return n.Do(fmt.Sprint("PATCH /promotions/", p.ID), fmt.Sprintf(`{"version": %d, "goods": [{"sku": "A", "price": 4%s}%s]}`, n.Promotion(p.ID).Version, a, others))
		}
		after := func(r apptest.Reply) []int64 { return quotas(apptest.Read[promotion.Promotion](r)) }
		assert.Equal(t, []int64{100, 0, 0}, after(send("", `, {"sku": "B", "price": 5, "quota": 0}, {"sku": "C", "price": 5, "quota": 0}`)))
		assert.Equal(t, []int64{100}, after(send(`, "quota": null, "unlimited": false`, "")))

		n.At(hour)
		cause := send(`, "quota": 0`, "").Refused(http.StatusUnprocessableEntity, "invalid")[0]
		assert.Equal(t, "goods[0].quota", cause.Field)
		assert.Regexp(t, `To stop selling a SKU, use stop-goods.*leave the SKU out.*"unlimited": true`, cause.Message)
		assert.Equal(t, "goods[0].unlimited", invalidField(send(`, "quota": 100, "unlimited": true`, "")))
		assert.Equal(t, []int64{100}, quotas(edit(n, p, promotion.Fields{Goods: []promotion.GoodsFields{{SKU: "A", Price: 4}}})))
		assert.Equal(t, []int64{0}, after(send(`, "quota": 0, "unlimited": true`, "")))
		assert.Equal(t, []int64{0}, quotas(campaignsIn(repeat(n.Client, p, promotion.Repeat{Cron: "0 1 * * *", Count: 1}))[0]))
	})
}

func TestUnitsCannotBeSentAsTakenBeforeACampaignSells(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		f := apptest.Campaign(at(hour), at(day))
		p := n.Create(f)
		f.Goods[0].Taken = 40
		assert.Equal(t, "goods[0].taken", invalidField(n.Edit(p, promotion.Fields{Goods: f.Goods})))
		assert.Equal(t, "held_units", invalidField(sendBack(t, n, fmt.Sprint("/promotions/", p.ID))(`"held_units": 2`)))
		f.Goods[0].SKU = "other"
		assert.Equal(t, "goods[0].taken", invalidField(n.Do("POST /promotions", f)))
	})
}

// sendBack returns a function to send what a path shows now, with some fields changed.
func sendBack(t *testing.T, n *apptest.Node, path string) func(changes string) apptest.Reply {
	read := apptest.Read[map[string]json.RawMessage](n.Do("GET " + path))
	return func(changes string) apptest.Reply {
		body := maps.Clone(read)
		require.NoError(t, json.Unmarshal([]byte("{"+changes+"}"), &body))
		return n.Do("PATCH "+path, body)
	}
}

func TestAReadOnlyFieldCanBeSentBackButNotChanged(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p, sale := create(n, 0, day), n.CreateSale(apptest.Sale(promotion.GroupBuy, at(hour), at(day)))
		n.Buy(p, 0)
		toCampaign, toSale := sendBack(t, n, fmt.Sprint("/promotions/", p.ID)), sendBack(t, n, fmt.Sprint("/platform-sales/", sale.ID))
		const later = `"2040-11-11T12:00:00Z"`
		for field, value := range map[string]string{
			"id": "99", "state": `"paused"`, "status": `"END"`, "option_status": `"CAN_OPEN"`, "review": `"REJECTED"`, "review_reason": `"no"`, "series_id": "5",
			"close_cause": `"terminated"`, "created_at": later, "opened_at": later, "closed_at": later,
		} {
			assert.Equal(t, field, invalidField(toCampaign(fmt.Sprintf("%q: %s", field, value))))
		}
		for field, value := range map[string]string{"id": "99", "state": `"paused"`, "enrolling": "false", "series_id": "5", "paused_at": later, "terminated_at": later} {
			assert.Equal(t, field, invalidField(toSale(fmt.Sprintf("%q: %s", field, value))))
		}

		n.At(hour) // orders and the clock change what was read, and raise no version
		n.Buy(p, 0)
		assert.Equal(t, p.Version, apptest.Read[promotion.Promotion](toCampaign(`"created_at": "2040-11-11T08:00:00+08:00"`)).Version)
		toSale("").Is(http.StatusOK)
		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		toCampaign("").Refused(http.StatusConflict, "version_conflict")
	})
}
