package console_test

import (
	"flag"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var campaigns = flag.Int("campaigns", 100_000, "how many BenchmarkPages has, with ten orders for each")

// BenchmarkPages makes each page on a large database, from the request to the last byte of HTML.
func BenchmarkPages(b *testing.B) {
	for _, database := range []string{"sqlite", "mysql"} {
		b.Run(database, func(b *testing.B) {
			h := newSite(b, testenv.Stores[database](b)).stock("", 0)
			h.grow(*campaigns)
			admin, merchant := h.signedIn(auth.Admin), h.signedIn(auth.Merchant, "m-1")
			measure := func(name string, page func() reply) {
				b.Run(name, func(b *testing.B) {
					for b.Loop() {
						require.Equal(b, http.StatusOK, page().Code)
					}
					b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N), "ms/page")
				})
			}
			lists := [][2]string{
				{"selling", "/campaigns?state=selling"}, {"scheduled", "/campaigns?state=scheduled"}, {"paused", "/campaigns?state=paused"}, {"final", "/campaigns?state=final"},
				{"rare name", "/campaigns?q=double"}, {"rare sku", "/campaigns?sku=TEA-250"}, {"past day", "/campaigns?from=2027-01-10&to=2027-01-10"},
				{"orders", "/orders"}, {"words", "/search?find=tea+double"}, {"rare scheduled name", "/campaigns?state=scheduled&q=wave"}, {"month", "/calendar?span=month"}, {"past month", "/calendar?span=month&day=2027-01-10"},
			}
			for _, page := range append(append(h.pages(), lists...), [][2]string{
				{"a year's ledger", "/ledger?from=2026-11-11"}, {"campaign of 1% of the orders", "/campaigns/1001"}, {"one merchant", "/campaigns?merchant_id=m-1"}, {"unpaid orders", "/campaigns/1/orders?status=UNPAID"},
				{"find an order", "/search?find=O-2000-1"}, {"find a buyer", "/search?find=b-2000-1"}, {"find a payment", "/search?find=P-2000-1"},
				{"find a SKU", "/search?find=sku-2000"}, {"find an id", "/search?find=%232000"}, {"find words", "/search?find=tea+double"}, {"find nothing", "/search?find=nowhere"},
				{"all unpaid", "/orders?status=UNPAID"}, {"all confirmed", "/orders?status=CONFIRMED"}, {"all cancelled", "/orders?status=CANCELLED"},
				{"one merchant's cancelled", "/orders?status=CANCELLED&merchant_id=m-1"}, {"missed", "/campaigns?state=missed"},
				{"failed refunds", "/campaigns/1/refunds?status=FAILED"}, {"done", "/tasks?view=done"},
			}...) {
				if page[0] != "failure" {
					measure(page[0], func() reply { return admin.get(page[1]) })
				}
			}
			for _, page := range append(lists, h.pages()[:2]...) {
				measure("merchant's "+page[0], func() reply { return merchant.get(page[1]) })
			}
			shift := url.Values{"by": {"5"}}
			for i := range 50 {
				shift.Add("id", strconv.Itoa(1000+*campaigns-1-i))
			}
			measure("shift of 50", func() reply { return admin.post("/campaigns/shift", shift) })
		})
	}
}

// grow adds two years of campaigns with ids from 1000, half of them past, and their
// tasks and events. A tenth are the merchant m-1's. Of the orders, a tenth are in
// campaign 1, and a hundredth in campaign 1001. One team in ten has failed.
func (h *shop) grow(campaigns int) {
	now := h.Engine.Now().UnixMilli()
	year := (365 * day).Milliseconds()
	words := strings.NewReplacer(
		"$now", fmt.Sprint(now), "$first", fmt.Sprint(now-year), "$gap", fmt.Sprint(2*year/int64(campaigns)), "$week", fmt.Sprint((7 * day).Milliseconds()),
		"$evening", fmt.Sprint((21 * time.Hour).Milliseconds()),
		"$campaigns", fmt.Sprint(campaigns), "$teams", fmt.Sprint(5*campaigns), "$sold", fmt.Sprint(campaigns*2/5),
	)
	statements := []string{"CREATE TABLE n (i BIGINT PRIMARY KEY)", "INSERT INTO n VALUES (0)"}
	for have := 1; have < 5*campaigns; have *= 2 {
		statements = append(statements, fmt.Sprintf("INSERT INTO n SELECT i + %d FROM n WHERE i + %[1]d < $teams", have))
	}
	statements = append(statements, `
		INSERT INTO promotions (id, version, merchant_id, name, folded_name, title, description, starts_at, ends_at, time_zone, team_size,
			team_ttl_seconds, pay_timeout_seconds, virtual_fill_min, limit_per_order, limit_per_buyer, currency,
			status, option_status, close_cause, created_at, opened_at, closed_at)
		SELECT 1000 + i, 1, CONCAT('m-', CASE WHEN i % 10 = 1 THEN 1 ELSE i % 1000 END), CONCAT('Campaign ', i), CONCAT('campaign ', i),
			'Three friends, one price', 'A description of about the length that a merchant writes for buyers.', s, s + $week, 'Asia/Shanghai', 2,
			0, 1800, 0, 0, 0, 'CNY',
			CASE WHEN s > $now THEN 'WAIT' WHEN s + $week > $now THEN 'UNDERWAY' ELSE 'END' END,
			CASE WHEN s <= $now AND s + $week > $now THEN 'CAN_CLOSE' ELSE 'NOTHING' END,
			CASE WHEN s + $week > $now THEN '' ELSE 'ended' END, $first, s * (s <= $now), (s + $week) * (s + $week <= $now)
		FROM (SELECT i, $first + i * $gap AS s FROM n WHERE i < $campaigns) starts`, `
		INSERT INTO goods (promotion_id, sku, position, name, price, list_price, quota, taken, ordered)
		SELECT id, CONCAT('SKU-', id), 0, '', 990, 1500, 0, 0, 0 FROM promotions WHERE id >= 1000`, `
		INSERT INTO team_stock (id, unlimited, units_left, held_units, free_seats) SELECT id, TRUE, 0, 0, 0 FROM promotions WHERE id >= 1000`, `
		INSERT INTO slots (promotion_id, sku, merchant_id, starts_at, ends_at)
		SELECT id, CONCAT('SKU-', id), merchant_id, starts_at, ends_at FROM promotions WHERE id >= 1000 AND closed_at = 0`, `
		INSERT INTO trigger_tasks (executor, task_key, live, state, version, scheduled_at, due_at, params, failures, error, woken_by, node, started_at)
		SELECT 'promotion.open', id, NULLIF(opened_at = 0, 0), CASE WHEN opened_at = 0 THEN 'SCHEDULED' ELSE 'DONE' END, 1, starts_at, starts_at,
			'', 0, '', 'timer', '', opened_at FROM promotions WHERE id >= 1000`, `
		INSERT INTO teams (id, promotion_id, merchant_id, status, size, seats_taken, paid_count, virtual_count, deadline, created_at, finished_at)
		SELECT 1000 + i, p.id, merchant_id, CASE WHEN i % 100 < 10 THEN 'FAILED' ELSE 'SUCCEEDED' END, 2, 2, 2, 0, 0,
			starts_at + i * 7919 % $evening, starts_at + $evening
		FROM n CROSS JOIN promotions p WHERE p.id = CASE WHEN i * 10 >= $teams * 9 THEN 1 WHEN i * 100 < $teams THEN 1001 ELSE 1002 + i % $sold END
		ORDER BY i`, `
		INSERT INTO orders (order_no, promotion_id, merchant_id, team_id, buyer_id, sku, quantity, amount, currency, status, cancel_reason,
			founder, leader, payment_id, deadline, created_at, paid_at, finished_at)
		SELECT CONCAT('O-', id, '-', i), promotion_id, merchant_id, id, CONCAT('B-', id, '-', i), 'SKU', 1, 990, 'CNY',
			CASE status WHEN 'FAILED' THEN 'CANCELLED' ELSE 'CONFIRMED' END, CASE status WHEN 'FAILED' THEN 'team_failed' ELSE '' END,
			i, i, CONCAT('P-', id, '-', i), 0, created_at, created_at, finished_at
		FROM teams CROSS JOIN n WHERE id >= 1000 AND i < 2 ORDER BY id`, `
		INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
		SELECT payment_id, id, amount, paid_at, promotion_id, merchant_id, currency FROM orders WHERE team_id >= 1000`, `
		INSERT INTO refunds (payment_id, order_no, promotion_id, merchant_id, team_id, amount, currency, reason, status, attempt, detail, created_at, finished_at, received_at)
		SELECT payment_id, order_no, promotion_id, merchant_id, team_id, amount, currency, cancel_reason, 'SUCCEEDED', 1, '', finished_at, finished_at, paid_at
		FROM orders WHERE team_id >= 1000 AND status = 'CANCELLED'`, `
		INSERT INTO events (seq, type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund, data)
		SELECT 1000 + id, 'order.placed', created_at, 'shop', '', 0, '', merchant_id, promotion_id, team_id, order_no, 0, X'7b7d'
		FROM orders WHERE team_id >= 1000`)
	if h.DB.Name() == "mysql" { // as it would by itself, in time
		statements = append(statements, "ANALYZE TABLE promotions, goods, team_stock, trigger_tasks, teams, orders, payments, refunds, events")
	}
	for _, statement := range statements {
		require.NoError(h.t, h.DB.Exec(words.Replace(statement)).Error, statement)
	}
}
