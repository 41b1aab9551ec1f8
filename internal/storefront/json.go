package storefront

import (
	"bytes"
	"encoding/json"
	"strconv"
	"unicode/utf8"
)

// AppendJSON appends what package json would write for the offers, without escaping HTML. Package json would
// take longer than all the rest of a lookup. A test fails if this lacks a field.
func (o Offers) AppendJSON(b []byte) []byte {
	b = o.Now.AppendJSON(append(b, `{"now":`...))
	b = append(b, `,"items":[`...)
	for i := range o.Items {
		if i > 0 {
			b = append(b, ',')
		}
		b = o.Items[i].appendJSON(b)
	}
	return append(b, "]}"...)
}

func (p *ProductOffers) appendJSON(b []byte) []byte {
	b = appendText(b, `{"merchant_id":`, p.MerchantID)
	b = appendText(b, `,"sku":`, p.SKU)
	b = p.Current.appendJSON(append(b, `,"current":`...))
	b = p.Next.appendJSON(append(b, `,"next":`...))
	b = p.ValidUntil.AppendJSON(append(b, `,"valid_until":`...))
	return append(b, '}')
}

func (o *Offer) appendJSON(b []byte) []byte {
	if o == nil {
		return append(b, "null"...)
	}
	b = appendNumber(b, `{"promotion_id":`, o.PromotionID)
	b = appendText(b, `,"kind":`, string(o.Kind))
	b = appendText(b, `,"name":`, o.Name)
	b = appendText(b, `,"title":`, o.Title)
	b = appendText(b, `,"state":`, string(o.State))
	b = appendNumber(b, `,"price":`, o.Price)
	b = appendNumber(b, `,"list_price":`, o.ListPrice)
	b = appendOptional(b, `,"leader_price":`, o.LeaderPrice)
	b = appendText(b, `,"currency":`, o.Currency)
	b = appendOptional(b, `,"left":`, o.Left)
	b = appendNumber(b, `,"team_size":`, o.TeamSize)
	b = strconv.AppendBool(append(b, `,"can_open":`...), o.CanOpen)
	b = append(b, `,"tiers":[`...)
	for i, t := range o.Tiers {
		if i > 0 {
			b = append(b, ',')
		}
		b = appendNumber(b, `{"team_size":`, t.TeamSize)
		b = appendNumber(b, `,"price":`, t.Price)
		b = appendOptional(b, `,"leader_price":`, t.LeaderPrice)
		b = append(strconv.AppendBool(append(b, `,"can_open":`...), t.CanOpen), '}')
	}
	b = strconv.AppendBool(append(b, `],"new_buyers_only":`...), o.NewBuyersOnly)
	b = appendNumber(b, `,"limit_per_order":`, o.LimitPerOrder)
	b = appendNumber(b, `,"limit_per_buyer":`, o.LimitPerBuyer)
	b = o.StartsAt.AppendJSON(append(b, `,"starts_at":`...))
	b = o.EndsAt.AppendJSON(append(b, `,"ends_at":`...))
	return append(b, '}')
}

func appendNumber(b []byte, key string, n int64) []byte {
	return strconv.AppendInt(append(b, key...), n, 10)
}

func appendOptional(b []byte, key string, n *int64) []byte {
	if n == nil {
		return append(append(b, key...), "null"...)
	}
	return appendNumber(b, key, *n)
}

func appendText(b []byte, key, text string) []byte {
	b = append(b, key...)
	if isPlain(text) {
		return append(append(append(b, '"'), text...), '"')
	}
	escaped := bytes.NewBuffer(b)
	encoder := json.NewEncoder(escaped)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string cannot fail.
	return bytes.TrimSuffix(escaped.Bytes(), []byte("\n"))
}

// isPlain reports whether JSON writes a text as it is.
func isPlain(text string) bool {
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError {
			return false
		}
	}
	return true
}
