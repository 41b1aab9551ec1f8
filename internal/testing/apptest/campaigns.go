package apptest

import (
	"crypto/rand"
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// Campaign is a valid campaign of the merchant m-1, for teams of two, with one
// SKU of its own at a price of 990.
func Campaign(starts, ends instant.Time) promotion.Fields {
	return promotion.Fields{
		MerchantID: new("m-1"), Name: new("Tea"), StartsAt: &starts, EndsAt: &ends, TeamSize: new(int64(2)),
		Goods: []promotion.GoodsFields{{SKU: "SKU-" + rand.Text()[:8], Price: 990}},
	}
}

// FlashSale is [Campaign] for that kind.
func FlashSale(starts, ends instant.Time) promotion.Fields {
	f := Campaign(starts, ends)
	f.Kind, f.TeamSize = new(promotion.FlashSale), nil
	return f
}

// Custom is [Campaign] for that kind.
func Custom(starts, ends instant.Time) promotion.Fields {
	f := FlashSale(starts, ends)
	f.Kind, f.Goods = new(promotion.Custom), nil
	return f
}

// Create creates a campaign.
func (c Client) Create(f promotion.Fields) promotion.Promotion {
	c.t.Helper()
	return Read[promotion.Promotion](c.Do("POST /promotions", f).Is(http.StatusCreated))
}

// Promotion reads a campaign.
func (c Client) Promotion(id int64) promotion.Promotion {
	c.t.Helper()
	return Read[promotion.Promotion](c.Do(fmt.Sprintf("GET /promotions/%d", id)))
}

// Edit asks to set fields of a campaign, based on the version of p.
func (c Client) Edit(p promotion.Promotion, f promotion.Fields) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("PATCH /promotions/%d", p.ID), struct {
		Version int64 `json:"version"`
		promotion.Fields
	}{p.Version, f})
}

// Act asks to start, pause, resume or terminate a campaign.
func (c Client) Act(id int64, action promotion.Action) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("POST /promotions/%d/%s", id, action))
}

// Decide asks to approve or reject campaigns, at the versions that they have here.
func (c Client) Decide(verdict promotion.Verdict, reason string, campaigns ...promotion.Promotion) Reply {
	c.t.Helper()
	d := promotion.Decision{Verdict: verdict}
	for _, p := range campaigns {
		d.Items = append(d.Items, promotion.Reviewed{ID: p.ID, Version: p.Version})
	}
	return c.Do("POST /promotions/review", struct {
		promotion.Decision
		Reason string `json:"reason"`
	}{d, reason})
}

// Approve is Decide for an approval.
func (c Client) Approve(campaigns ...promotion.Promotion) Reply {
	c.t.Helper()
	return c.Decide(promotion.Approve, "", campaigns...)
}

// Reject is Decide for a rejection.
func (c Client) Reject(campaigns ...promotion.Promotion) Reply {
	c.t.Helper()
	return c.Decide(promotion.Reject, "too cheap", campaigns...)
}

// Events publishes what has committed, and returns the events that match a query.
func (n *Node) Events(query string, args ...any) []events.Event {
	n.t.Helper()
	require.NoError(n.t, n.Publish(n.t.Context()))
	return All[events.Event](n.Client, "/events?"+fmt.Sprintf(query, args...))
}

// Types returns the events' types.
func Types(all []events.Event) (types []events.Type) {
	for _, e := range all {
		types = append(types, e.Type)
	}
	return types
}
