package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
)

// invitation is what a friend sees who follows a member's link: one team, and what a product costs in it.
type invitation struct {
	Team          team   `json:"team"`
	SKU           string `json:"sku"`
	Name          string `json:"name"`
	Price         int64  `json:"price"`
	NewBuyersOnly bool   `json:"new_buyers_only"`
}

var errBadLink = &refusal{Status: http.StatusNotFound, Code: "not_found", Detail: "this shop has no such team for that product"}

// invitation answers for a link, which names a team and a SKU.
func (s *shop) invitation(w http.ResponseWriter, r *http.Request) {
	teamID, err := strconv.ParseInt(r.FormValue("team"), 10, 64)
	if err != nil {
		answer(w, nil, errBadLink)
		return
	}
	found, err := s.readInvitation(r.Context(), teamID, r.FormValue("sku"))
	answer(w, found, err)
}

// readInvitation takes the price from the team's own campaign, and not from the lookup. While a platform
// sale outranks that campaign, the lookup shows the platform sale's price, but the team can still be joined.
func (s *shop) readInvitation(ctx context.Context, teamID int64, sku string) (invitation, error) {
	var t team
	if err := s.pintuan.get(ctx, fmt.Sprint("/teams/", teamID), &t); err != nil {
		return invitation{}, err
	}
	var campaign struct {
		MerchantID    string `json:"merchant_id"`
		NewBuyersOnly bool   `json:"new_buyers_only"`
		Goods         []struct {
			SKU   string `json:"sku"`
			Price int64  `json:"price"`
			Tiers []tier `json:"tiers"`
		} `json:"goods"`
	}
	if err := s.pintuan.get(ctx, fmt.Sprint("/promotions/", t.PromotionID), &campaign); err != nil {
		return invitation{}, err
	}
	listed := slices.IndexFunc(catalogue(), func(p product) bool { return p.SKU == sku })
	if listed < 0 || campaign.MerchantID != s.merchant { // The shop's key can read every merchant's teams.
		return invitation{}, errBadLink
	}
	for _, g := range campaign.Goods {
		if g.SKU != sku {
			continue
		}
		price := g.Price // the first tier's
		if i := slices.IndexFunc(g.Tiers, func(tier tier) bool { return tier.TeamSize == t.Size }); i >= 0 {
			price = g.Tiers[i].Price
		}
		return invitation{t, sku, catalogue()[listed].Name, price, campaign.NewBuyersOnly}, nil
	}
	return invitation{}, errBadLink
}
