package promotion

import (
	"cmp"
	"fmt"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// Fields are terms to set. One that is nil keeps its value, or in a new
// campaign takes its default. The tags state the bounds that check enforces.
type Fields struct {
	MerchantID        *string       `json:"merchant_id,omitempty" maxLength:"128" doc:"Required, unless the key has one. It never changes."`
	Name              *string       `json:"name,omitempty" maxLength:"200" doc:"Required."`
	Title             *string       `json:"title,omitempty" maxLength:"200"`
	Description       *string       `json:"description,omitempty" maxLength:"10000"`
	StartsAt          *instant.Time `json:"starts_at,omitempty" doc:"At most a minute ago. The default is now."`
	EndsAt            *instant.Time `json:"ends_at,omitempty" doc:"Required. The first instant at which nothing is sold, up to ten years and a month ahead."`
	TimeZone          *string       `json:"time_zone,omitempty" maxLength:"64" doc:"An IANA name, for display. The default is UTC."`
	TeamSize          *int64        `json:"team_size,omitempty" minimum:"2" maximum:"10000" doc:"Required."`
	TeamTTLSeconds    *int64        `json:"team_ttl_seconds,omitempty" minimum:"0" maximum:"315360000" doc:"How long a team has from its leader's payment. The default, 0, is until the end."`
	PayTimeoutSeconds *int64        `json:"pay_timeout_seconds,omitempty" minimum:"1" maximum:"315360000" doc:"The default is 1800."`
	VirtualFillMin    *int64        `json:"virtual_fill_min,omitempty" minimum:"0" maximum:"10000" doc:"A team with this many paid succeeds at its deadline. The default, 0, is never."`
	LimitPerOrder     *int64        `json:"limit_per_order,omitempty" minimum:"0" maximum:"1000000000" doc:"In units. The default, 0, is none."`
	LimitPerBuyer     *int64        `json:"limit_per_buyer,omitempty" minimum:"0" maximum:"1000000000" doc:"In units. The default, 0, is none."`
	Currency          *string       `json:"currency,omitempty" maxLength:"3" doc:"An ISO 4217 code. The default is CNY."`
	Goods             []GoodsFields `json:"goods,omitempty" maxItems:"1000" doc:"Required. It replaces the whole list."`
}

// GoodsFields is one SKU to offer.
type GoodsFields struct {
	SKU       string `json:"sku" maxLength:"128"`
	Name      string `json:"name,omitempty" maxLength:"200"`
	Price     int64  `json:"price" minimum:"1" maximum:"1000000000000" doc:"In the currency's minor units."`
	ListPrice *int64 `json:"list_price,omitempty" minimum:"1" maximum:"1000000000000" doc:"The default is the price."`
	Quota     int64  `json:"quota,omitempty" minimum:"0" maximum:"1000000000" doc:"In units. The default, 0, is none."`
	// Taken is ignored, so that a client can send back what it read.
	Taken int64 `json:"taken,omitempty" readOnly:"true"`
}

const (
	maxID       = 128
	maxName     = 200
	maxText     = 10_000
	maxReason   = 500
	maxTeamSize = 10_000
	maxSeconds  = 315_360_000 // ten years
	maxUnits    = 1_000_000_000
	maxPrice    = 1_000_000_000_000
	maxGoods    = 1000
)

func defaults(by Actor, now instant.Time) Terms {
	return Terms{MerchantID: by.MerchantID, StartsAt: now, TimeZone: "UTC", PayTimeoutSeconds: 1800, Currency: "CNY"}
}

// over returns t with the fields set.
func (f Fields) over(t Terms) Terms {
	set(&t.MerchantID, f.MerchantID)
	set(&t.Name, f.Name)
	set(&t.Title, f.Title)
	set(&t.Description, f.Description)
	set(&t.StartsAt, f.StartsAt)
	set(&t.EndsAt, f.EndsAt)
	set(&t.TimeZone, f.TimeZone)
	set(&t.TeamSize, f.TeamSize)
	set(&t.TeamTTLSeconds, f.TeamTTLSeconds)
	set(&t.PayTimeoutSeconds, f.PayTimeoutSeconds)
	set(&t.VirtualFillMin, f.VirtualFillMin)
	set(&t.LimitPerOrder, f.LimitPerOrder)
	set(&t.LimitPerBuyer, f.LimitPerBuyer)
	set(&t.Currency, f.Currency)
	if f.Goods != nil {
		had := t.bySKU()
		t.Goods = make([]Goods, len(f.Goods))
		for i, g := range f.Goods {
			t.Goods[i] = Goods{g.SKU, g.Name, g.Price, *cmp.Or(g.ListPrice, &g.Price), g.Quota, had[g.SKU].Taken}
		}
	}
	return t
}

func set[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

func (t Terms) bySKU() map[string]Goods {
	goods := make(map[string]Goods, len(t.Goods))
	for _, g := range t.Goods {
		goods[g.SKU] = g
	}
	return goods
}

func (a Actor) check() (causes problem.List) {
	causes.Text("reason", a.Reason, maxReason)
	return causes
}

// check says what is wrong with terms that are to replace old ones.
func (t Terms) check(old Terms, now instant.Time) (causes problem.List) {
	causes.Required("merchant_id", t.MerchantID, maxID)
	causes.Required("name", t.Name, maxName)
	causes.Text("title", t.Title, maxName)
	causes.Text("description", t.Description, maxText)
	causes.Add(t.checkWindow(old, now)...)
	if _, err := time.LoadLocation(t.TimeZone); err != nil || t.TimeZone == "" || t.TimeZone == "Local" {
		causes.Add(problem.Field("time_zone", "must be an IANA name, such as Asia/Shanghai"))
	}
	causes.Range("team_size", t.TeamSize, 2, maxTeamSize)
	causes.Range("team_ttl_seconds", t.TeamTTLSeconds, 0, maxSeconds)
	causes.Range("pay_timeout_seconds", t.PayTimeoutSeconds, 1, maxSeconds)
	causes.Range("virtual_fill_min", t.VirtualFillMin, 0, max(t.TeamSize, 0))
	causes.Range("limit_per_order", t.LimitPerOrder, 0, maxUnits)
	causes.Range("limit_per_buyer", t.LimitPerBuyer, 0, maxUnits)
	if _, known := currency.GetDigits(t.Currency); !known || t.Currency == "" {
		causes.Add(problem.Field("currency", "must be an ISO 4217 code in capitals, such as CNY"))
	}
	return append(causes, t.checkGoods()...)
}

func (t Terms) checkWindow(old Terms, now instant.Time) (causes problem.List) {
	// The extra month leaves room to end a campaign that starts in ten years.
	horizon := instant.Of(now.Std().AddDate(10, 1, 0))
	switch {
	case t.StartsAt != old.StartsAt && t.StartsAt < now-instant.Minute:
		causes.Add(problem.New(problem.Invalid, "starts_in_past", "is more than a minute in the past").At("starts_at"))
	case t.StartsAt > horizon:
		causes.Add(problem.Field("starts_at", "must be within ten years"))
	}
	switch {
	case t.EndsAt == 0:
		causes.Add(problem.Field("ends_at", "is required"))
	case t.EndsAt <= now:
		causes.Add(problem.Field("ends_at", "must be in the future"))
	case t.EndsAt <= t.StartsAt:
		causes.Add(problem.Field("ends_at", "must be after the start"))
	case t.EndsAt > horizon:
		causes.Add(problem.Field("ends_at", "must be within ten years"))
	}
	return causes
}

func (t Terms) checkGoods() (causes problem.List) {
	if len(t.Goods) == 0 || len(t.Goods) > maxGoods {
		return problem.List{problem.Field("goods", "must have from 1 to %d items", maxGoods)}
	}
	seen := map[string]bool{}
	for i, g := range t.Goods {
		causes.Required(goodsField(i, "sku"), g.SKU, maxID)
		if seen[g.SKU] {
			causes.Add(problem.Field(goodsField(i, "sku"), "is in the campaign twice"))
		}
		seen[g.SKU] = true
		causes.Text(goodsField(i, "name"), g.Name, maxName)
		causes.Range(goodsField(i, "price"), g.Price, 1, maxPrice)
		if g.Price > g.ListPrice {
			causes.Add(problem.Field(goodsField(i, "price"), "must not be above the list price"))
		} else if g.ListPrice != g.Price {
			causes.Range(goodsField(i, "list_price"), g.ListPrice, 1, maxPrice)
		}
		causes.Range(goodsField(i, "quota"), g.Quota, 0, maxUnits)
	}
	return causes
}

func goodsField(i int, name string) string { return fmt.Sprintf("goods[%d].%s", i, name) }
