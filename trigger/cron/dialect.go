package cron

import "strings"

// A dialect holds what Quartz and crontab disagree on.
type dialect struct {
	weekday field

	// join reports whether a date may match just one of the day and weekday fields. Otherwise it must match both.
	join func(day, weekday string) (eitherMatches bool, err error)
}

var (
	weekdayNames = strings.Fields("SUNDAY MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY")

	quartz = dialect{
		weekday: field{
			name: say("weekday field"), min: 1, max: 7, cycle: 7,
			names: weekdayNames, hint: say("a number from 1 to 7 (Sunday is 1) or a name from SUN to SAT"),
		},
		join: joinQuartz,
	}

	crontab = dialect{
		weekday: field{
			name: say("weekday field"), max: 7, cycle: 7,
			names: weekdayNames, hint: say("a number from 0 to 7 (Sunday is 0 or 7) or a name from SUN to SAT"),
		},
		join: joinCrontab,
	}
)

// joinQuartz also accepts Spring's * in place of Quartz's ?, if the two would fire on the same days.
func joinQuartz(day, weekday string) (bool, error) {
	switch {
	case day == "?" && weekday == "?":
		return false, say("only one of the day and weekday fields can be ?; write * in the other")
	case restricts(day) && restricts(weekday):
		return false, say("the day and weekday fields cannot both be restricted; write ? in one of them")
	case day == "*" && dependsOnNumbering(weekday):
		return false, say("weekday numbers mean different days in Spring (1 is Monday) and Quartz (1 is Sunday); name the days, as in MON-FRI, or write ? in the day field to number them as Quartz does")
	}
	return false, nil
}

// joinCrontab follows Unix cron, which looks only at the first character, and so does not count */2 as a restriction.
func joinCrontab(day, weekday string) (bool, error) {
	return restricts(day) && restricts(weekday) && day[0] != '*' && weekday[0] != '*', nil
}

func restricts(text string) bool { return text != "*" && text != "?" }

// dependsOnNumbering reports whether a weekday field holds a weekday's number,
// or steps from or to the edge of the week, as */2 does. The 2 of MON#2 and of
// MON-FRI/2 is only a count.
func dependsOnNumbering(weekday string) bool {
	for item := range strings.SplitSeq(weekday, ",") {
		item, _, _ = strings.Cut(item, "#")
		bounds, step, stepped := strings.Cut(item, "/")
		if strings.ContainsAny(bounds, "0123456789") || stepped && step != "1" && !strings.Contains(bounds, "-") {
			return true
		}
	}
	return false
}
