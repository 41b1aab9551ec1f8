package erasure

import (
	"cmp"
	"regexp"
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
	return slices.DeleteFunc(slices.Clone(t.names), func(name string) bool { return !quotes(text, name) })
}

// quotes reports whether a text has a name, other than as part of a longer number or word. So "uid42" quotes 42, and "142" does not.
func quotes(text, name string) bool {
	for from := 0; ; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 {
			return false
		}
		if from += i; !runsOn(text, from) && !runsOn(text, from+len(name)) {
			return true
		}
	}
}

// runsOn reports whether a place in a text lies between two ASCII digits, or between two ASCII letters.
func runsOn(text string, at int) bool {
	return at > 0 && at < len(text) && twoOfAKind.MatchString(text[at-1:at+1])
}

var twoOfAKind = regexp.MustCompile(`[0-9]{2}|[A-Za-z]{2}`)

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

// eraseFromEvents rewrites the orders' events. No other event has a buyer in its data.
func (t traces) eraseFromEvents(tx *gorm.DB) error {
	var own []events.Event
	if err := histories(tx, t.orders).Where("order_no IN ?", numbers(t.orders)).Order("id").Find(&own).Error; err != nil {
		return err
	}
	var ids []int64
	var alerted []string // the refunds' details that quote a name, which a chat may have been told
	for _, e := range own {
		ids = append(ids, e.ID)
		if detail := gjson.GetBytes(e.Data, "detail").Str; t.cleaned(detail) != detail {
			alerted = append(alerted, detail)
		}
		if data := t.anonymous(e.Data); !slices.Equal(data, e.Data) {
			if err := database.UpdateIn(tx, "events", []int64{e.ID}, "data = ?", data); err != nil {
				return err
			}
		}
	}
	if err := t.eraseReasons(tx); err != nil {
		return err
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
