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

// Form holds what was typed, and what is wrong with it. An input has the same name
// as the field of a refusal, so each refusal is shown at its input.
type Form struct {
	Lang *Language
	// Zone is the time zone of the page. It is the browser's, unless the page is about one campaign, platform sale or cron schedule.
	Zone string
	url.Values
	// File is the sheet that was uploaded with the form.
	File   []byte
	Causes problem.List
	// Filled is set if a person has filled in the form, so that Fill must not overwrite it.
	Filled  bool
	clashes []Clash // Clashes decodes these on first use.
}

// Fill gives the form its first values, unless a person has filled it in.
func (f *Form) Fill(values url.Values) {
	if !f.Filled {
		maps.Copy(f.Values, values)
	}
}

// Ticked reports whether the checkbox or radio button with this name and value is ticked.
func (f *Form) Ticked(name string, value any) bool {
	return slices.Contains(f.Values[name], fmt.Sprint(value))
}

// Field is an input as a template draws it.
type Field struct {
	Name, Label, Value, Error string
	Kind, Hint, Example       string
	Required, Locked, Focused bool
	// Choices are the options of a select, or the units of a length of time.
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
		in.Error = capitalize(f.Lang.words(f.Causes[i]))
	}
	in.Locked = slices.ContainsFunc(f.Clashes(), func(c Clash) bool { return c.Mine.Has(name) }) // The choice between the two sides will fill it in.
	return in
}

// Length returns the input of a length of time, which has a choice of units.
func (f *Form) Length(name string) Field { return f.WithUnits(f.Field(name)) }

// WithUnits turns an input into that of a length of time.
func (f *Form) WithUnits(in Field) Field {
	in.Kind, in.Unit = "length", cmp.Or(in.Unit, "minutes")
	for _, u := range units {
		in.Choices = append(in.Choices, choice{u.name, f.Lang.Term("unit.", u.name)})
	}
	return in
}

// Choices turns an input into a select of codes. The text of each option is the term kind.code.
func (l *Language) Choices(kind string, codes []string, in Field) Field {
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

// FlagChoices returns the options of a flag's select, for the values 0 and 1. Their texts are the terms choice.NAME.no and choice.NAME.yes.
func FlagChoices() []string { return []string{"no", "yes"} }

var (
	indexPattern = regexp.MustCompile(`\[(\d+)\]`)
	tierPattern  = regexp.MustCompile(`tiers\[(\d+)\]\.`)
)

// Label names a field. The inputs goods[0].price and goods[1].price share the label field.goods.price.
// A field of a tier has the label of the first tier's field, and the tier's number. tiers[0] is tier 2.
func (l *Language) Label(name string) string {
	if tier := tierPattern.FindStringSubmatch(name); tier != nil {
		return l.T("%s, tier %d", l.Label(strings.Replace(name, tier[0], "", 1)), Integer(tier[1])+2)
	}
	return l.Term("field.", indexPattern.ReplaceAllString(name, ""))
}

// Note returns a field's hint if kind is "hint", or its words for having no value if kind is "none".
// It returns "" if the field has no such note.
func (l *Language) Note(kind, name string) string {
	return l.lookUp(kind+"."+indexPattern.ReplaceAllString(name, ""), nil)
}

// Complaint is the cause of a refusal in the user's language, with the label of its field.
type Complaint struct {
	problem.Cause
	Label, Text string
}

// Complaints returns all that is wrong with the form.
func (f *Form) Complaints() []Complaint { return f.Explain(f.Causes) }

// Explain translates causes, and labels them.
func (f *Form) Explain(causes problem.List) (all []Complaint) {
	for _, c := range causes {
		next := Complaint{Cause: c, Text: capitalize(f.Lang.words(c))}
		if c.Field != "" {
			next.Label = f.Lang.Label(c.Field)
		}
		if index := indexPattern.FindStringSubmatch(tierPattern.ReplaceAllString(c.Field, "")); index != nil {
			next.Label = f.Lang.T("%s, line %d", next.Label, Integer(index[1])+1)
		}
		all = append(all, next)
	}
	return all
}

// TakeBlockers removes and returns the causes that are about another campaign or a copy.
// A page lists those separately, since they belong to no input.
func (f *Form) TakeBlockers() []Complaint {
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

func capitalize(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	return string(unicode.ToUpper(first)) + s[size:]
}

func (f *Form) Blank(name string) bool { return strings.TrimSpace(f.Get(name)) == "" }

// Read parses an input, and adds any refusal to the form's causes. A blank input gives zero.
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

// LocalTime reads a time in the page's zone.
func (f *Form) LocalTime(name string) instant.Time {
	return Read(f, name, func(text string) (instant.Time, error) { return parse.Time(text, Location(f.Zone)) })
}

// Text reads an input of several lines, and undoes the browser's CRLF line endings.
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

// Trimmed reads an input without the spaces around it.
func (f *Form) Trimmed(name string) string { return strings.TrimSpace(f.Get(name)) }

// AddNew adds causes to the form, except at an input that has one already.
func (f *Form) AddNew(causes ...problem.Cause) {
	told := map[string]bool{}
	for _, c := range f.Causes {
		told[c.Field] = true
	}
	for _, c := range causes {
		if f.Has(c.Field + ".unit") { // The bounds of a length of time are given in seconds.
			c = c.WithBounds(f.Lang.Length)
		}
		if c.Field == "" || !told[c.Field] {
			f.Causes.Add(c)
		}
	}
}

// Require refuses each of the named inputs that is blank.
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

var units = []unit{{"days", 86400}, {"hours", 3600}, {"minutes", 60}, {"seconds", 1}}

// Seconds reads a length of time.
func (f *Form) Seconds(name string) int64 {
	const beyondAnyBound = 1 << 40 // It still fits in an int64 when multiplied by a day.
	n := min(Read(f, name, parse.Count), beyondAnyBound)
	for _, u := range units {
		if u.name == cmp.Or(f.Get(name+".unit"), "minutes") {
			return n * u.seconds
		}
	}
	f.Causes.Add(Unreadable())
	return 0
}

// SetSeconds writes a length of time in the largest unit that divides it.
func SetSeconds(values url.Values, name string, seconds int64) {
	u := units[slices.IndexFunc(units, func(u unit) bool { return seconds%u.seconds == 0 })]
	if seconds == 0 {
		u.name = "hours"
	}
	values.Set(name, Optional(seconds/u.seconds))
	values.Set(name+".unit", u.name)
}

// Optional formats a number, and gives a blank for 0.
func Optional(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// ParseID reads an id, with or without the # that pages put before it.
func ParseID(text string) (int64, error) {
	return parse.Count(strings.TrimLeft(strings.TrimFunc(text, parse.Blank), "#＃"))
}

func (f *Form) Date(t instant.Time) string {
	return t.Std().In(Location(f.Zone)).Format(time.DateOnly)
}
