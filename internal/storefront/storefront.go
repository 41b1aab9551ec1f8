// Package storefront answers the lookup of offers: what each product sells for now, and what is announced for it next.
// It only reads. It takes its rules from package orders, so that a lookup and a checkout agree.
package storefront

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"gorm.io/gorm"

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
	db     *database.DB
	now    func() time.Time
	orders *orders.Service
}

// New returns a service that uses the given clock.
func New(db *database.DB, now func() time.Time, o *orders.Service) *Service {
	return &Service{db, now, o}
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

// Offers answers a [Lookup]. Its items are in the order asked, and all are as of one moment.
type Offers struct {
	Now   instant.Time    `json:"now"`
	Items []ProductOffers `json:"items"`
}

// ProductOffers has a product's current offer and its next one.
type ProductOffers struct {
	Product
	Current    *Offer       `json:"current" doc:"The approved campaign whose window holds now."`
	Next       *Offer       `json:"next" doc:"The earliest approved and announced one that is still to start."`
	ValidUntil instant.Time `json:"valid_until" doc:"The end of current or the start of next, whichever is sooner."`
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
	Currency      string         `json:"currency"`
	Left          *int64         `json:"left" doc:"Units, or null with no quota."`
	TeamSize      int64          `json:"team_size"`
	LimitPerOrder int64          `json:"limit_per_order"`
	LimitPerBuyer int64          `json:"limit_per_buyer"`
	StartsAt      instant.Time   `json:"starts_at"`
	EndsAt        instant.Time   `json:"ends_at"`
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

// LookUp returns the offers for some products. As in a checkout, the clock decides:
// a campaign whose start has come is on offer even if its open task is late.
func (s *Service) LookUp(ctx context.Context, by promotion.Actor, asked Lookup) (Offers, error) {
	causes := problem.Items("items", len(asked.Items), maxLookedUp)
	if causes != nil {
		return Offers{}, causes
	}
	offers, visible := Offers{Now: instant.Of(s.now()), Items: make([]ProductOffers, len(asked.Items))}, map[Product]*ProductOffers{}
	for i, p := range asked.Items {
		p.MerchantID = cmp.Or(p.MerchantID, by.MerchantID)
		causes.Required(fmt.Sprintf("items[%d].merchant_id", i), p.MerchantID, maxID)
		causes.Required(fmt.Sprintf("items[%d].sku", i), p.SKU, maxID)
		offers.Items[i].Product = p
		if by.Sees(p.MerchantID) {
			visible[p] = &ProductOffers{Product: p}
		}
	}
	if causes != nil || len(visible) == 0 {
		return offers, causes.Err()
	}
	err := s.db.Snapshot(ctx, func(tx *gorm.DB) error { return s.findOffers(tx, offers.Now, visible) })
	for i, item := range offers.Items {
		offers.Items[i] = *cmp.Or(visible[item.Product], &item)
	}
	return offers, err
}

// onOffer is a campaign with one of its goods.
type onOffer struct {
	promotion.Promotion
	SKU                            string
	Price, ListPrice, Quota, Taken int64
}

func (s *Service) findOffers(tx *gorm.DB, now instant.Time, products map[Product]*ProductOffers) error {
	found, err := readShown(tx, now, products)
	if err != nil {
		return err
	}
	var limited []int64
	for _, f := range found {
		if f.Quota > 0 && f.Taken > 0 {
			limited = append(limited, f.ID)
		}
	}
	freed, err := s.orders.OverdueUnits(tx, now, limited)
	for _, f := range found {
		p, offer := products[Product{f.MerchantID, f.SKU}], f.offer(now, freed[orders.GoodsKey{PromotionID: f.ID, SKU: f.SKU}])
		switch {
		case f.Over(now):
		case offer.State != OfferUpcoming:
			p.Current, p.ValidUntil = offer, min(f.EndsAt, cmp.Or(p.ValidUntil, f.EndsAt))
		case f.AnnounceAt != 0 && f.AnnounceAt <= now && (p.Next == nil || f.StartsAt < p.Next.StartsAt):
			p.Next, p.ValidUntil = offer, min(f.StartsAt, cmp.Or(p.ValidUntil, f.StartsAt))
		}
	}
	return err
}

// readShown reads the products' approved campaigns that have started or been announced. It finds them through
// the table slots, which has rows only for unfinished campaigns, so it reads no old campaign and no other SKU.
func readShown(tx *gorm.DB, now instant.Time, products map[Product]*ProductOffers) (found []*onOffer, err error) {
	var args []any
	for p := range products {
		args = append(args, p.MerchantID, p.SKU)
	}
	then := " " + database.InOrder(tx) + " "
	found, err = database.Scan[onOffer](tx.Raw("SELECT "+orders.CampaignColumns+`, promotions.name, promotions.title, goods.sku, price, list_price, quota, taken
		FROM (SELECT ? AS merchant_id, ? AS sku`+strings.Repeat(" UNION ALL SELECT ?, ?", len(products)-1)+") asked"+
		then+database.Indexed(tx, "slots", "slots_shown")+" ON slots.merchant_id = asked.merchant_id AND slots.sku = asked.sku AND shown_at <= ?"+
		then+"promotions ON promotions.id = slots.promotion_id"+
		then+`goods ON goods.promotion_id = slots.promotion_id AND goods.sku = slots.sku
		WHERE review NOT IN ('PENDING', 'REJECTED') AND (slots.platform_sale_id = 0 OR (
			SELECT COALESCE(NULLIF(s.announce_at, 0), s.starts_at) <= ? FROM platform_sales s WHERE s.id = slots.platform_sale_id))`,
		append(args, now, now)...))
	if err != nil {
		return nil, err
	}
	campaigns := make([]*promotion.Promotion, len(found))
	for i, f := range found {
		campaigns[i] = &f.Promotion
	}
	return found, promotion.FollowPlatformSales(tx, campaigns...)
}

// offer returns the offer at a time. freed is how many units a checkout could free by cancelling overdue orders, and they count as left.
func (f *onOffer) offer(now instant.Time, freed int64) *Offer {
	o := &Offer{
		PromotionID: f.ID, Kind: f.Kind, Name: f.Name, Title: f.Title, State: OfferSelling, Price: f.Price, ListPrice: f.ListPrice, Currency: f.Currency,
		TeamSize: f.TeamSize, LimitPerOrder: f.LimitPerOrder, LimitPerBuyer: f.LimitPerBuyer, StartsAt: f.StartsAt, EndsAt: f.EndsAt,
	}
	if f.Quota > 0 {
		o.Left = new(f.Quota - f.Taken + freed)
	}
	switch {
	case orders.Upcoming(&f.Promotion, now):
		o.State = OfferUpcoming
	case orders.Paused(&f.Promotion):
		o.State = OfferPaused
	case o.Left != nil && *o.Left <= 0:
		o.State = OfferSoldOut
	}
	return o
}
