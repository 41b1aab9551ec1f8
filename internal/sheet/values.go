package sheet

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/instant"
)

// values reads a table's cells, by the habits that the whole table shows.
type values struct {
	*table
	marks  marks
	orders orders
	zones  map[string]*time.Location // each is read from a file
}

func newValues(t *table) *values {
	v := &values{table: t, zones: map[string]*time.Location{}}
	for _, r := range t.rows {
		for col, c := range r.cells {
			switch kind := columns[col].kind; {
			case c.form != typed:
			case kind == times && c.text != "":
				v.orders |= orderOf(unguard(c.text))
			case (kind == prices || kind == counts) && strings.ContainsAny(c.text, ".,．，"):
				_, digits, _ := splitAmount(unguard(c.text))
				v.marks |= markOf(digits)
			}
		}
	}
	if v.marks == 0 && t.semicolons { // so 1,500 is not taken for thousands
		v.marks = point | comma
	}
	return v
}

func turnedIntoDate() error {
	return invalid("was turned into a date by the spreadsheet: change the cell's format, and enter it again")
}

func (v *values) text(c cell) (string, error) {
	if c.form == day || c.form == moment {
		return "", turnedIntoDate()
	}
	return unguard(c.text), nil
}

var noBreakSpaces = strings.NewReplacer("\u00a0", " ", "\u202f", " ")

// words are text for people. A pasted no-break space would make two campaigns of one name.
func (v *values) words(c cell) (string, error) {
	text, err := v.text(c)
	return noBreakSpaces.Replace(text), err
}

// identifier is text in which every character counts.
func (v *values) identifier(c cell) (string, error) {
	if roundedPattern.MatchString(c.text) || c.form == number && len(strings.TrimLeft(c.text, "0")) > significant {
		return "", invalid("is %.40s, a number that the spreadsheet has rounded: format the column as text, and enter it again", c.text)
	}
	return v.text(c)
}

func (v *values) currency(c cell) (string, error) {
	text, err := v.text(c)
	code := strings.ToUpper(plain(text))
	if code == "RMB" || code == "人民币" {
		code = "CNY"
	}
	if _, unknown := decimalsOf(code); unknown != nil {
		return "", invalid("must be an ISO 4217 code, such as CNY")
	}
	return code, err
}

func (v *values) zone(c cell) (zone *time.Location, err error) {
	if zone = v.zones[c.text]; zone == nil {
		zone, err = ParseZone(unguard(c.text))
		v.zones[c.text] = zone
	}
	return zone, err
}

// numeral returns a cell's number as text, and the marks by which to read it.
func (v *values) numeral(c cell) (string, marks, error) {
	text, err := v.text(c)
	if c.form == number {
		return text, point, err
	}
	return text, v.marks, err
}

func (v *values) count(c cell) (int64, error) {
	text, marks, err := v.numeral(c)
	if err != nil {
		return 0, err
	}
	return marks.count(text)
}

// unlimited are the ways to write a limit of 0.
var unlimited = []string{"-", "–", "—", "∞", "none", "unlimited", "no limit", "无", "不限", "不限量", "不限购", "无限制"}

func (v *values) limit(c cell) (int64, error) {
	if slices.Contains(unlimited, plain(c.text)) {
		return 0, nil
	}
	return v.count(c)
}

func (v *values) price(c cell, col column, currencyCode string) (int64, error) {
	text, marks, err := v.numeral(c)
	if err := cmp.Or(err, checkSign(plain(v.headings[col].unit), currencyCode)); err != nil {
		return 0, err
	}
	return marks.price(text, currencyCode)
}

// instant reads a start or an end. A zone in the column's header comes before the row's.
func (v *values) instant(c cell, col column, zone *time.Location) (_ instant.Time, err error) {
	if unit := v.headings[col].unit; unit != "" {
		if zone, err = v.zone(cell{text: unit}); err != nil {
			return 0, invalid("has %.40q in its header, which is not a time zone such as Asia/Shanghai", unit)
		}
	}
	w, err := v.wallTime(c)
	switch {
	case err != nil:
		return 0, err
	case col == colEnd:
		return w.end(zone)
	default:
		return w.start(zone)
	}
}

func (v *values) wallTime(c cell) (wallTime, error) {
	if c.form == typed {
		return v.orders.wallTime(unguard(c.text))
	}
	const fewestDays, mostDays = 30_000, 100_000 // about 1982 and 2173
	days, err := strconv.ParseFloat(c.text, 64)
	if err != nil || !(days > fewestDays && days < mostDays) {
		return v.orders.wallTime(c.text) // which may be 20311111
	}
	since := time.Duration(math.Round(days*float64(24*instant.Hour))) * time.Millisecond
	return wallTime{shown: v.epoch.Add(since), dayOnly: c.form != moment && since%(24*time.Hour) == 0}, nil
}
