package promotion_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// In 2041, Berlin's clocks change on 31 March and 27 October, Lord Howe's on 6 October, and Santiago skips the midnight of 8 September.
func TestCopiesKeepTheirLocalTimesWhenTheClocksChange(t *testing.T) {
	t.Parallel()
	n := apptest.New(t, testenv.AnyStore(t))
	const layout, berlin, santiago = "01-02 15:04-0700", "Europe/Berlin", "America/Santiago"
	// A row has the announcement or the end of enrolment, the start and the end. The first row is the original.
	for name, c := range map[string]struct {
		zone, cron string
		rows       [][3]string
	}{
		"whole days in spring": {berlin, "0 0 * * *", [][3]string{
			{"03-29 20:00+0100", "03-30 00:00+0100", "03-31 00:00+0100"},
			{"03-30 20:00+0100", "03-31 00:00+0100", "04-01 00:00+0200"},
			{"03-31 20:00+0200", "04-01 00:00+0200", "04-02 00:00+0200"},
		}},
		"whole days in autumn": {berlin, "0 0 * * *", [][3]string{
			{"10-25 00:00+0200", "10-26 00:00+0200", "10-27 00:00+0200"},
			{"10-26 00:00+0200", "10-27 00:00+0200", "10-28 00:00+0100"},
			{"10-27 00:00+0200", "10-28 00:00+0100", "10-29 00:00+0100"},
		}},
		"an original of 25 hours": {berlin, "0 0 * * *", [][3]string{
			{"10-27 00:00+0200", "10-27 00:00+0200", "10-28 00:00+0100"},
			{"10-28 00:00+0100", "10-28 00:00+0100", "10-29 00:00+0100"},
		}},
		"a change of half an hour": {"Australia/Lord_Howe", "0 0 * * *", [][3]string{
			{"10-04 12:00+1030", "10-05 00:00+1030", "10-06 00:00+1030"},
			{"10-05 12:00+1030", "10-06 00:00+1030", "10-07 00:00+1100"},
		}},
		"a day with no midnight": {santiago, "0 0 * * *", [][3]string{
			{"09-05 20:00-0400", "09-06 00:00-0400", "09-07 00:00-0400"},
			{"09-06 20:00-0400", "09-07 00:00-0400", "09-08 01:00-0300"},
			{"09-07 20:00-0400", "09-08 01:00-0300", "09-09 00:00-0300"},
			{"09-08 20:00-0300", "09-09 00:00-0300", "09-10 00:00-0300"},
		}},
		"an original that starts at a skipped midnight": {santiago, "0 0 * * *", [][3]string{
			{"09-07 20:00-0400", "09-08 01:00-0300", "09-09 00:00-0300"},
			{"09-08 20:00-0300", "09-09 00:00-0300", "09-10 00:00-0300"},
		}},
		"an original that ends at a skipped midnight": {santiago, "0 20 * * *", [][3]string{
			{"09-07 19:00-0400", "09-07 20:00-0400", "09-08 01:00-0300"},
			{"09-08 19:00-0300", "09-08 20:00-0300", "09-09 00:00-0300"},
		}},
		"a start that is skipped": {berlin, "30 2 * * *", [][3]string{
			{"03-30 02:15+0100", "03-30 02:30+0100", "03-31 01:30+0100"},
			{"03-31 03:00+0200", "03-31 03:00+0200", "04-01 01:30+0200"},
		}},
		"a window that is skipped": {berlin, "0 2 * * *", [][3]string{
			{"03-30 01:00+0100", "03-30 02:00+0100", "03-30 02:30+0100"},
			{"03-31 01:00+0100", "03-31 03:00+0200", "03-31 03:30+0200"},
		}},
		"every hour in spring": {berlin, "0 * * * *", [][3]string{
			{"03-30 23:50+0100", "03-31 00:00+0100", "03-31 01:00+0100"},
			{"03-31 00:50+0100", "03-31 01:00+0100", "03-31 03:00+0200"},
			{"03-31 03:00+0200", "03-31 03:00+0200", "03-31 04:00+0200"},
		}},
		"every hour in autumn": {berlin, "0 * * * *", [][3]string{
			{"10-27 00:50+0200", "10-27 01:00+0200", "10-27 02:00+0200"},
			{"10-27 01:50+0200", "10-27 02:00+0200", "10-27 02:00+0100"},
			{"10-27 02:50+0200", "10-27 02:00+0100", "10-27 03:00+0100"},
			{"10-27 02:50+0200", "10-27 03:00+0100", "10-27 04:00+0100"},
		}},
	} {
		zone, err := instant.Zone(c.zone)
		require.NoError(t, err)
		var first [3]promotion.Time
		for i, text := range c.rows[0] {
			at, err := time.Parse("2006-"+layout, "2041-"+text)
			require.NoError(t, err)
			first[i] = instant.Of(at)
		}
		row := func(times ...promotion.Time) (texts [3]string) {
			for i, at := range times {
				texts[i] = at.Std().In(zone).Format(layout)
			}
			return texts
		}
		asked := promotion.Repeat{Cron: c.cron, Count: int64(len(c.rows) - 1)}

		f := apptest.FlashSale(first[1], first[2])
		f.TimeZone, f.AnnounceAt = &c.zone, &first[0]
		var campaigns, sales [][3]string
		for _, p := range campaignsIn(repeat(n.Client, n.Create(f), asked)) {
			campaigns = append(campaigns, row(p.AnnounceAt, p.StartsAt, p.EndsAt))
		}
		assert.Equal(t, c.rows[1:], campaigns, name)

		sale := apptest.Sale(promotion.FlashSale, first[1], first[2])
		sale.TimeZone, sale.EnrolUntil = &c.zone, &first[0]
		reply := n.Do(fmt.Sprintf("POST /platform-sales/%d/repeat", n.CreateSale(sale).ID), asked)
		for _, s := range apptest.Read[apptest.Page[promotion.PlatformSale]](reply).Items {
			sales = append(sales, row(s.EnrolUntil, s.StartsAt, s.EndsAt))
		}
		assert.Equal(t, c.rows[1:], sales, name)
	}
}
