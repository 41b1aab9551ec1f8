// Package cron parses cron expressions and finds the instants at which they
// fire. It reads the Quartz dialect, Spring's variant of it and Unix crontab
// lines, and follows a time zone through its changes of offset.
package cron

import (
	"cmp"
	"strings"
	"time"
)

// maxLength leaves room to list every second, minute, hour, day and month.
const maxLength = 1000

// macros stand for crontab lines.
var macros = map[string]string{
	"@HOURLY": "0 * * * *", "@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@WEEKLY": "0 0 * * SUN",
	"@MONTHLY": "0 0 1 * *", "@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *",
}

// A Schedule is a parsed expression in a time zone. It never changes, so it is
// safe for concurrent use.
type Schedule struct {
	seconds, minutes, hours, months, years set

	days      dayRule
	zone      *time.Location
	everyHour bool // the hour field has all 24 hours, so an hour that the clocks repeat fires twice
}

// Parse reads an expression of at most 1,000 bytes, whose times are those of
// the clocks in zone. The number of fields selects the dialect:
//
//	second minute hour day month weekday [year]   Quartz: Sunday is 1
//	       minute hour day month weekday          crontab: Sunday is 0 or 7
//
// It may also be @hourly, @daily, @midnight, @weekly, @monthly, @yearly or @annually.
//
// An error names the field at fault, and can be shown to the expression's author. An expression that matches no date,
// such as 30 February, is refused. An expression whose dates have all passed is accepted, so that a stored one always
// parses again. [Schedule.Next] tells whether any firing is left.
func Parse(expression string, zone *time.Location) (*Schedule, error) {
	if zone == nil {
		return nil, say("a cron expression needs a time zone")
	}
	if len(expression) > maxLength {
		return nil, say("the expression is %d bytes long, and the limit is %d", len(expression), maxLength)
	}

	expression = strings.ToUpper(strings.TrimSpace(expression))
	if strings.HasPrefix(expression, "@") && macros[expression] == "" {
		return nil, say("a macro stands alone, and is one of @hourly, @daily, @weekly, @monthly and @yearly")
	}
	switch f := strings.Fields(cmp.Or(macros[expression], expression)); len(f) {
	case 5:
		return crontab.parse(fields{"0", f[0], f[1], f[2], f[3], f[4], "*"}, zone)
	case 6:
		return quartz.parse(fields{f[0], f[1], f[2], f[3], f[4], f[5], "*"}, zone)
	case 7:
		return quartz.parse(fields{f[0], f[1], f[2], f[3], f[4], f[5], f[6]}, zone)
	default:
		return nil, say("the expression needs 5 fields (minute hour day month weekday), 6 (with the second first) or 7 (with the year last), but has %d", len(f))
	}
}

// fields holds the text of an expression, in upper case.
type fields struct {
	second, minute, hour, day, month, weekday, year string
}

func (d dialect) parse(text fields, zone *time.Location) (*Schedule, error) {
	seconds, secondErr := secondField.parse(text.second)
	minutes, minuteErr := minuteField.parse(text.minute)
	hours, hourErr := hourField.parse(text.hour)
	days, dayErr := d.parseDays(text.day, text.weekday)
	months, monthErr := monthField.parse(text.month)
	years, yearErr := yearField.parse(text.year)
	if err := cmp.Or(secondErr, minuteErr, hourErr, dayErr, monthErr, yearErr); err != nil {
		return nil, err
	}

	s := &Schedule{
		seconds: seconds, minutes: minutes, hours: hours, months: months, years: years,
		days: days, zone: zone, everyHour: hours.fills(hourField),
	}
	if s.nextReading(0) == never {
		return nil, d.whyNever(text, zone)
	}
	return s, nil
}

// whyNever explains why an expression never fires. The year is at fault if the
// expression would fire without it; otherwise the day is, since every weekday
// rule finds a date in every month of some year.
func (d dialect) whyNever(text fields, zone *time.Location) error {
	year := text.year
	if year == "*" {
		return dayField.wrong(text.day, say("month %q has no such day, so the expression never fires", text.month))
	}
	text.year = "*"
	if _, err := d.parse(text, zone); err != nil {
		return err
	}
	return yearField.wrong(year, say("no date then matches day %q, month %q and weekday %q, so the expression never fires", text.day, text.month, text.weekday))
}
