package orders

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	mathrand "math/rand/v2"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// erasedLimit is a row of the table erased_limits: what one name of an erased order has used of a running campaign's limits.
// An erased order is finished, so that never changes. The row does not name the order, and is deleted when the campaign closes.
type erasedLimit struct {
	PromotionID int64
	// Hash is the name's hash under the campaign's ErasureKey. Nonce is random, and only lets a name have several rows.
	Hash  string
	Nonce int64

	Quantity, LeaderDiscount int64
	// JoinedAsNew says that the order joined a team as a new buyer, in this campaign or in another of its merchant.
	JoinedAsNew bool
}

func (erasedLimit) TableName() string { return "erased_limits" }

func (n Name) hash(key string) string {
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(n.BuyerID + "\x00" + n.Identity))
	return hex.EncodeToString(mac.Sum(nil))
}

// readErasedLimits adds to the holdings what their names had before an erasure. It sends no statement for a campaign with no erased buyer.
func (pl *placement) readErasedLimits([]Checkout) error {
	var hashes []database.Pair
	byHash := map[string]*holding{}
	for _, h := range pl.holdings {
		if key := pl.campaigns[h.promotionID].ErasureKey; key != "" {
			hash := h.hash(key)
			hashes, byHash[hash] = append(hashes, database.Pair{ID: h.promotionID, Name: hash}), h
		}
	}
	if len(hashes) == 0 {
		return nil
	}
	found, err := database.ScanPairs[erasedLimit](database.ByKey(pl.tx, "erased_limits"), "promotion_id = ? AND hash = ?", hashes)
	for _, used := range found {
		h := byHash[used.Hash]
		h.live, h.erasedJoin = append(h.live, &Order{Quantity: used.Quantity, LeaderDiscount: used.LeaderDiscount}), h.erasedJoin || used.JoinedAsNew
	}
	return err
}

// keepLimits stores what some orders have used of the limits of the running campaigns among the locked ones.
func keepLimits(tx *gorm.DB, now instant.Time, locked map[int64]*promotion.Promotion, erased []*Order) error {
	var rows []erasedLimit
	for _, id := range keys(locked) {
		p := locked[id]
		if !running(p, now) {
			continue
		}
		for _, o := range erased {
			used := limitsUsed(o, locked[o.PromotionID], p)
			if used == (erasedLimit{}) {
				continue
			}
			if p.ErasureKey == "" {
				p.ErasureKey = rand.Text()
				if err := database.UpdateIn(tx, "promotions", []int64{id}, "erasure_key = ?", p.ErasureKey); err != nil {
					return err
				}
			}
			for _, name := range o.Names() {
				used.PromotionID, used.Hash, used.Nonce = id, name.hash(p.ErasureKey), mathrand.Int64()
				rows = append(rows, used)
			}
		}
	}
	return database.Insert(tx, rows)
}

// running reports whether a campaign has started and has not ended. It may be paused.
func running(p *promotion.Promotion, now instant.Time) bool {
	return !p.Over(now) && (p.State != promotion.Scheduled || p.DueToOpen(now))
}

// limitsUsed returns what an order of the campaign own has used of the limits of p. It leaves out what p does not limit.
func limitsUsed(o *Order, own, p *promotion.Promotion) (used erasedLimit) {
	if o.Status == OrderCancelled {
		return used
	}
	if p == own {
		used.LeaderDiscount = o.LeaderDiscount
	}
	if p == own && p.LimitPerBuyer > 0 {
		used.Quantity = o.Quantity
	}
	used.JoinedAsNew = own.NewBuyersOnly && !o.Founder && p.NewBuyersOnly && p.MerchantID == own.MerchantID
	return used
}
