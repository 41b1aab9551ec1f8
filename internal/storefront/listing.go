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
	// terms is the offer without its State, Left and CanOpen, which depend on the time and the stock.
	terms      Offer
	announceAt instant.Time
	quota      int64
	// emptySeats is how many seats virtual fill lets a team leave empty.
	emptySeats int64
	// unopened is set if the campaign is upcoming until its start. onlySKU is set if it has no other goods.
	unopened, paused, onlySKU, enrolled bool
	stock
}

// onOffer is a row of a campaign with one of its goods.
type onOffer struct {
	promotion.Promotion
	Stock                   storedStock `gorm:"embedded"`
	SKU                     string
	Price, ListPrice, Quota int64
	LeaderPrice             *int64
	Tiers                   promotion.Tiers
	OnlySKU                 bool
}

func (f *onOffer) listing() listing {
	first := offerTier(promotion.Tier{Price: f.Price, LeaderPrice: f.LeaderPrice})
	l := listing{
		terms: Offer{
			PromotionID: f.ID, Kind: f.Kind, Name: f.Name, Title: f.Title, Price: first.Price, ListPrice: f.ListPrice, LeaderPrice: first.LeaderPrice,
			Currency: f.Currency, TeamSize: f.TeamSize, Tiers: make([]OfferTier, len(f.Tiers)), NewBuyersOnly: f.NewBuyersOnly,
			LimitPerOrder: f.LimitPerOrder, LimitPerBuyer: f.LimitPerBuyer, StartsAt: f.StartsAt, EndsAt: f.EndsAt,
		},
		announceAt: f.AnnounceAt, quota: f.Quota, emptySeats: f.TeamSize - f.Needed(f.TeamSize), onlySKU: f.OnlySKU, enrolled: f.PlatformSaleID != 0,
		unopened: orders.Upcoming(&f.Promotion, f.StartsAt-1), paused: orders.Paused(&f.Promotion),
	}
	for i, t := range f.Tiers {
		l.terms.Tiers[i] = offerTier(t)
	}
	return l
}

func offerTier(t promotion.Tier) OfferTier {
	shown := OfferTier{TeamSize: t.TeamSize, Price: t.OneUnit(false)}
	if t.LeaderPrice != nil {
		shown.LeaderPrice = new(t.OneUnit(true))
	}
	return shown
}

// readListings reads the products' approved campaigns that start or are announced before until. It finds them through
// the table slots, which has rows only for unfinished campaigns, so it reads no old campaign and no other SKU.
// For a product in an everyday campaign, it also reads the later campaigns of platform sales, since those will outrank it.
func (m *memory) readListings(tx *gorm.DB, now, until instant.Time, products []Product) (map[Product][]listing, error) {
	var args []any
	for _, p := range products {
		args = append(args, p.MerchantID, p.SKU)
	}
	then := " " + database.InOrder(tx) + " "
	found, err := database.Scan[onOffer](tx.Raw("SELECT "+orders.CampaignColumns+`, promotions.name, promotions.title, goods.sku, price, list_price, leader_price, tiers, quota, `+stockColumns+`,
			NOT EXISTS (SELECT 1 FROM goods other WHERE other.promotion_id = goods.promotion_id AND other.sku <> goods.sku) AS only_sku
		FROM (SELECT ? AS merchant_id, ? AS sku`+strings.Repeat(" UNION ALL SELECT ?, ?", len(products)-1)+") asked"+
		then+database.Indexed(tx, "slots", "slots_shown")+" ON slots.merchant_id = asked.merchant_id AND slots.sku = asked.sku AND shown_at < ?"+
		then+"promotions ON promotions.id = slots.promotion_id"+
		then+`goods ON goods.promotion_id = slots.promotion_id AND goods.sku = slots.sku
		`+orders.JoinTeamStock+` WHERE review NOT IN ('PENDING', 'REJECTED') AND (slots.platform_sale_id = 0 OR (
			SELECT COALESCE(NULLIF(s.announce_at, 0), s.starts_at) < ? FROM platform_sales s WHERE s.id = slots.platform_sale_id) OR EXISTS (
			SELECT 1 FROM `+database.Indexed(tx, "slots everyday", "slots_shown")+`
			WHERE everyday.merchant_id = slots.merchant_id AND everyday.sku = slots.sku AND everyday.shown_at BETWEEN 1 AND ?))`,
		append(args, until, until, until)...))
	if err != nil {
		return nil, err
	}
	campaigns := make([]*promotion.Promotion, len(found))
	var limited []int64
	for i, f := range found {
		campaigns[i] = &f.Promotion
		if f.Quota > 0 {
			limited = append(limited, f.ID)
		}
	}
	if err := promotion.FollowPlatformSales(tx, campaigns...); err != nil {
		return nil, err
	}
	freed, err := m.orders.Overdue(tx, now, limited)
	listings := make(map[Product][]listing, len(products))
	for _, f := range found {
		if f.State != promotion.Final {
			p, l := Product{f.MerchantID, f.SKU}, f.listing()
			l.stock = f.Stock.after(freed, orders.GoodsKey{PromotionID: f.ID, SKU: f.SKU}, now)
			listings[p] = append(listings[p], l)
		}
	}
	return listings, err
}
