package page

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// Form is what was typed, and what is wrong with it. Inputs have the names that
// refusals give their fields, which is how each finds its place.
type Form struct {
	Lang *Language
	// Zone is that of the page's times. It is the browser's, unless the page is about one campaign, platform sale or cron.
	Zone string
	url.Values
	// File is the sheet that was uploaded with the form.
	File   []byte
	Causes problem.List
	// Filled is set if a person has filled it in, so that it needs no first values.
	Filled  bool
	clashes []Clash // once they have been read
}

// Fill gives the form its first values.
func (f *Form) Fill(values url.Values) {
	if !f.Filled {
		maps.Copy(f.Values, values)
	}
}

// Ticked reports whether a box is.
func (f *Form) Ticked(name string, value any) bool {
	return slices.Contains(f.Values[name], fmt.Sprint(value))
}

// Field is an input as a template draws it.
type Field struct {
	Name, Label, Value, Error string
	Kind, Hint, Example       string
	Required, Locked          bool
	// Choices are a list's, or the units of a length of time.
	Choices []choice
	Unit    string
	// Unlimited is the box that lifts a limit, if the input has one.
	Unlimited *Field
}

type choice struct{ Value, Text string }

// Field returns an input, with its value and its refusal.
func (f *Form) Field(name string) Field {
	in := Field{Name: name, Label: f.Lang.Label(name), Value: f.Get(name), Unit: f.Get(name + ".unit")}
	if i := slices.IndexFunc(f.Causes, func(c problem.Cause) bool { return c.Field == name }); i >= 0 {
		in.Error = capital(f.Lang.words(f.Causes[i]))
	}
	in.Locked = slices.ContainsFunc(f.Clashes(), func(c Clash) bool { return c.Mine.Has(name) }) // the answer fills it in
	return in
}

// Length returns the input of a length of time, which has a choice of units.
func (f *Form) Length(name string) Field { return f.WithUnits(f.Field(name)) }

func (f *Form) WithUnits(in Field) Field {
	in.Kind, in.Unit = "length", cmp.Or(in.Unit, "minutes")
	for _, u := range units() {
		in.Choices = append(in.Choices, choice{u.name, f.Lang.Term("unit.", u.name)})
	}
	return in
}

// choices makes an input a list of codes, whose terms have a kind.
func (l *Language) choices(kind string, codes []string, in Field) Field {
	in.Kind = "select"
	for _, code := range codes {
		text := l.Term(kind, ".", code)
		if code == "" {
			text = cmp.Or(l.lookUp(kind+".default", nil), l.Term("all"))
		}
		in.Choices = append(in.Choices, choice{code, text})
	}
	return in
}

var indexPattern = regexp.MustCompile(`\[(\d+)\]`)

// Label names a field. The inputs goods[0].price and goods[1].price share the label field.goods.price.
func (l *Language) Label(name string) string {
	return l.Term("field.", indexPattern.ReplaceAllString(name, ""))
}

// Note returns a field's "hint", or with "none" its words for having no value. It is empty if the field has no such note.
func (l *Language) Note(kind, name string) string {
	return l.lookUp(kind+"."+indexPattern.ReplaceAllString(name, ""), nil)
}

// Complaint is a cause in words, with what it is about.
type Complaint struct {
	problem.Cause
	Label, Text string
}

// Complaints returns all that is wrong with the form.
func (f *Form) Complaints() []Complaint { return f.Explain(f.Causes) }

func (f *Form) Explain(causes problem.List) (all []Complaint) {
	for _, c := range causes {
		next := Complaint{Cause: c, Text: capital(f.Lang.words(c))}
		if c.Field != "" {
			next.Label = f.Lang.Label(c.Field)
		}
		if index := indexPattern.FindStringSubmatch(c.Field); index != nil {
			next.Label = f.Lang.T("%s, line %d", next.Label, Integer(index[1])+1)
		}
		all = append(all, next)
	}
	return all
}

// Offenders takes out of the form's causes those that are about other campaigns or about copies, and no input's.
func (f *Form) Offenders() []Complaint {
	var others problem.List
	f.Causes = slices.DeleteFunc(f.Causes, func(c problem.Cause) bool {
		other := c.PromotionID != 0 || c.Row != 0
		if other {
			others.Add(c)
		}
		return other
	})
	if others != nil {
		f.Causes.Add(problem.Refuse("invalid", "nothing was changed, because of what is listed below"))
	}
	return f.Explain(others)
}

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func (f *Form) Blank(name string) bool { return strings.TrimSpace(f.Get(name)) == "" }

// Read parses an input and notes a refusal at it. A blank one gives zero.
func Read[T any](f *Form, name string, convert func(string) (T, error)) (value T) {
	if f.Blank(name) {
		return value
	}
	value, err := convert(f.Get(name))
	for _, c := range problem.Causes(err) {
		f.Causes.Add(c.At(name))
	}
	return value
}

// LocalTime reads a time as it is in the page's zone.
func (f *Form) LocalTime(name string) instant.Time {
	return Read(f, name, func(text string) (instant.Time, error) { return parse.Time(text, Location(f.Zone)) })
}

// Days reads the first and the last day of a list, whose inputs have a prefix. It gives their start and their end.
func (f *Form) Days(prefix string) (from, to instant.Time) {
	from, to = f.LocalTime(prefix+"from"), f.LocalTime(prefix+"to")
	if to != 0 && to < from {
		f.Causes.Add(problem.Field(prefix+"to", "must not be before the first day"))
	}
	return from, f.daysAfter(to, 1)
}

// daysAfter moves a time, unless it is none, by days of the page's zone.
func (f *Form) daysAfter(t instant.Time, days int) instant.Time {
	if t == 0 {
		return 0
	}
	return instant.Of(t.Std().In(Location(f.Zone)).AddDate(0, 0, days))
}

// Text reads an input of several lines, without what a browser does to their ends.
func (f *Form) Text(name string) string { return UnixLines(f.Get(name)) }

// Lines reads an input that has a name on each line.
func (f *Form) Lines(name string) (all []string) {
	for line := range strings.Lines(f.Get(name)) {
		if line = strings.TrimSpace(line); line != "" {
			all = append(all, line)
		}
	}
	return all
}

func UnixLines(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Word reads an input without the spaces that were pasted along.
func (f *Form) Word(name string) string { return strings.TrimSpace(f.Get(name)) }

// inUnits restates the bounds of a length of time as people write those.
func (f *Form) inUnits(c problem.Cause) problem.Cause {
	if f.Has(c.Field + ".unit") {
		return c.WithBounds(f.Lang.Length)
	}
	return c
}

// AddNew notes the causes at those inputs that have none yet.
func (f *Form) AddNew(causes ...problem.Cause) {
	told := map[string]bool{}
	for _, c := range f.Causes {
		told[c.Field] = true
	}
	for _, c := range causes {
		if c.Field == "" || !told[c.Field] {
			f.Causes.Add(f.inUnits(c))
		}
	}
}

// Require notes each of the inputs that is blank.
func (f *Form) Require(names ...string) {
	for _, name := range names {
		if f.Blank(name) {
			f.Causes.Add(problem.Field(name, "is required"))
		}
	}
}

type unit struct {
	name    string
	seconds int64
}

func units() []unit { return []unit{{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}} }

// Seconds reads a length of time.
func (f *Form) Seconds(name string) int64 {
	const beyondAnyBound = 1 << 40 // and short of overflowing
	n := min(Read(f, name, parse.Count), beyondAnyBound)
	for _, u := range units() {
		if u.name == cmp.Or(f.Get(name+".unit"), "minutes") {
			return n * u.seconds
		}
	}
	f.Causes.Add(Unreadable())
	return 0
}

// SetSeconds writes a length of time in the largest unit that divides it.
func SetSeconds(values url.Values, name string, seconds int64) {
	u := units()[slices.IndexFunc(units(), func(u unit) bool { return seconds%u.seconds == 0 })]
	if seconds == 0 {
		u.name = "hours"
	}
	values.Set(name, Optional(seconds/u.seconds))
	values.Set(name+".unit", u.name)
}

// Optional writes a number whose zero means none.
func Optional(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// ParseID reads an id with or without the # that pages give it.
func ParseID(text string) (int64, error) {
	return parse.Count(strings.TrimPrefix(strings.TrimSpace(text), "#"))
}

func (f *Form) Date(t instant.Time) string {
	return t.Std().In(Location(f.Zone)).Format(time.DateOnly)
}
