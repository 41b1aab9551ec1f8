package apptest

import (
	"fmt"
	"net/http"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/storefront"
	"github.com/pintuan/pintuan/promotion"
)

// PlatformSale is the reply that shows one.
type PlatformSale struct {
	promotion.PlatformSale
	Campaigns promotion.SaleCounts
	Moved     int64
}

// Sale is a valid platform sale.
func Sale(kind promotion.Kind, starts, ends instant.Time) promotion.SaleFields {
	return promotion.SaleFields{Name: new("Double 11"), Kind: &kind, StartsAt: &starts, EndsAt: &ends}
}

// Enrolment is a [Campaign] in a platform sale, at half its list price.
func Enrolment(sale promotion.PlatformSale) promotion.Fields {
	f := Campaign(0, 0)
	f.PlatformSaleID, f.StartsAt, f.EndsAt, f.Goods[0].ListPrice = &sale.ID, nil, nil, new(2*f.Goods[0].Price)
	if !sale.Kind.HasTeams() {
		f.TeamSize = nil
	}
	return f
}

// CreateSale creates a platform sale.
func (c Client) CreateSale(f promotion.SaleFields) PlatformSale {
	c.t.Helper()
	return Read[PlatformSale](c.Do("POST /platform-sales", f).Is(http.StatusCreated))
}

// Sale reads a platform sale.
func (c Client) Sale(id int64) PlatformSale {
	c.t.Helper()
	return Read[PlatformSale](c.Do(fmt.Sprintf("GET /platform-sales/%d", id)))
}

// EditSale asks to set fields of a platform sale, based on its version here.
func (c Client) EditSale(sale promotion.PlatformSale, f promotion.SaleFields) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("PATCH /platform-sales/%d", sale.ID), promotion.SaleEdit{Version: sale.Version, SaleFields: f})
}

// ActOnSale asks to pause, resume or terminate a platform sale.
func (c Client) ActOnSale(id int64, action promotion.Action) Reply {
	c.t.Helper()
	return c.Do(fmt.Sprintf("POST /platform-sales/%d/%s", id, action))
}

// LookUp asks what is on offer for the first SKU of each of some campaigns.
func (c Client) LookUp(campaigns ...promotion.Promotion) []storefront.ProductOffers {
	c.t.Helper()
	var asked storefront.Lookup
	for _, p := range campaigns {
		asked.Items = append(asked.Items, storefront.Product{MerchantID: p.MerchantID, SKU: p.Goods[0].SKU})
	}
	return Read[storefront.Offers](c.Do("POST /offers/lookup", asked)).Items
}
