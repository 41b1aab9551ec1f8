package cron

import (
	"slices"
	"strings"
	"time"
)

// A dayRule reports whether a schedule fires on a date. It cannot be a set, because L, W and # pick other days in each
// month.
type dayRule func(date time.Time) bool

func everyDay(time.Time) bool { return true }

var errNoCalendars = say("there are no calendars for the mark C to refer to; remove it")

func (d dialect) parseDays(day, weekday string) (dayRule, error) {
	byDay, err := parseDay(day)
	if err != nil {
		return nil, err
	}
	eitherMatches, err := d.join(day, weekday)
	if err != nil {
		return nil, d.weekday.wrong(weekday, err)
	}
	byWeekday, err := parseWeekday(d.weekday, weekday)
	if eitherMatches {
		return func(date time.Time) bool { return byDay(date) || byWeekday(date) }, err
	}
	return func(date time.Time) bool { return byDay(date) && byWeekday(date) }, err
}

func parseDay(text string) (dayRule, error) {
	switch {
	case !restricts(text):
		return everyDay, nil
	case strings.HasSuffix(text, "C"):
		return nil, dayField.wrong(text, errNoCalendars)
	case strings.Contains(text, "W"):
		return parseMarkedDay(text)
	case strings.Contains(text, "L"):
		return parseDaysWithLast(text)
	}
	return parsePlainDays(text)
}

func parsePlainDays(text string) (dayRule, error) {
	days, err := dayField.parse(text)
	return func(date time.Time) bool { return days.has(date.Day()) }, err
}

// parseDaysWithLast reads a list in which L or L-n is an item, or the only one.
func parseDaysWithLast(text string) (dayRule, error) {
	var rules []dayRule
	for item := range strings.SplitSeq(text, ",") {
		parse := parsePlainDays
		if strings.Contains(item, "L") {
			parse = parseMarkedDay
		}
		rule, err := parse(item)
		if err != nil {
			return nil, err
		}
		rules = append(rules, rule)
	}
	return func(date time.Time) bool {
		return slices.ContainsFunc(rules, func(rule dayRule) bool { return rule(date) })
	}, nil
}

func parseMarkedDay(text string) (dayRule, error) {
	base, nearest := strings.CutSuffix(text, "W")
	if base == "L" {
		base = "L-0"
	}
	offset, fromEnd := strings.CutPrefix(base, "L-")
	n, ok := number(base, 1, 31)
	if fromEnd {
		n, ok = number(offset, 0, 30)
	}
	if !ok {
		return nil, dayField.wrong(text, say("L and W take no range or step, and W no list; write L, LW, L-n or L-nW with n up to 30, or nW with n from 1 to 31"))
	}
	return func(date time.Time) bool {
		day := n
		if fromEnd {
			day = lastDay(date) - n
		}
		if nearest && day >= 1 {
			day = nearestWorkday(date, day)
		}
		return date.Day() == day
	}, nil
}

func parseWeekday(f field, text string) (dayRule, error) {
	switch {
	case !restricts(text):
		return everyDay, nil
	case strings.HasSuffix(text, "C"):
		return nil, f.wrong(text, errNoCalendars)
	case text == "L": // alone, it is the last day of the week
		return parseWeekday(f, "SAT")
	case strings.ContainsAny(text, "L#"):
		return parseMarkedWeekday(f, text)
	}
	weekdays, err := f.parse(text)
	return func(date time.Time) bool { return weekdays.has(f.min + int(date.Weekday())) }, err
}

func parseMarkedWeekday(f field, text string) (dayRule, error) {
	if strings.ContainsAny(text, ",-/") {
		return nil, f.wrong(text, say("L and # take one weekday and no list, range or step, as in FRIL or FRI#3"))
	}
	name, count, counted := strings.Cut(text, "#")
	if !counted {
		name = strings.TrimSuffix(text, "L")
	}
	v, err := f.value(name)
	if err != nil {
		return nil, f.wrong(text, err)
	}
	weekday := time.Weekday(f.wrap(v) - f.min)

	if !counted {
		return func(date time.Time) bool { return date.Weekday() == weekday && date.Day()+7 > lastDay(date) }, nil
	}
	nth, ok := number(count, 1, 5)
	if !ok {
		return nil, f.wrong(text, say("the count after # must be from 1 to 5"))
	}
	return func(date time.Time) bool { return date.Weekday() == weekday && (date.Day()+6)/7 == nth }, nil
}

func lastDay(month time.Time) int {
	return time.Date(month.Year(), month.Month()+1, 0, 0, 0, 0, 0, time.UTC).Day()
}

// nearestWorkday moves a day off the weekend without moving it out of its month.
// As in Quartz, the day need not exist: 31W is 30 April when that is a Friday.
func nearestWorkday(month time.Time, day int) int {
	switch time.Date(month.Year(), month.Month(), day, 0, 0, 0, 0, time.UTC).Weekday() {
	case time.Saturday:
		if day == 1 {
			return day + 2
		}
		return day - 1
	case time.Sunday:
		if day == lastDay(month) {
			return day - 2
		}
		return day + 1
	default:
		return day
	}
}
