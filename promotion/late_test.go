package promotion_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// lateScene is a campaign from the first hour to the second, as a request meets it.
type lateScene struct {
	n        *apptest.Node
	merchant apptest.Client
	today    time.Duration
	p        promotion.Promotion
}

func (s lateScene) editSale(f promotion.SaleFields) apptest.Reply {
	return s.n.EditSale(s.n.Sale(s.p.PlatformSaleID).PlatformSale, f)
}

func TestARequestEndsTheSameWhetherOrNotTheTasksBeforeItHaveRun(t *testing.T) {
	testenv.Slow(t)
	const opened, ended = hour + time.Second, 2*hour + time.Second
	act := func(action promotion.Action) func(lateScene) apptest.Reply {
		return func(s lateScene) apptest.Reply { return s.merchant.Act(s.p.ID, action) }
	}
	remove := func(s lateScene) apptest.Reply { return s.merchant.Do(fmt.Sprint("DELETE /promotions/", s.p.ID)) }
	cases := map[string]struct {
		enrolled bool
		when     time.Duration
		request  func(lateScene) apptest.Reply
	}{
		"start": {false, opened, act(promotion.Start)}, "pause": {false, opened, act(promotion.Pause)}, "terminate": {false, opened, act(promotion.Terminate)},
		"delete": {false, opened, remove}, "delete after the end": {false, ended, remove},
		"reject": {false, opened, func(s lateScene) apptest.Reply { return s.n.Reject(s.p) }},
		"edit the price": {false, opened, func(s lateScene) apptest.Reply {
			return s.n.Edit(s.p, promotion.Fields{Goods: []promotion.GoodsFields{{SKU: s.p.Goods[0].SKU, Price: 1}}})
		}},
		"raise the quota": {true, opened, func(s lateScene) apptest.Reply { return s.merchant.Edit(s.p, withQuota(s.p, 20)) }},
		"shift": {false, opened, func(s lateScene) apptest.Reply {
			return s.n.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{s.p.ID}, StartsBySeconds: 600, EndsBySeconds: 600})
		}},
		"take its SKU over": {false, ended, func(s lateScene) apptest.Reply {
			return s.n.Do("POST /promotions", listAgain(s.p, s.today+2*hour-time.Second))
		}},
		"move a sale into its window": {false, ended, func(s lateScene) apptest.Reply {
			sale := s.n.CreateSale(apptest.Sale(promotion.GroupBuy, at(s.today+3*hour), at(s.today+4*hour))).PlatformSale
			f := apptest.Enrolment(sale)
			f.Goods[0].SKU = s.p.Goods[0].SKU
			s.n.Create(f)
			return s.n.EditSale(sale, promotion.SaleFields{StartsAt: new(at(s.today + 2*hour - time.Second))})
		}},
		"move its sale": {true, opened, func(s lateScene) apptest.Reply {
			return s.editSale(promotion.SaleFields{StartsAt: new(at(s.today + 90*minute))})
		}},
		"extend its sale": {true, opened, func(s lateScene) apptest.Reply {
			return s.editSale(promotion.SaleFields{EndsAt: new(at(s.today + 3*hour))})
		}},
		"pause its sale":     {true, opened, func(s lateScene) apptest.Reply { return s.n.ActOnSale(s.p.PlatformSaleID, promotion.Pause) }},
		"terminate its sale": {true, opened, func(s lateScene) apptest.Reply { return s.n.ActOnSale(s.p.PlatformSaleID, promotion.Terminate) }},
	}
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		s := lateScene{n: n, merchant: n.As(auth.Merchant, "m-1")}
		for name, c := range cases {
			var outcomes []string
			for _, pass := range []func(time.Duration){n.At, n.Jump} {
				f := apptest.Campaign(at(s.today+hour), at(s.today+2*hour))
				if c.enrolled {
					f = apptest.Enrolment(n.CreateSale(apptest.Sale(promotion.GroupBuy, *f.StartsAt, *f.EndsAt)).PlatformSale)
				}
				f.Goods[0].Quota = 10
				id := n.Create(f).ID
				if c.when == ended {
					n.At(s.today + hour)
				}
				pass(s.today + c.when)
				s.p = n.Promotion(id)
				reply := c.request(s)
				n.Sound()
				n.At(s.today + c.when)
				s.today += day
				n.At(s.today)
				outcomes = append(outcomes, fmt.Sprint(s.p.AllowedActions, reply.Code, reply.Problem().Code, history(n, s.p)))
			}
			assert.Equal(t, outcomes[0], outcomes[1], name)
		}
	})
}

func TestACampaignThatIsBehindItsSaleOpensBetweenTheActsThatItFollows(t *testing.T) {
	testenv.Slow(t)
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, at(hour), at(day))).PlatformSale
		sheet := "name,sku,price"
		for i := range 500 { // too many to follow an act in its own transaction
			sheet += fmt.Sprintf("\n%d,%[1]d,1", i)
		}
		p := campaignsIn(n.Do(fmt.Sprint("POST /promotions/import?merchant_id=m-1&platform_sale_id=", sale.ID), sheet))[0]
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		n.Jump(2 * hour)
		n.ActOnSale(sale.ID, promotion.Resume).Is(http.StatusOK)
		n.ActOnSale(sale.ID, promotion.Pause).Is(http.StatusOK)
		n.EditSale(n.Sale(sale.ID).PlatformSale, promotion.SaleFields{StartsAt: new(at(3 * hour))}).Refused(http.StatusConflict, "not_editable")
		read := n.Promotion(p.ID)
		n.At(2 * hour)
		assert.Equal(t, read, n.Promotion(p.ID))
		n.Sound()
		n.At(day)
		assert.Equal(t, "[updated updated opened paused closed]", history(n, p))
	})
}
