package console

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// form is what was typed, and what is wrong with it. Inputs have the names that
// refusals give their fields, which is how each finds its place.
type form struct {
	Lang *language
	url.Values
	causes problem.List
	// filled is set if a person has filled it in, so that it needs no first values.
	filled  bool
	clashes []clash // once they have been read
}

// fill gives the form its first values.
func (f *form) fill(values url.Values) {
	if !f.filled {
		maps.Copy(f.Values, values)
	}
}

// Ticked reports whether a box is.
func (f *form) Ticked(name string, value any) bool {
	return slices.Contains(f.Values[name], fmt.Sprint(value))
}

// field is an input as a template draws it.
type field struct {
	Name, Label, Value, Error string
	Kind, Hint, Example       string
	Required, Locked          bool
	// Choices are a list's, or the units of a length of time.
	Choices []choice
	Unit    string
	// Unlimited is the box that lifts a limit, if the input has one.
	Unlimited *field
}

type choice struct{ Value, Text string }

// Field returns an input, with its value and its refusal.
func (f *form) Field(name string) field {
	in := field{Name: name, Label: f.Lang.label(name), Value: f.Get(name), Unit: f.Get(name + ".unit")}
	if i := slices.IndexFunc(f.causes, func(c problem.Cause) bool { return c.Field == name }); i >= 0 {
		in.Error = capital(f.Lang.words(f.causes[i]))
	}
	in.Locked = slices.ContainsFunc(f.Clashes(), func(c clash) bool { return c.Mine.Has(name) }) // the answer fills it in
	return in
}

// Length returns the input of a length of time, which has a choice of units.
func (f *form) Length(name string) field { return f.withUnits(f.Field(name)) }

func (f *form) withUnits(in field) field {
	in.Kind, in.Unit = "length", cmp.Or(in.Unit, "minutes")
	for _, u := range units() {
		in.Choices = append(in.Choices, choice{u.name, f.Lang.term("unit.", u.name)})
	}
	return in
}

// choices makes an input a list of codes, whose terms have a kind.
func (l *language) choices(kind string, codes []string, in field) field {
	in.Kind = "select"
	for _, code := range codes {
		text := l.term(kind, ".", code)
		if code == "" {
			text = cmp.Or(l.lookUp(kind+".default", nil), l.term("all"))
		}
		in.Choices = append(in.Choices, choice{code, text})
	}
	return in
}

var indexPattern = regexp.MustCompile(`\[(\d+)\]`)

// label names a field, without its place in a list.
func (l *language) label(name string) string {
	return l.term("field.", indexPattern.ReplaceAllString(name, ""))
}

// complaint is a cause in words, with what it is about.
type complaint struct {
	problem.Cause
	Label, Text string
}

// Complaints returns all that is wrong with the form.
func (f *form) Complaints() []complaint { return f.explain(f.causes) }

func (f *form) explain(causes problem.List) (all []complaint) {
	for _, c := range causes {
		next := complaint{Cause: c, Text: capital(f.Lang.words(c))}
		if c.Field != "" {
			next.Label = f.Lang.label(c.Field)
		}
		if index := indexPattern.FindStringSubmatch(c.Field); index != nil {
			next.Label = f.Lang.t("%s, line %d", next.Label, integer(index[1])+1)
		}
		all = append(all, next)
	}
	return all
}

// offenders takes out of the form's causes those that are about other campaigns or about copies, and no input's.
func (f *form) offenders() []complaint {
	var others problem.List
	f.causes = slices.DeleteFunc(f.causes, func(c problem.Cause) bool {
		other := c.PromotionID != 0 || c.Row != 0
		if other {
			others.Add(c)
		}
		return other
	})
	if others != nil {
		f.causes.Add(problem.Refuse("invalid", "nothing was changed, because of what is listed below"))
	}
	return f.explain(others)
}

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func (f *form) blank(name string) bool { return strings.TrimSpace(f.Get(name)) == "" }

// read parses an input and notes a refusal at it. A blank one gives zero.
func read[T any](f *form, name string, convert func(string) (T, error)) (value T) {
	if f.blank(name) {
		return value
	}
	value, err := convert(f.Get(name))
	for _, c := range problem.Causes(err) {
		f.causes.Add(c.At(name))
	}
	return value
}

// localTime reads a time as it is in the page's zone.
func (r *request) localTime(name string) instant.Time {
	return read(&r.form, name, func(text string) (instant.Time, error) { return parse.Time(text, location(r.Zone)) })
}

// days reads the first and the last day of a list, whose inputs have a prefix. It gives their start and their end.
func (r *request) days(prefix string) (from, to instant.Time) {
	from, to = r.localTime(prefix+"from"), r.localTime(prefix+"to")
	if to != 0 && to < from {
		r.causes.Add(problem.Field(prefix+"to", "must not be before the first day"))
	}
	return from, r.daysAfter(to, 1)
}

// daysAfter moves a time, unless it is none, by days of the page's zone.
func (r *request) daysAfter(t instant.Time, days int) instant.Time {
	if t == 0 {
		return 0
	}
	return instant.Of(t.Std().In(location(r.Zone)).AddDate(0, 0, days))
}

// text reads an input of several lines, without what a browser does to their ends.
func (f *form) text(name string) string { return unixLines(f.Get(name)) }

// lines reads an input that has a name on each line.
func (f *form) lines(name string) (all []string) {
	for line := range strings.Lines(f.Get(name)) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

func unixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// word reads an input without the spaces that were pasted along.
func (f *form) word(name string) string { return strings.TrimSpace(f.Get(name)) }

// inUnits restates the bounds of a length of time as people write those.
func (f *form) inUnits(c problem.Cause) problem.Cause {
	if f.Has(c.Field + ".unit") {
		return c.WithBounds(f.Lang.length)
	}
	return c
}

// addNew notes the causes at those inputs that have none yet.
func (f *form) addNew(causes ...problem.Cause) {
	told := map[string]bool{}
	for _, c := range f.causes {
		told[c.Field] = true
	}
	for _, c := range causes {
		if c.Field == "" || !told[c.Field] {
			f.causes.Add(f.inUnits(c))
		}
	}
}

// require notes each of the inputs that is blank.
func (f *form) require(names ...string) {
	for _, name := range names {
		if f.blank(name) {
			f.causes.Add(problem.Field(name, "is required"))
		}
	}
}

type unit struct {
	name    string
	seconds int64
}

func units() []unit { return []unit{{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}} }

// seconds reads a length of time.
func (f *form) seconds(name string) int64 {
	const beyondAnyBound = 1 << 40 // and short of overflowing
	n := min(read(f, name, parse.Count), beyondAnyBound)
	for _, u := range units() {
		if u.name == cmp.Or(f.Get(name+".unit"), "minutes") {
			return n * u.seconds
		}
	}
	f.causes.Add(unreadable())
	return 0
}

// setSeconds writes a length of time in the largest unit that divides it.
func setSeconds(values url.Values, name string, seconds int64) {
	u := units()[slices.IndexFunc(units(), func(u unit) bool { return seconds%u.seconds == 0 })]
	if seconds == 0 {
		u.name = "hours"
	}
	values.Set(name, optional(seconds/u.seconds))
	values.Set(name+".unit", u.name)
}

// optional writes a number whose zero means none.
func optional(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func goodsInput(i int, name string) string { return fmt.Sprintf("goods[%d].%s", i, name) }

// refuseZeros notes each of the numbers that is 0, which a service would take for the default.
func (f *form) refuseZeros(numbers map[string]int64) {
	for name, n := range numbers {
		if n == 0 {
			f.addNew(problem.Field(name, "must be 1 or more"))
		}
	}
}
