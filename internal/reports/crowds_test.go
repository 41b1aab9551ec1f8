package reports_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// crowds is a node whose tables have five crowds of one size, an hour apart. A few rows of every kind come before and after each.
// The rows are written in SQL, and have only what the lists read.
type crowds struct {
	*apptest.Node
	// callers has the client of each merchant. The merchant "" is the admin.
	callers map[string]apptest.Client
	rows    map[string][][]any
	log     events.Log
}

// The campaigns of the crowds, and then the first of the small ones. Each is the nth that is created.
const (
	succeeded = 1 + iota
	refunded
	paused
	forming
	awaitingFill // Its crowd holds no unit, and it has none to spare.
	small
)

// purchase is a team with at most one order. The order has a payment unless it is unpaid, and may have a refund.
type purchase struct {
	p                   promotion.Promotion
	at, deadline        instant.Time
	team, order, refund string
	seats, extraSeats   int
	event               events.Type
}

func newCrowds(t testing.TB, store testenv.Store, size int) *crowds {
	c := &crowds{Node: apptest.New(t, store), rows: map[string][][]any{}}
	c.callers = map[string]apptest.Client{"": c.Client}
	for _, merchant := range []string{"m-1", "m-2", "m-3"} {
		c.callers[merchant] = c.As(auth.Merchant, merchant)
	}
	all := make([]promotion.Promotion, 21)
	for i := 1; i < len(all); i++ {
		f := apptest.Campaign(apptest.T(0), apptest.T(time.Duration(20+i%3)*time.Hour))
		f.TeamSize, f.MerchantID, f.Currency = new(int64(4)), new(fmt.Sprint("m-", 1+i%3)), new([]string{"USD", "CNY", "CNY", "CNY"}[i%4])
		if i == succeeded || i == forming {
			f.MerchantID, f.Currency = new("m-1"), new("CNY")
		} else if i < small {
			f.MerchantID, f.Currency = new("m-2"), new("USD")
		}
		if i%awaitingFill == 0 {
			f.VirtualFillMin = new(int64(2))
		}
		all[i] = c.Create(f)
	}
	c.At(10 * time.Hour)
	c.Act(all[paused].ID, promotion.Pause).Is(http.StatusOK)
	c.Act(all[len(all)-1].ID, promotion.Terminate).Is(http.StatusOK)

	random := rand.New(rand.NewPCG(1, 2))
	for hour, crowd := range []purchase{
		{p: all[succeeded], team: "SUCCEEDED", order: "CONFIRMED", seats: 4, event: events.OrderConfirmed},
		{p: all[refunded], team: "FAILED", order: "CANCELLED", refund: "SUCCEEDED", seats: 1, event: events.RefundSucceeded, deadline: apptest.T(3 * time.Hour)},
		{p: all[paused], team: "FORMING", order: "PAID", seats: 3, event: events.OrderPaid},
		{p: all[forming], team: "FORMING", order: "PAID", seats: 2, event: events.TeamForming, deadline: apptest.T(30 * time.Hour)},
		{p: all[awaitingFill], team: "FORMING", seats: 2, deadline: apptest.T(15 * time.Hour)},
		{},
	} {
		start := apptest.T(time.Duration(1+hour) * time.Hour)
		for range 20 {
			c.add(anyPurchase(random, all[1:], start-instant.Minute))
		}
		for i := 0; i < size && crowd.p.ID != 0; i++ {
			crowd.at = start + instant.Time(i/2)
			c.add(crowd)
		}
	}
	for i := range size { // campaigns that have ended with no sale or are yet to start, and the tasks of the former
		const columns = "promotions (version, merchant_id, name, folded_name, title, description, time_zone, team_size, team_ttl_seconds, pay_timeout_seconds, " +
			"virtual_fill_min, limit_per_order, limit_per_buyer, currency, created_at, option_status, starts_at, ends_at, status, close_cause, opened_at, closed_at)"
		terms := []any{1, "m-4", "Tea", "tea", "", "", "UTC", 2, 0, 60, 0, 0, 0, "GBP", 1, "NOTHING"}
		c.row(columns, append(terms, apptest.T(-48*time.Hour), apptest.T(-24*time.Hour), "END", "ended", 1, 1)...)
		c.row(columns, append(terms, apptest.T(48*time.Hour), apptest.T(72*time.Hour), "WAIT", "", 0, 0)...)
		c.row("trigger_tasks (executor, task_key, state, version, scheduled_at, due_at, params, failures, error, woken_by, node, started_at)",
			"promotion.open", fmt.Sprint("old-", i), "DONE", 1, 1, 1, []byte("{}"), 0, "", "", "", 1)
	}
	require.NoError(t, c.DB.Write(t.Context(), c.write))
	require.NoError(t, c.DB.Write(t.Context(), func(tx *gorm.DB) error {
		return tx.Exec("UPDATE team_stock SET unlimited = FALSE, units_left = 9, held_units = 9 WHERE id IN (?, ?, ?)", all[awaitingFill].ID, all[small].ID, all[2*awaitingFill].ID).Error
	}))
	c.Create(apptest.FlashSale(apptest.T(11*time.Hour), apptest.T(12*time.Hour)))
	require.NoError(t, c.Publish(t.Context()))
	return c
}

// anyPurchase has times that are out of order, and often tied. Its deadline is past, ahead, or at or after its campaign's end.
func anyPurchase(random *rand.Rand, campaigns []promotion.Promotion, near instant.Time) purchase {
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	p := purchase{
		p: campaigns[random.IntN(len(campaigns))], at: near + instant.Time(random.IntN(8)), seats: 1 + random.IntN(4), extraSeats: 2 * random.IntN(2),
		team: one("PENDING", "FORMING", "FORMING", "FORMING", "SUCCEEDED", "FAILED"), order: one("UNPAID", "PAID", "CONFIRMED", "CANCELLED"),
		event: events.Type(one("order.placed", "order.paid", "order.cancelled", "team.forming")),
	}
	if hours := []time.Duration{0, 0, 9, 12, 15, 21, 30}[random.IntN(7)]; hours != 0 {
		p.deadline = apptest.T(hours * time.Hour)
	}
	if p.order == "CANCELLED" {
		p.refund = one("PENDING", "SUCCEEDED")
	}
	return p
}

const teamColumns = "teams (id, promotion_id, merchant_id, status, size, seats_taken, paid_count, virtual_count, deadline, created_at, finished_at)"

func (c *crowds) add(b purchase) {
	id, p := int64(len(c.rows[teamColumns])+1), b.p
	no, paidAt := fmt.Sprintf("N%06d", id), b.at+instant.Time(id%3)
	c.row(teamColumns, id, p.ID, p.MerchantID, b.team, 4+b.extraSeats, b.seats, 1, 0, b.deadline, b.at, 0)
	if b.order == "" {
		return
	}
	c.row("orders (id, order_no, promotion_id, merchant_id, team_id, buyer_id, sku, quantity, amount, currency, status, cancel_reason, founder, leader, payment_id, deadline, created_at, paid_at, finished_at)",
		id, no, p.ID, p.MerchantID, id, no, "", 1, 990, p.Currency, b.order, "", 1, 1, no, 0, b.at, paidAt, 0)
	if b.order != "UNPAID" {
		c.row("payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)", no, id, 990, paidAt, p.ID, p.MerchantID, p.Currency)
	}
	if b.refund != "" {
		c.row("refunds (payment_id, order_no, promotion_id, merchant_id, team_id, amount, currency, reason, status, attempt, detail, created_at, finished_at, received_at)",
			no, no, p.ID, p.MerchantID, id, 990, p.Currency, "", b.refund, 1, "", b.at, 0, paidAt)
	}
	c.log.Add(b.event, b.at, events.Origin{}, events.Subject{MerchantID: p.MerchantID, PromotionID: p.ID, TeamID: id}, struct{}{})
}

func (c *crowds) row(into string, values ...any) { c.rows[into] = append(c.rows[into], values) }

func (c *crowds) write(tx *gorm.DB) error {
	for into, rows := range c.rows {
		row := "(?" + strings.Repeat(",?", len(rows[0])-1) + ")"
		for part := range slices.Chunk(rows, 20) {
			if err := tx.Exec("INSERT INTO "+into+" VALUES "+row+strings.Repeat(","+row, len(part)-1), slices.Concat(part...)...).Error; err != nil {
				return err
			}
		}
	}
	return c.log.Write(tx)
}
