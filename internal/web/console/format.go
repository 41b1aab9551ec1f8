package console

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/promotion"
)

const day = 24 * instant.Hour

// functions are what templates can call.
func (l *language) functions() template.FuncMap {
	return template.FuncMap{
		"t": l.t, "term": l.term, "number": l.number, "money": l.money, "length": l.length, "late": l.late, "countdown": l.countdown,
		"when": when, "exact": exact, "instant": instant.Of, "percent": percent, "address": address, "lower": strings.ToLower, "random": rand.Text,
		"phase":   func(p promotion.Promotion) string { return phase(p, instant.Of(l.now())) },
		"past":    func(t instant.Time) bool { return t <= instant.Of(l.now()) },
		"list":    func(items ...string) []string { return items },
		"badge":   func(kind string, code any) badge { return badge{fmt.Sprint(code), l.term(kind, ".", code)} },
		"kind":    func(kind string, f field) field { f.Kind = kind; return f },
		"hint":    func(hint string, f field) field { f.Hint = hint; return f },
		"example": func(example string, f field) field { f.Example = example; return f },
		"needed":  func(f field) field { f.Required = true; return f },
		"choices": l.choices, "label": l.label, "summary": summarize, "kinds": kindCodes, "share": priceShare,
		"locked": func(locked bool, f field) field { f.Locked = f.Locked || locked; return f },
	}
}

// badge is a state, as a code for its colour and in words.
type badge struct{ Code, Text string }

// phase names a campaign's state as people see it. The clock decides that it is over.
func phase(p promotion.Promotion, now instant.Time) string {
	switch {
	case p.State == promotion.Final:
		return string(p.CloseCause)
	case p.Over(now):
		return "closing"
	case p.State == promotion.Scheduled && p.Held() && now >= p.StartsAt:
		return "held"
	case p.State == promotion.Scheduled:
		return "scheduled"
	case p.State == promotion.Paused:
		return "paused"
	default:
		return "selling"
	}
}

// stateAt is the state by which a change is judged. A campaign whose start has come has opened, however late its task is.
func stateAt(p promotion.Promotion, now instant.Time) promotion.State {
	if p.DueToOpen(now) {
		return promotion.Selling
	}
	return p.State
}

// location loads a zone that was checked before it was stored.
func location(name string) *time.Location {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return time.UTC
}

// when writes a time for people, to the second at most.
func when(t instant.Time, zone string) string {
	if t == 0 {
		return "–"
	}
	return parse.FormatTime(t-t%instant.Second, location(zone))
}

// zonedWindow is a start and an end, with the zone to write them in.
type zonedWindow struct {
	window
	TimeZone string
}

// Window puts one in the page's zone.
func (r *request) Window(start, end instant.Time) zonedWindow {
	return zonedWindow{window{start, end}, r.Zone}
}

// exact writes a time to the millisecond.
func exact(t instant.Time, zone string) string {
	return t.Std().In(location(zone)).Format("2006-01-02 15:04:05.000")
}

// number writes an integer of any type, with its thousands apart.
func (l *language) number(n any) string { return l.numbers.Sprint(reflect.ValueOf(n).Int()) }

func (l *language) money(minor int64, code string) string {
	amount, _ := currency.NewAmountFromInt64(minor, code) // the code was checked before it was stored
	return l.amounts.Format(amount)
}

// priceShare writes a price as a share of its list price, rounded up, as a cap is held against it.
func priceShare(g promotion.Goods) string {
	return strconv.FormatInt((100*g.Price+g.ListPrice-1)/max(g.ListPrice, 1), 10) + "%"
}

// kindCodes are those of the kinds, after some others.
func kindCodes(first ...string) []string { return append(first, codes(promotion.Kinds())...) }

func codes[Code ~string](all []Code) (texts []string) {
	for _, code := range all {
		texts = append(texts, string(code))
	}
	return texts
}

func percent(fraction float64) string { return strconv.FormatFloat(100*fraction, 'f', 0, 64) + "%" }

// address writes a URL without the password that it may hold.
func address(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return ""
	}
	return u.Redacted()
}

// share is a place or a width in a plot, as SVG takes it.
func share[T ~int64](part, whole T) string {
	return strconv.FormatFloat(100*float64(part)/float64(max(whole, 1)), 'f', 2, 64) + "%"
}

// length writes seconds in the units that they need.
func (l *language) length(seconds int64) string {
	var parts []string
	for _, u := range units() {
		if n := seconds / u.seconds; n > 0 || parts == nil && u.seconds == 1 {
			parts, seconds = append(parts, l.number(n)+" "+l.term("short.", u.name)), seconds%u.seconds
		}
	}
	return strings.Join(parts, " ")
}

// late writes how long after one time another is.
func (l *language) late(planned, actual instant.Time) string {
	if d := actual - planned; d >= 10*instant.Second || d == instant.Second {
		return l.length(int64(d / instant.Second))
	}
	return l.t("%s ms", l.number(actual-planned))
}

// countdown is the time left until t. The script keeps it running.
type countdown struct {
	Until int64
	Text  string
}

func (l *language) countdown(t instant.Time) countdown {
	left := max(t-instant.Of(l.now())+instant.Second-1, 0)
	c := countdown{int64(t), (left % day).Std().Format(time.TimeOnly)}
	if left >= day {
		c.Text = fmt.Sprintf("%d %s %s", left/day, l.term("short.days"), c.Text)
	}
	return c
}
