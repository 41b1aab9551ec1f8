package promotion_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func payTimes(p promotion.Promotion) [2]int64 {
	return [2]int64{p.PayTimeoutSeconds, p.PayGraceSeconds}
}

func TestTheTimeToPayFollowsTheKindAndTheGraceFollowsTheTimeToPay(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, at(hour), at(2*hour))).PlatformSale
		for i, c := range []struct {
			promotion.Fields
			timeout, grace *int64
			want           [2]int64
		}{
			{apptest.Campaign(at(hour), at(2*hour)), nil, nil, [2]int64{1800, 60}},
			{apptest.FlashSale(at(hour), at(2*hour)), nil, nil, [2]int64{300, 60}},
			{apptest.Custom(at(hour), at(2*hour)), nil, nil, [2]int64{0, 0}},
			{apptest.Campaign(at(hour), at(2*hour)), new(int64(59)), nil, [2]int64{59, 11}},
			{apptest.Campaign(at(hour), at(2*hour)), nil, new(int64(3600)), [2]int64{1800, 3600}},
			{apptest.Enrolment(sale), nil, nil, [2]int64{300, 60}},
			{apptest.Enrolment(sale), new(int64(20)), nil, [2]int64{20, 4}},
		} {
			c.PayTimeoutSeconds, c.PayGraceSeconds = c.timeout, c.grace
			assert.Equal(t, c.want, payTimes(n.Promotion(n.Create(c.Fields).ID)), "case %d", i)
		}

		f := apptest.Campaign(at(hour), at(2*hour))
		f.PayGraceSeconds = new(int64(3601))
		assert.Equal(t, "pay_grace_seconds", n.Do("POST /promotions", f).Is(http.StatusUnprocessableEntity).Problem().Errors[0].Field)
		f.PayGraceSeconds = new(int64(0))
		copies := apptest.Read[apptest.Page[promotion.Promotion]](n.Do(fmt.Sprintf("POST /promotions/%d/repeat", n.Create(f).ID), `{"cron": "@daily", "count": 1}`))
		assert.Equal(t, [2]int64{1800, 0}, payTimes(copies.Items[0]))
	})
}

func TestTheTimeToPayAndTheGraceCanBeEditedWhileACampaignSells(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		p := n.Create(apptest.FlashSale(at(0), at(hour)))
		p = apptest.Read[promotion.Promotion](n.Edit(p, promotion.Fields{PayTimeoutSeconds: new(int64(100))}))
		assert.Equal(t, [2]int64{100, 60}, payTimes(p))
		n.Edit(p, promotion.Fields{PayGraceSeconds: new(int64(0))}).Is(http.StatusOK)
		assert.Equal(t, [2]int64{100, 0}, payTimes(n.Promotion(p.ID)))
	})
}
