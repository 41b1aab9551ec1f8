package page

import (
	"crypto/rand"
	"fmt"
	"html/template"
	"net/url"
	"reflect"
	"strings"
	"time"

	"github.com/bojanz/currency"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

const Day = 24 * instant.Hour

// functions are what templates can call.
func (l *Language) functions() template.FuncMap {
	return template.FuncMap{
		"t": l.T, "term": l.Term, "number": l.Number, "money": l.Money, "length": l.Length, "late": l.Late, "countdown": l.countdown,
		"when": When, "exact": exact, "instant": instant.Of, "address": Redacted, "lower": strings.ToLower, "random": rand.Text,
		"past":    func(t instant.Time) bool { return t <= instant.Of(l.now()) },
		"list":    func(items ...string) []string { return items },
		"badge":   func(kind string, code any) badge { return badge{fmt.Sprint(code), l.Term(kind, ".", code)} },
		"kind":    func(kind string, f Field) Field { f.Kind = kind; return f },
		"hint":    func(hint string, f Field) Field { f.Hint = hint; return f },
		"example": func(example string, f Field) Field { f.Example = example; return f },
		"needed":  func(f Field) Field { f.Required = true; return f },
		"choices": l.Choices, "label": l.Label,
		"locked": func(locked bool, f Field) Field { f.Locked = f.Locked || locked; return f },
	}
}

// badge shows a state. Code chooses its colour.
type badge struct{ Code, Text string }

// Location loads a zone that was checked before it was stored.
func Location(name string) *time.Location {
	if zone, err := time.LoadLocation(name); err == nil {
		return zone
	}
	return time.UTC
}

// When formats a time without its milliseconds. It gives a dash for no time.
func When(t instant.Time, zone string) string {
	if t == 0 {
		return "–"
	}
	return parse.FormatTime(t-t%instant.Second, Location(zone))
}

// zonedWindow is a start and an end, with the zone to write them in.
type zonedWindow struct {
	StartsAt, EndsAt instant.Time
	TimeZone         string
}

// Window pairs a start and an end with the page's zone, for the template "window".
func (f *Form) Window(start, end instant.Time) zonedWindow {
	return zonedWindow{start, end, f.Zone}
}

// exact writes a time to the millisecond.
func exact(t instant.Time, zone string) string {
	return t.Std().In(Location(zone)).Format("2006-01-02 15:04:05.000")
}

// Number formats an integer of any signed type, with thousands separators.
func (l *Language) Number(n any) string { return l.numbers.Sprint(reflect.ValueOf(n).Int()) }

func (l *Language) Money(minor int64, code string) string {
	amount, _ := currency.NewAmountFromInt64(minor, code) // The currency was checked before it was stored.
	return l.amounts.Format(amount)
}

func Codes[Code ~string](all []Code) (texts []string) {
	for _, code := range all {
		texts = append(texts, string(code))
	}
	return texts
}

// Redacted writes a URL without the password that it may hold.
func Redacted(raw string) string {
	u, err := url.Parse(raw)
	if err != nil {
		return ""
	}
	return u.Redacted()
}

// Length formats a number of seconds, as in "1 h 30 min".
func (l *Language) Length(seconds int64) string {
	var parts []string
	for _, u := range units {
		if n := seconds / u.seconds; n > 0 || parts == nil && u.seconds == 1 {
			parts, seconds = append(parts, l.Number(n)+" "+l.Term("short.", u.name)), seconds%u.seconds
		}
	}
	return strings.Join(parts, " ")
}

// Late formats how much later actual is than planned.
func (l *Language) Late(planned, actual instant.Time) string {
	if d := actual - planned; d >= 10*instant.Second || d == instant.Second {
		return l.Length(int64(d / instant.Second))
	}
	return l.T("%s ms", l.Number(actual-planned))
}

// countdown is the time left until an instant. live.js keeps it running.
type countdown struct {
	Until int64
	Text  string
}

func (l *Language) countdown(t instant.Time) countdown {
	left := max(t-instant.Of(l.now())+instant.Second-1, 0)
	c := countdown{int64(t), (left % Day).Std().Format(time.TimeOnly)}
	if left >= Day {
		c.Text = fmt.Sprintf("%d %s %s", left/Day, l.Term("short.days"), c.Text)
	}
	return c
}
