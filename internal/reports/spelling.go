package reports

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

// spellings returns the ids that a person may mean by a text. The first is the text as it was typed.
func spellings(text string) []string {
	text = strings.TrimFunc(text, parse.Blank)
	plain, all := strings.TrimPrefix(width.Fold.String(text), "#"), []string{text}
	for _, id := range []string{plain, strings.ToUpper(plain), strings.ToLower(plain)} {
		if id != "" && !slices.Contains(all, id) {
			all = append(all, id)
		}
	}
	return all
}

var teamName = regexp.MustCompile(`^(?:team|团) ?#?(\d+)$|^(\d+) ?号团$`)

// CutTeam returns the number in the name of a team, such as "Team 3" or "3 号团". It returns any other text as it is.
func CutTeam(text string) (number string, found bool) {
	if m := teamName.FindStringSubmatch(parse.Plain(text)); m != nil {
		return m[1] + m[2], true
	}
	return text, false
}

// Spelled returns the stored id that a person means by what they have typed into a filter. It forgives what [Service.Search] forgives.
// field is order_no, buyer_id, payment_id, merchant_id or sku. If the actor sees no such id, the text is only trimmed.
func (s *Service) Spelled(ctx context.Context, by promotion.Actor, field, text string) (string, error) {
	db, ids := s.db.WithContext(ctx), spellings(text)
	if ids[0] == "" {
		return "", nil
	}
	if field == "sku" {
		// Campaigns may differ in how they spell a SKU, so the spelling that was typed comes first.
		var stored []string
		owned := Filter{}.narrow(db.Table("promotions").Select("1").Where("promotions.id = goods.promotion_id"), by)
		err := db.Table("goods").Where(isSKU(ids[0])).Where("EXISTS (?)", owned).Distinct().Order("sku").Pluck("sku", &stored).Error
		if err != nil || len(stored) == 0 || slices.Contains(stored, ids[0]) {
			return ids[0], err
		}
		return stored[0], nil
	}
	for _, id := range ids {
		q := Filter{MerchantID: id}.narrow(db.Table("promotions"), by)
		if f, ok := map[string]Filter{"order_no": {OrderNo: id}, "buyer_id": {BuyerID: id}, "payment_id": {PaymentID: id}}[field]; ok {
			q = OrderFilter{Filter: f}.of(db, by)
		}
		if found, err := database.Exceeds(q, 0); found || err != nil {
			return id, err
		}
	}
	return ids[0], nil
}
