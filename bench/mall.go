package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

const (
	// crowdOfBuyers is how many buy at once in a mall, and productsOnPage how many SKUs a lookup asks for.
	crowdOfBuyers  = 128
	productsOnPage = 50
	teamSize       = 3
	// teamTTL lets a team last until its campaign ends. It is always given, since the contenders' defaults differ.
	teamTTL = 0
	// halfAnHour is a pay timeout that no trial outlasts. It is always given, since the contenders' defaults differ.
	halfAnHour = 30 * time.Minute
)

func tomorrow() instant.Time { return instant.Of(time.Now()) + 24*instant.Hour }

// offer is the one SKU of a campaign that is selling.
type offer struct {
	storefront.Product
	campaign int64
	kind     promotion.Kind
	// item is the offer's part of a lookup.
	item string
	// anyTeam says that its buyers ask for any team.
	anyTeam bool
}

// mall is all that is on offer.
type mall []offer

func (m mall) any() offer { return m[rand.IntN(len(m))] }

// page returns a page of offers, chosen at random.
func (m mall) page() mall {
	page := make(mall, productsOnPage)
	for i := range page {
		page[i] = m.any()
	}
	return page
}

// openMall starts the node on an empty database, and opens n campaigns, whose kinds take turns.
func (t *trial) openMall(ctx context.Context, n int, payTimeout time.Duration, kinds ...promotion.Kind) (mall, error) {
	if err := t.begin(ctx); err != nil {
		return nil, err
	}
	ends := tomorrow()
	campaigns, err := t.importRows(ctx, ends.Std(), n, "kind,ends_at,pay_timeout_seconds,team_size,team_ttl_seconds", func(i int) string {
		kind := kinds[i%len(kinds)]
		cells := fmt.Sprintf("%s,%s,%d,", kind, ends, payTimeout/time.Second)
		if kind.HasTeams() {
			return fmt.Sprintf("%s%d,%d", cells, teamSize, teamTTL)
		}
		return cells + ","
	})
	if err != nil {
		return nil, err
	}
	m := make(mall, n)
	for i, c := range campaigns {
		p := t.product(i)
		m[i] = offer{Product: p, campaign: c.ID, kind: kinds[i%len(kinds)], item: fmt.Sprintf(`{"merchant_id":%q,"sku":%q}`, p.MerchantID, p.SKU)}
	}
	err = until(ctx, 100*time.Millisecond, func() (bool, error) { return t.listsNothing(ctx, "/promotions?status="+promotion.Scheduled.Status) })
	return m, errors.Join(err, t.awaitFeed(ctx))
}

// lookUp requires that every offer on a page is shown with its price.
func (t *trial) lookUp(ctx context.Context, page mall) error {
	body := append(make([]byte, 0, 64*len(page)), `{"items":[`...)
	for _, o := range page {
		body = append(append(body, o.item...), ',')
	}
	priced := fmt.Appendf(nil, `"price":%d`, price)
	return t.shop.post(ctx, "/offers/lookup", append(body[:len(body)-1], "]}"...), http.StatusOK, func(reply []byte) bool {
		return bytes.Count(reply, priced) == len(page)
	})
}

// checkout is a new buyer's, for one unit. In a group-buy, a teamID of "0" names no team.
func (o offer) checkout(orderNo, teamID string) []byte {
	var join string
	if o.anyTeam {
		join = `,"join":"any"`
	}
	return fmt.Appendf(nil, `{"order_no":"%s","promotion_id":%d,"sku":"%s","quantity":1,"buyer_id":"%s","team_id":%s%s}`, orderNo, o.campaign, o.SKU, newID(), teamID, join)
}

// place orders an offer, and returns the order's number.
func (t *trial) place(ctx context.Context, o offer) (orderNo string, err error) {
	orderNo = newID()
	return orderNo, t.shop.post(ctx, "/orders", o.checkout(orderNo, "0"), http.StatusCreated, says(orderNo))
}

// pay sends an order's payment notice, and checks the reply.
func (t *trial) pay(ctx context.Context, orderNo string, check func(reply []byte) bool) error {
	return t.shop.post(ctx, "/orders/"+orderNo+"/payments", fmt.Appendf(nil, `{"payment_id":"%s","amount":%d}`, newID(), price), http.StatusOK, check)
}

func accepted(reply []byte) bool { return bytes.Contains(reply, []byte(`"outcome":"accepted"`)) }

// paying is one buyer's order for any of a mall's offers, and then the payment for it.
func (t *trial) paying(ctx context.Context, m mall) func() error {
	return func() error {
		orderNo, err := t.place(ctx, m.any())
		if err != nil {
			return err
		}
		return t.pay(ctx, orderNo, accepted)
	}
}
