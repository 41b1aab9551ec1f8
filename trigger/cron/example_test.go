package cron_test

import (
	"fmt"
	"log"
	"time"

	"github.com/pintuan/pintuan/trigger/cron"
)

func Example() {
	shanghai, err := time.LoadLocation("Asia/Shanghai")
	if err != nil {
		log.Fatal(err)
	}
	// At 18:00 on the last working day of each month in the first quarter of 2027.
	schedule, err := cron.Parse("0 0 18 LW JAN-MAR ? 2027", shanghai)
	if err != nil {
		log.Fatal(err)
	}

	start := time.Date(2027, time.January, 1, 0, 0, 0, 0, shanghai)
	for at, ok := schedule.Next(start); ok; at, ok = schedule.Next(at) {
		fmt.Println(at.Format("Mon 2 Jan 15:04 -07:00"))
	}
	// Output:
	// Fri 29 Jan 18:00 +08:00
	// Fri 26 Feb 18:00 +08:00
	// Wed 31 Mar 18:00 +08:00
}

func ExampleParse_refusal() {
	_, err := cron.Parse("0 0 9 30 FEB ?", time.UTC)
	fmt.Println(err)
	// Output: day field "30": month "FEB" has no such day, so the expression never fires
}
