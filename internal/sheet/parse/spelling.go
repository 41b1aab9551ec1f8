package parse

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/problem"
)

// DateOrders is the set of orders of day and month that a file's dates use. It decides what 03/04/2031 means.
type DateOrders uint8

const (
	dayFirst DateOrders = 1 << iota
	monthFirst
)

// The patterns match text that has been through [Plain]. The last group of each date pattern is the text after the date.
const afterDate = `(\D.*)?$`

var (
	weekdayPattern = regexp.MustCompile(`\(?(?:\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b\.?|(?:周|星期)[一二三四五六日天])\)?,? ?`)

	yearFirstPattern  = regexp.MustCompile(`^(\d{4}) ?[-/.年] ?(\d\d?|[a-z]{3,9}) ?[-/.月] ?(\d\d?)(?: ?[日号]|\.)?(.*)$`)
	compactPattern    = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(t?\d{4}.*|\D.*)?$`)
	yearLastPattern   = regexp.MustCompile(`^(\d\d?)([-/.]) ?(\d\d?)[-/.] ?(\d{4}|\d\d)` + afterDate)
	dayNamedPattern   = regexp.MustCompile(`^(\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?([a-z]{3,9})\.?,?[-/ ]?(\d{4}|\d\d)((?:[ ,t].*)?)$`)
	monthNamedPattern = regexp.MustCompile(`^([a-z]{3,9})\.?[-/ ]?(\d\d?)(?:st|nd|rd|th)?(?:, ?|[-/ ])(\d{4})` + afterDate)

	offsetPattern       = regexp.MustCompile(` ?\(?(?:(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?(?: utc)?|z|utc|gmt)\)?$`)
	rangePattern        = regexp.MustCompile(`^[^:]*(?::[^:]*)?[^ :]-\d\d?(?::\d\d)?$`)
	serialPattern       = regexp.MustCompile(`^[3-9]\d{4}(?:[.,]\d+)?$`)
	compactClockPattern = regexp.MustCompile(`^(\d\d)(\d\d)(\d\d)?$`)
	clockPattern        = regexp.MustCompile(`^(?:(凌晨|早上|上午|中午|下午|晚上) ?)?(\d\d?)` +
		`([:.h时時点] ?(\d\d)(?:[:分] ?(\d\d)(?:[.,](\d+))?秒?|分)?|[h时時点])?(?: ?([ap])\.? ?m\.?| uhr)?$`)
	clockWords = strings.NewReplacer("noon", "12:00", "点半", "点30", "点整", "点")
)

// DateOrderOf returns a date's order if one of its parts is over 12, as in 25/04/2031. Otherwise it returns 0.
func DateOrderOf(text string) DateOrders {
	switch m := yearLastPattern.FindStringSubmatch(withoutWeekday(text)); {
	case m == nil || m[2] == "." || len(m[4]) < 4 || (atoi(m[1]) > 12) == (atoi(m[3]) > 12):
		return 0
	case atoi(m[1]) > 12:
		return dayFirst
	default:
		return monthFirst
	}
}

func withoutWeekday(text string) string {
	return strings.TrimSpace(weekdayPattern.ReplaceAllString(Plain(text), ""))
}

// WallTime reads a date, optionally followed by a time of day and an offset.
func (o DateOrders) WallTime(text string) (w WallTime, err error) {
	var rest string
	if w.Shown, rest, err = o.date(text); err != nil {
		return w, err
	}
	iso := strings.HasPrefix(rest, "t")
	rest = strings.TrimLeft(strings.TrimPrefix(strings.TrimLeft(rest, " ,"), "at"), " t_")
	w.DayOnly = rest == ""
	if w.DayOnly {
		return w, nil
	}
	if m := offsetPattern.FindStringSubmatch(rest); m != nil {
		minutes := atoi(m[2])*60 + atoi(m[3])
		w.zone = time.FixedZone("", atoi(m[1]+"1")*minutes*60)
		if !iso && strings.HasPrefix(strings.TrimSpace(m[0]), "-") {
			w.until, w.likeRange = time.Duration(minutes)*time.Minute, rangePattern.MatchString(rest)
		}
		rest = strings.TrimSuffix(rest, m[0])
	}
	sinceMidnight, ok := timeOfDay(rest)
	if !ok {
		return w, problem.Value("has no clear time of day in %.40q: use the 24-hour clock, as in 21:30", text)
	}
	w.Shown, w.dayEnd = w.Shown.Add(sinceMidnight), sinceMidnight == 24*time.Hour
	return w, nil
}

// date reads the date that text starts with.
func (o DateOrders) date(text string) (date time.Time, rest string, err error) {
	var year, month, day string
	spelled := withoutWeekday(text)
	if m := yearFirstPattern.FindStringSubmatch(spelled); m != nil {
		year, month, day, rest = m[1], m[2], m[3], m[4]
	} else if m := compactPattern.FindStringSubmatch(spelled); m != nil {
		year, month, day, rest = m[1], m[2], m[3], m[4]
	} else if m := monthNamedPattern.FindStringSubmatch(spelled); m != nil {
		month, day, year, rest = m[1], m[2], m[3], m[4]
	} else if m := dayNamedPattern.FindStringSubmatch(spelled); m != nil {
		day, month, year, rest = m[1], m[2], "20"[:4-len(m[3])]+m[3], m[4]
	} else if m := yearLastPattern.FindStringSubmatch(spelled); m != nil {
		day, month, year, rest = m[1], m[3], m[4], m[5]
		switch order := cmp.Or(DateOrderOf(text), o); {
		case len(year) < 4:
			return date, "", problem.Value("is %.40q, in which any part could be the year: write the year first and in full, as in 2031-11-11", text)
		case m[2] == ".", order == dayFirst, atoi(day) == atoi(month):
		case order == monthFirst:
			day, month = month, day
		default:
			return date, "", problem.Value("is %.40q, which could have the day or the month first: write the year first, as in 2031-11-11", text)
		}
	} else if serialPattern.MatchString(spelled) {
		return date, "", problem.Value("is %.40s, the number by which a spreadsheet counts days: format the column as a date and time, and save it again", text)
	} else {
		return date, "", problem.Value("must be a date and time such as 2031-11-11 09:30, not %.40q", text)
	}
	date = time.Date(atoi(year), monthOf(month), atoi(day), 0, 0, 0, 0, time.UTC)
	if date.Month() != monthOf(month) || date.Day() != atoi(day) || date.Year() < 1900 {
		return date, "", problem.Value("is %.40q, a date that does not exist", text)
	}
	return date, rest, nil
}

// monthOf reads a month's number, or the start of its English name.
func monthOf(text string) time.Month {
	if n := atoi(text); n != 0 {
		return time.Month(n)
	}
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), text) {
			return month
		}
	}
	return 0
}

// timeOfDay reads a time up to 24:00. It rounds up to a millisecond, as the API does, but first drops
// the noise that a program leaves when it converts a spreadsheet's binary fraction, as in 10:00:00.000000209.
func timeOfDay(text string) (sinceMidnight time.Duration, ok bool) {
	if m := compactClockPattern.FindStringSubmatch(text); m != nil {
		text = m[1] + ":" + m[2] + ":" + cmp.Or(m[3], "00")
	}
	m := clockPattern.FindStringSubmatch(clockWords.Replace(text))
	if m == nil || m[3] == "" && m[7] == "" { // a bare number may be anything
		return 0, false
	}
	hour, ok := hourOf(atoi(m[2]), m[1]+m[7])
	minute, second, nanos := atoi(m[4]), atoi(m[5]), atoi((m[6] + "000000000")[:9])
	sinceMidnight = time.Duration((hour*60+minute)*60+second)*time.Second + time.Duration(nanos).Round(100*time.Microsecond)
	return (sinceMidnight + time.Millisecond - 1).Truncate(time.Millisecond), ok && minute < 60 && second < 60 && sinceMidnight <= 24*time.Hour
}

// hourOf converts an hour in a part of the day, such as 3 pm, to the 24-hour clock. It
// refuses 上午12点 and 晚上12点, because people disagree about when those are.
func hourOf(hour int, part string) (_ int, ok bool) {
	switch part {
	case "":
		return hour, true
	case "a":
		return hour % 12, hour <= 12
	case "凌晨", "早上", "上午":
		return hour, hour < 12
	case "中午":
		return hour, hour >= 11 && hour <= 13
	case "p", "下午":
		return hour%12 + 12, hour > 0 && hour < 24
	case "晚上":
		return hour%12 + 12, hour%12 >= 5 && hour < 24
	default:
		return 0, false
	}
}

// atoi reads digits that a pattern has matched. Anything else is 0.
func atoi(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
