package cron

import (
	"cmp"
	"strconv"
	"strings"
)

// A field describes one position in an expression.
type field struct {
	name     error // a phrase
	min, max int
	cycle    int      // how many values pass before they repeat; 0 if they never do
	names    []string // of the values from min on
	hint     error    // what a value must be, if the field has names
}

// The fields that read the same in every dialect.
var (
	secondField = field{name: say("second field"), max: 59, cycle: 60}
	minuteField = field{name: say("minute field"), max: 59, cycle: 60}
	hourField   = field{name: say("hour field"), max: 23, cycle: 24}
	dayField    = field{name: say("day field"), min: 1, max: 31, cycle: 31}
	yearField   = field{name: say("year field"), min: firstYear, max: lastYear}
	monthField  = field{
		name: say("month field"), min: 1, max: 12, cycle: 12,
		names: strings.Fields("JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER"),
		hint:  say("a number from 1 to 12 or a name from JAN to DEC"),
	}
)

// parse reads a comma-separated list of ranges.
func (f field) parse(text string) (set, error) {
	values := set{min: f.min}
	for item := range strings.SplitSeq(text, ",") {
		first, last, step, err := f.parseRange(item)
		if err != nil {
			return set{}, f.wrong(text, err)
		}
		for v := first; v <= last; v += step {
			values.add(f.wrap(v))
		}
	}
	return values, nil
}

// parseRange reads *, a or a-b, each with an optional /step. In a range that wraps, such as the hours 22-2, last is in the
// next cycle (26), so that the step continues past the end of the first.
func (f field) parseRange(item string) (first, last, step int, err error) {
	bounds, stepText, stepped := strings.Cut(item, "/")
	step = 1
	if stepped {
		var ok bool
		most := cmp.Or(f.cycle, f.max-f.min)
		if step, ok = number(stepText, 1, most); !ok {
			return 0, 0, 0, say("the step after / must be from 1 to %d", most)
		}
	}
	if bounds == "*" || bounds == "" && stepped {
		return f.min, f.max, step, nil
	}

	firstText, lastText, ranged := strings.Cut(bounds, "-")
	if first, err = f.value(firstText); err != nil {
		return 0, 0, 0, err
	}
	switch {
	case ranged:
		if last, err = f.value(lastText); err != nil {
			return 0, 0, 0, err
		}
	case stepped:
		last = f.max
	default:
		last = first
	}
	if last < first {
		if f.cycle == 0 {
			return 0, 0, 0, say("the range runs backwards; write %d-%d", last, first)
		}
		last += f.cycle
	}
	return first, last, step, nil
}

// value reads a number, or a name shortened to no fewer than three letters.
func (f field) value(text string) (int, error) {
	if n, ok := number(text, f.min, f.max); ok {
		return n, nil
	}
	for i, name := range f.names {
		if len(text) >= 3 && strings.HasPrefix(name, text) {
			return f.min + i, nil
		}
	}
	return 0, say("%q is not %v", text, cmp.Or(f.hint, say("a number from %d to %d", f.min, f.max)))
}

// wrap brings v back into the first cycle: hour 25 is 1, and a crontab's weekday 7 is 0.
func (f field) wrap(v int) int {
	if f.cycle == 0 {
		return v
	}
	return f.min + (v-f.min)%f.cycle
}

func (f field) wrong(text string, reason error) error {
	return say("%v %q: %v", f.name, text, reason)
}

// number reads a decimal from lo to hi. Unlike strconv.Atoi, it takes no sign.
func number(text string, lo, hi int) (int, bool) {
	n, err := strconv.ParseUint(text, 10, 16)
	return int(n), err == nil && lo <= int(n) && int(n) <= hi
}

// A set holds a field's values, one bit each from min up. Its size is that needed for the years.
type set struct {
	min  int
	bits [(lastYear-firstYear)/64 + 1]uint64
}

func (s *set) add(v int) {
	i := v - s.min
	s.bits[i/64] |= 1 << (i % 64)
}

// fills reports whether the set has every value of a field.
func (s *set) fills(f field) bool {
	for v := f.min; v <= f.max; v++ {
		if !s.has(v) {
			return false
		}
	}
	return true
}

func (s *set) has(v int) bool {
	i := v - s.min
	return s.bits[i/64]&(1<<(i%64)) != 0
}
