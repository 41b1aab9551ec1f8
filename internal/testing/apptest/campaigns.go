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
