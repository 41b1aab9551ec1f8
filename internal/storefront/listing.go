package storefront

import (
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/promotion"
)

// listing is what a node remembers of one SKU in an approved campaign.
type listing struct {
	// terms is the offer without its State and Left, which depend on the time and the stock.
	terms      Offer
	announceAt instant.Time
	quota      int64
	// unopened is set if the campaign is upcoming until its start. onlySKU is set if it has no other goods.
	unopened, paused, onlySKU bool
	stock
}

// onOffer is a row of a campaign with one of its goods.
type onOffer struct {
	promotion.Promotion
	SKU                            string
	Price, ListPrice, Quota, Taken int64
	OnlySKU                        bool
}

func (f *onOffer) listing() listing {
	return listing{
		terms: Offer{
			PromotionID: f.ID, Kind: f.Kind, Name: f.Name, Title: f.Title, Price: f.Price, ListPrice: f.ListPrice, Currency: f.Currency,
			TeamSize: f.TeamSize, LimitPerOrder: f.LimitPerOrder, LimitPerBuyer: f.LimitPerBuyer, StartsAt: f.StartsAt, EndsAt: f.EndsAt,
		},
		announceAt: f.AnnounceAt, quota: f.Quota, onlySKU: f.OnlySKU,
		unopened: orders.Upcoming(&f.Promotion, f.StartsAt-1), paused: orders.Paused(&f.Promotion),
	}
}

// readListings reads the products' approved campaigns that start or are announced before until. It finds them through
// the table slots, which has rows only for unfinished campaigns, so it reads no old campaign and no other SKU.
func (m *memory) readListings(tx *gorm.DB, now, until instant.Time, products []Product) (map[Product][]listing, error) {
	var args []any
	for _, p := range products {
		args = append(args, p.MerchantID, p.SKU)
	}
	then := " " + database.InOrder(tx) + " "
	found, err := database.Scan[onOffer](tx.Raw("SELECT "+orders.CampaignColumns+`, promotions.name, promotions.title, goods.sku, price, list_price, quota, taken,
			NOT EXISTS (SELECT 1 FROM goods other WHERE other.promotion_id = goods.promotion_id AND other.sku <> goods.sku) AS only_sku
		FROM (SELECT ? AS merchant_id, ? AS sku`+strings.Repeat(" UNION ALL SELECT ?, ?", len(products)-1)+") asked"+
		then+database.Indexed(tx, "slots", "slots_shown")+" ON slots.merchant_id = asked.merchant_id AND slots.sku = asked.sku AND shown_at < ?"+
		then+"promotions ON promotions.id = slots.promotion_id"+
		then+`goods ON goods.promotion_id = slots.promotion_id AND goods.sku = slots.sku
		WHERE review NOT IN ('PENDING', 'REJECTED') AND (slots.platform_sale_id = 0 OR (
			SELECT COALESCE(NULLIF(s.announce_at, 0), s.starts_at) < ? FROM platform_sales s WHERE s.id = slots.platform_sale_id))`,
		append(args, until, until)...))
	if err != nil {
		return nil, err
	}
	campaigns := make([]*promotion.Promotion, len(found))
	var ordered []int64
	for i, f := range found {
		campaigns[i] = &f.Promotion
		if f.Quota > 0 && f.Taken > 0 {
			ordered = append(ordered, f.ID)
		}
	}
	if err := promotion.FollowPlatformSales(tx, campaigns...); err != nil {
		return nil, err
	}
	freed, err := m.orders.OverdueUnits(tx, now, ordered)
	listings := make(map[Product][]listing, len(products))
	for _, f := range found {
		if f.State != promotion.Final {
			p, l := Product{f.MerchantID, f.SKU}, f.listing()
			l.stock = stock{f.Taken - freed[orders.GoodsKey{PromotionID: f.ID, SKU: f.SKU}], now}
			listings[p] = append(listings[p], l)
		}
	}
	return listings, err
}

func (l *listing) upcoming(now instant.Time) bool { return l.unopened && now < l.terms.StartsAt }

func (l *listing) over(now instant.Time) bool { return now >= l.terms.EndsAt }

// offer returns the offer at a time.
func (l *listing) offer(now instant.Time) *Offer {
	o := new(l.terms)
	if l.quota > 0 {
		o.Left = new(max(l.quota-l.held, 0)) // The stock may have been read just after an edit that raised the quota.
	}
	switch {
	case l.upcoming(now):
		o.State = OfferUpcoming
	case l.paused:
		o.State = OfferPaused
	case o.Left != nil && *o.Left == 0:
		o.State = OfferSoldOut
	default:
		o.State = OfferSelling
	}
	return o
}

// choose sets the product's offers at a time.
func (p *ProductOffers) choose(listings []listing, now instant.Time) {
	for i := range listings {
		switch l := &listings[i]; {
		case l.over(now):
		case !l.upcoming(now):
			p.Current = l.offer(now)
		case l.announceAt != 0 && l.announceAt <= now && (p.Next == nil || l.terms.StartsAt < p.Next.StartsAt):
			p.Next = l.offer(now)
		}
	}
	if p.Current != nil {
		p.ValidUntil = p.Current.EndsAt
	}
	if p.Next != nil && (p.Current == nil || p.Next.StartsAt < p.ValidUntil) {
		p.ValidUntil = p.Next.StartsAt
	}
}
