package erasure

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
)

// traces erases what refunds, events and deliveries say of the buyer of some orders.
type traces struct {
	alias  string
	orders []*orders.Order
	// names has the buyer's id and identities. Free text that quotes one is emptied.
	names []string
}

func newTraces(alias string, erased []*orders.Order) traces {
	t := traces{alias: alias, orders: erased}
	for _, o := range erased {
		for _, name := range o.Names() {
			t.names = append(t.names, cmp.Or(name.BuyerID, name.Identity))
		}
	}
	t.names = slices.Compact(slices.Sorted(slices.Values(t.names)))
	return t
}

// quotedIn returns the names that a text quotes.
func (t traces) quotedIn(text string) []string {
	return slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !strings.Contains(text, name) })
}

// cleaned returns a text as it is, or nothing if it quotes a name.
func (t traces) cleaned(text string) string {
	if len(t.quotedIn(text)) > 0 {
		return ""
	}
	return text
}

func (t traces) erase(tx *gorm.DB, refunds []orders.Refund) error {
	if len(t.orders) == 0 {
		return nil
	}
	for _, r := range refunds {
		if note, detail := t.cleaned(r.Note), t.cleaned(r.Detail); note != r.Note || detail != r.Detail {
			if err := database.UpdateIn(tx, "refunds", []int64{r.ID}, "note = ?, detail = ?", note, detail); err != nil {
				return err
			}
		}
	}
	return t.eraseFromEvents(tx)
}

// eraseFromEvents rewrites the orders' events. No other event has a buyer in its data, but the reason for a team's outcome may quote one.
func (t traces) eraseFromEvents(tx *gorm.DB) error {
	var found []events.Event
	own := numbers(t.orders)
	if err := histories(tx, t.orders).Where("order_no IN ? OR reason <> ''", own).Order("id").Find(&found).Error; err != nil {
		return err
	}
	var ids []int64
	var alerted []string // the names that a chat may have been told, in the detail of a refund
	for _, e := range found {
		reason, data := t.cleaned(e.Reason), []byte(e.Data)
		if slices.Contains(own, e.OrderNo) {
			ids, alerted = append(ids, e.ID), append(alerted, t.quotedIn(gjson.GetBytes(data, "detail").Str)...)
			data = t.anonymous(data)
		}
		if reason != e.Reason || !slices.Equal(data, e.Data) {
			if err := database.UpdateIn(tx, "events", []int64{e.ID}, "reason = ?, data = ?", reason, data); err != nil {
				return err
			}
		}
	}
	return webhook.Redact(tx, ids, alerted)
}

// anonymous returns the JSON of an order or a refund without its buyer. The rest stays as the release that wrote it had it.
func (t traces) anonymous(data []byte) []byte {
	data = withField(withField(data, "buyer_id", strconv.Quote(t.alias)), "metadata", "{}")
	for _, field := range []string{"note", "detail"} {
		if len(t.quotedIn(gjson.GetBytes(data, field).Str)) > 0 {
			data = withField(data, field, `""`)
		}
	}
	return data
}

// withField returns a JSON object with another value in one field, if it has that field.
func withField(object []byte, field, value string) []byte {
	old := gjson.GetBytes(object, field)
	if !old.Exists() {
		return object
	}
	return slices.Concat(object[:old.Index], []byte(value), object[old.Index+len(old.Raw):])
}
