package reports_test

import (
	"cmp"
	"flag"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var combined = flag.Int("combined", 2, "how many filters the tests of lists combine")

// smallCrowd is more rows than a list of pageSize reads on a guess.
const smallCrowd, pageSize = 300, 3

// filters has the values to try for each filter of each list. "as" is the merchant whose key asks, and {n} is the nth campaign.
func filters() map[string][][]string {
	at := func(name string, hours float64) string {
		return fmt.Sprint(name, "=", apptest.T(time.Duration(hours*float64(time.Hour))))
	}
	as, campaign := []string{"as=m-1", "as=m-3"}, []string{"promotion_id={1}", "promotion_id={4}", "promotion_id={6}"}
	sold := func(own ...[]string) [][]string {
		return append(own, as, campaign, []string{"currency=USD", "currency=EUR"}, []string{at("from", 1.5), at("to", 3.5)}, []string{"newest=true"}, []string{"order_no=N000002"})
	}
	return map[string][][]string{
		"orders":   sold([]string{"status=UNPAID", "status=PAID", "status=CANCELLED"}),
		"payments": sold([]string{"state=held", "state=earned"}),
		"refunds":  sold([]string{"status=PENDING", "status=FAILED"}, []string{at("received_from", 1.5)}),
		"teams": {
			append(as, "as=m-2"), append(campaign, "promotion_id={3}", "promotion_id={5}"), {"status=FORMING", "status=FAILED", "status=CANCELLED"}, {"team_size=4", "team_size=6"},
			{"sort=seats_left", "sort=expires_at", "joinable=true&sort=seats_left", "joinable=true&sort=expires_at", "joinable=true", "joinable=false", "joinable=false&sort=expires_at"},
		},
		"events": {as, campaign, {"type=order.paid", "type=refund.failed", "type=team.forming&type=promotion.paused", "type=task.dead"}, {"team_id=2"}},
		"promotions": {
			as, {"state=scheduled", "state=paused", "state=final", "status=UNDERWAY", "option_status=CAN_OPEN"}, {"kind=flash_sale", "kind=custom"}, {"review=PENDING"},
			{at("from", 99), at("starts_from", 49), at("to", -99)},
		},
		"tasks": {{"state=SCHEDULED", "state=DONE", "state=DEAD", "overdue=true"}, {"executor=promotion.open", "executor=none"}},
	}
}

// combinations returns every query that has up to n of the filters.
func combinations(filters [][]string, n int) []string {
	if len(filters) == 0 || n == 0 {
		return []string{""}
	}
	all := combinations(filters[1:], n)
	for _, value := range filters[0] {
		for _, rest := range combinations(filters[1:], n-1) {
			all = append(all, value+"&"+rest)
		}
	}
	return all
}

// item is a row of any list.
type item map[string]any

func (i item) text(field string) string { return fmt.Sprint(i[field]) }

func (i item) name() string { return fmt.Sprint(i["id"], i["payment_id"]) }

// get reads one page, with the key that the query names.
func (c *crowds) get(list, query, cursor string) apptest.Page[item] {
	values, _ := url.ParseQuery(c.IDs(query)) // the queries are well formed
	caller := c.callers[values.Get("as")]
	values.Del("as")
	return apptest.Read[apptest.Page[item]](caller.Do(fmt.Sprintf("GET /%s?limit=%d&cursor=%s&%s", list, pageSize, cursor, values.Encode())))
}

// expected applies the documented rules to the whole of a list.
func expected(list string, all []item, query url.Values) []item {
	timed := map[string]string{"orders": "created_at", "refunds": "created_at", "payments": "received_at"}[list]
	matches := func(i item, filter, value string) bool {
		switch list + " " + filter {
		case "payments state":
			return i[value+"_amount"] != 0.0
		case "teams team_size":
			return i.text("size") == value
		case "promotions from":
			return i.text("ends_at") > value
		case "promotions to":
			return i.text("starts_at") < value
		}
		switch filter {
		case "newest", "sort":
			return true
		case "overdue":
			return false
		case "as":
			return i.text("merchant_id") == value
		case "from":
			return i.text(timed) >= value
		case "to":
			return i.text(timed) < value
		case "received_from", "starts_from":
			return i.text(strings.Replace(filter, "from", "at", 1)) >= value
		}
		return i.text(filter) == value
	}
	found := slices.Clone(all)
	for filter, values := range query {
		found = slices.DeleteFunc(found, func(i item) bool {
			return !slices.ContainsFunc(values, func(value string) bool { return matches(i, filter, value) })
		})
	}
	key := query.Get("sort")
	if query.Has("received_from") {
		key = "received_at"
	} else if len(query) > 1 || len(query) == 1 && !query.Has("newest") {
		key = cmp.Or(key, timed)
	}
	if key != "" {
		slices.SortStableFunc(found, func(a, b item) int { return cmp.Compare(a.text(key), b.text(key)) })
	}
	if query.Has("newest") {
		slices.Reverse(found)
	}
	return found
}

func names(items []item) []string {
	all := []string{}
	for _, i := range items {
		all = append(all, i.name())
	}
	return all
}

func TestEveryFilterAndSortGivesFullPagesOfTheRightRows(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		c := newCrowds(t, store, smallCrowd)
		received := map[string]string{}
		for _, payment := range apptest.All[item](c.Client, "/payments") {
			received[payment.text("payment_id")] = payment.text("received_at")
		}
		for list, filters := range filters() {
			all := apptest.All[item](c.Client, "/"+list)
			for _, i := range all {
				i["received_at"] = received[i.text("payment_id")]
			}
			for _, query := range combinations(filters, *combined) {
				values, err := url.ParseQuery(c.IDs(query))
				require.NoError(t, err)
				want, cursor := expected(list, all, values), ""
				for n := 0; n == 0 || n < *combined && len(want) > 0; n++ {
					page, size := c.get(list, query, cursor), min(len(want), pageSize)
					require.Equal(t, names(want[:size]), names(page.Items), "page %d of %s?%s", n+1, list, query)
					want, cursor = want[size:], page.NextCursor
					require.Equal(t, len(want) > 0 || list == "events", cursor != "", "the cursor of %s?%s", list, query)
				}
			}
		}
	})
}

func TestASortedListOfTeamsGoesOnThroughEveryKey(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		c := newCrowds(t, store, 5)
		all := apptest.All[item](c.Client, "/teams")
		for _, query := range []string{"sort=seats_left", "sort=expires_at", "sort=seats_left&joinable=true", "sort=expires_at&joinable=true", "sort=seats_left&joinable=false", "sort=expires_at&team_size=6"} {
			var got []item
			for cursor := "0"; cursor != ""; {
				page := c.get("teams", query, cursor)
				got, cursor = append(got, page.Items...), page.NextCursor
			}
			values, err := url.ParseQuery(query)
			require.NoError(t, err)
			assert.Equal(t, names(expected("teams", all, values)), names(got), query)
		}
	})
}

// rowsRead returns how many rows and index entries MySQL reads for a first page.
func (c *crowds) rowsRead(t *testing.T, list, query string) int64 {
	sofar := func() (sum int64) {
		var counters []struct{ Value int64 }
		require.NoError(t, c.DB.Raw("SHOW SESSION STATUS WHERE variable_name LIKE 'Handler_read%' OR variable_name = 'Handler_icp_attempts'").Scan(&counters).Error)
		for _, counter := range counters {
			sum += counter.Value
		}
		return sum
	}
	before := sofar()
	c.get(list, query, "")
	return sofar() - before
}

func TestNoFirstPageReadsMoreRowsInALargerCrowd(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	const added = 600
	var both []*crowds
	for _, size := range []int{smallCrowd, smallCrowd + added} {
		c := newCrowds(t, testenv.MySQL(t), size)
		require.NoError(t, c.DB.Exec("ANALYZE TABLE orders, teams, payments, refunds, events, feed_marks, promotions, trigger_tasks").Error) // as the server would by itself, in time
		readers, err := c.DB.DB.DB()
		require.NoError(t, err)
		readers.SetMaxOpenConns(1) // so that one session has all the counts
		both = append(both, c)
	}
	for list, filters := range filters() {
		for _, query := range combinations(filters, *combined) {
			few, many := both[0].rowsRead(t, list, query), both[1].rowsRead(t, list, query)
			assert.Less(t, many, few+added/2, "%s?%s", list, query)
		}
	}
}
