package main

import (
	"context"
	"embed"
	"fmt"
	"net/http"
	"time"
)

// storefront is the buyer's page, with its scripts.
//
//go:embed index.html *.js
var storefront embed.FS

// product is one of the shop's own, with its everyday price in minor units, and what pintuan offers for it.
type product struct {
	SKU     string `json:"sku"`
	Name    string `json:"name"`
	Price   int64  `json:"price"`
	Current *offer `json:"current"`
	Next    *offer `json:"next"`
	Teams   []team `json:"teams"`
}

func catalogue() []product {
	return []product{{SKU: "TEA-250", Name: "Longjing, 250 g", Price: 1500}, {SKU: "GAIWAN", Name: "Porcelain gaiwan", Price: 12900}, {SKU: "OOLONG-100", Name: "Oolong, 100 g", Price: 3900}}
}

// offer is a campaign's price for a product. Its own price and team size are its first tier, and Tiers has the others.
type offer struct {
	tier
	PromotionID   int64     `json:"promotion_id"`
	Name          string    `json:"name"`
	State         string    `json:"state"`
	Left          *int64    `json:"left"`
	Tiers         []tier    `json:"tiers"`
	NewBuyersOnly bool      `json:"new_buyers_only"`
	StartsAt      time.Time `json:"starts_at"`
	EndsAt        time.Time `json:"ends_at"`
}

// tier is what a product costs in the teams of one size. In a flash sale, the size is 0.
type tier struct {
	TeamSize    int64  `json:"team_size"`
	Price       int64  `json:"price"`
	LeaderPrice *int64 `json:"leader_price"`
	CanOpen     bool   `json:"can_open"`
}

// team holds what any visitor may know about a team. It leaves out the members.
type team struct {
	ID          int64     `json:"id"`
	PromotionID int64     `json:"promotion_id"`
	Size        int64     `json:"size"`
	Status      string    `json:"status"`
	Joinable    bool      `json:"joinable"`
	SeatsLeft   int64     `json:"seats_left"`
	PaidCount   int64     `json:"paid_count"`
	ExpiresAt   time.Time `json:"expires_at"`
}

// products looks up the offers for all products in one call. It passes on pintuan's clock and the next offer, so that the
// page changes its price on time, whatever the buyer's clock or network.
func (s *shop) products(w http.ResponseWriter, r *http.Request) {
	type item struct {
		MerchantID string `json:"merchant_id"`
		SKU        string `json:"sku"`
	}
	var lookup struct {
		Items []item `json:"items"`
	}
	for _, p := range catalogue() {
		lookup.Items = append(lookup.Items, item{s.merchant, p.SKU})
	}
	var list struct {
		Now   time.Time `json:"now"`
		Items []product `json:"items"`
	}
	err := s.pintuan.post(r.Context(), "/offers/lookup", lookup, &list)
	for i := 0; i < len(list.Items) && err == nil; i++ { // The items come back in the order asked.
		p := &list.Items[i]
		p.Name, p.Price = catalogue()[i].Name, catalogue()[i].Price
		if p.Current != nil && p.Current.TeamSize > 0 {
			p.Teams, err = s.teams(r.Context(), p.Current.PromotionID)
		}
	}
	answer(w, &list, err)
}

// teams returns the three open teams that have the fewest seats left.
func (s *shop) teams(ctx context.Context, promotionID int64) ([]team, error) {
	var page struct{ Items []team }
	err := s.pintuan.get(ctx, fmt.Sprint("/teams?joinable=true&sort=seats_left&limit=3&promotion_id=", promotionID), &page)
	return page.Items, err
}
