// Package storefront answers the lookup of offers: what each product sells for now, and what is announced for it next.
// It only reads, and mostly from memory. It takes its rules from package orders, so that a lookup and a checkout agree.
package storefront

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// These limits must match the struct tags of the request.
const (
	maxLookedUp = 200
	maxID       = 128
)

// Service looks up offers.
type Service struct {
	now     func() time.Time
	waiting batch.Queues[struct{}, queuedLookup, Offers]
	// using lets one batch at a time use the memory.
	using  *semaphore.Weighted
	memory memory
}

// New returns a service that uses the given clock.
func New(db *database.DB, now func() time.Time, o *orders.Service) *Service {
	return &Service{now: now, using: semaphore.NewWeighted(1), memory: memory{db: db, orders: o, most: maxBytes}}
}

// Lookup names the products whose offers a page of the shop needs.
type Lookup struct {
	Items []Product `json:"items" minItems:"1" maxItems:"200"`
}

// Product is a merchant's SKU.
type Product struct {
	MerchantID string `json:"merchant_id,omitempty" maxLength:"128" doc:"Required, unless the key has one."`
	SKU        string `json:"sku" maxLength:"128"`
}

// Offers answers a [Lookup]. Its items are in the order asked. Apart from their stock, all are as of one moment.
type Offers struct {
	Now   instant.Time    `json:"now"`
	Items []ProductOffers `json:"items"`
}

// ProductOffers has a product's current offer and its next one.
type ProductOffers struct {
	Product
	Current    *Offer       `json:"current" doc:"The approved campaign whose window holds now. Of two, it is the one in a platform sale, unless that has sold out."`
	Next       *Offer       `json:"next" doc:"The earliest approved and announced one that is still to start."`
	ValidUntil instant.Time `json:"valid_until" doc:"The end of current, the start of next, or the start of a platform sale that will outrank current, whichever is soonest."`
}

// Offer is a campaign's price for a product.
type Offer struct {
	_ struct{} `nullable:"true"`

	PromotionID   int64          `json:"promotion_id"`
	Kind          promotion.Kind `json:"kind" enum:"group_buy,flash_sale"`
	Name          string         `json:"name"`
	Title         string         `json:"title"`
	State         OfferState     `json:"state" enum:"upcoming,selling,paused,sold_out"`
	Price         int64          `json:"price"`
	ListPrice     int64          `json:"list_price"`
	LeaderPrice   *int64         `json:"leader_price" doc:"For one unit of the order that opens a team of the first tier, or null."`
	Currency      string         `json:"currency"`
	Left          *int64         `json:"left" doc:"Units, including those that teams hold, or null with no quota."`
	TeamSize      int64          `json:"team_size"`
	CanOpen       bool           `json:"can_open" doc:"Whether an order for one unit can open a team of the first tier now."`
	Tiers         []OfferTier    `json:"tiers" doc:"The tiers after the first."`
	NewBuyersOnly bool           `json:"new_buyers_only"`
	LimitPerOrder int64          `json:"limit_per_order"`
	LimitPerBuyer int64          `json:"limit_per_buyer"`
	StartsAt      instant.Time   `json:"starts_at"`
	EndsAt        instant.Time   `json:"ends_at"`
}

// OfferTier is one of an offer's tiers after the first.
type OfferTier struct {
	TeamSize    int64  `json:"team_size"`
	Price       int64  `json:"price"`
	LeaderPrice *int64 `json:"leader_price"`
	CanOpen     bool   `json:"can_open"`
}

// OfferState tells whether a checkout would succeed now, and if not, why.
type OfferState string

// The next offer is always upcoming. The current offer has one of the other states.
const (
	OfferUpcoming OfferState = "upcoming"
	OfferSelling  OfferState = "selling"
	OfferPaused   OfferState = "paused"
	OfferSoldOut  OfferState = "sold_out"
)

// LookUp returns the offers for some products. It sees every change that was answered before the call, on any node, but
// the stock may be up to a second old. As in a checkout, the clock decides: a campaign whose start has come is on offer
// even if its open task is late.
func (s *Service) LookUp(ctx context.Context, by promotion.Actor, asked Lookup) (Offers, error) {
	causes := problem.Items("items", len(asked.Items), maxLookedUp)
	if causes != nil {
		return Offers{}, causes
	}
	l := queuedLookup{by, make([]ProductOffers, len(asked.Items))}
	for i, p := range asked.Items {
		p.MerchantID = cmp.Or(p.MerchantID, by.MerchantID)
		if p.check("merchant_id", "sku") != nil { // Only then is it worth writing out the fields' paths.
			causes.Add(p.check(fmt.Sprintf("items[%d].merchant_id", i), fmt.Sprintf("items[%d].sku", i))...)
		}
		l.items[i].Product = p
	}
	if causes != nil {
		return Offers{}, causes
	}
	return s.waiting.Join(ctx, struct{}{}, l, s.answer)
}

func (p Product) check(merchantField, skuField string) (causes problem.List) {
	causes.Required(merchantField, p.MerchantID, maxID)
	causes.Required(skuField, p.SKU, maxID)
	return causes
}

// queuedLookup is a valid lookup, whose items have no offers yet.
type queuedLookup struct {
	by    promotion.Actor
	items []ProductOffers
}

// Size implements [batch.Sized]. It bounds the products that one batch may have to read from the database.
func (l queuedLookup) Size() int { return 1 + len(l.items)/25 }

// answer answers the lookups that have arrived together.
func (s *Service) answer(ctx context.Context, lookups []queuedLookup) ([]Offers, error) {
	if err := s.using.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.using.Release(1)
	now, answers := instant.Of(s.now()), make([]Offers, len(lookups))
	most := 0
	for i, l := range lookups {
		answers[i], most = Offers{now, l.items}, most+len(l.items)
	}
	visible, products := make([]*ProductOffers, 0, most), make([]Product, 0, most)
	for _, l := range lookups {
		for i := range l.items {
			if item := &l.items[i]; l.by.Sees(item.MerchantID) {
				visible, products = append(visible, item), append(products, item.Product)
			}
		}
	}
	entries, err := s.memory.recall(ctx, now, products)
	if err != nil {
		return nil, err
	}
	for i, item := range visible {
		item.choose(entries[i].listings, now)
	}
	return answers, nil
}
