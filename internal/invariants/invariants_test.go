package invariants_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestEachBreachIsNamed(t *testing.T) {
	testenv.Slow(t)
	const lose, restore = "UPDATE trigger_tasks SET live = 2 WHERE live = 1 AND executor = ", "UPDATE trigger_tasks SET live = 1 WHERE live = 2"
	breaches := []struct{ damage, repair, want string }{
		{"UPDATE goods SET taken = 0 WHERE promotion_id = 1", "UPDATE goods SET taken = 4 WHERE promotion_id = 1", `campaign 1, SKU "TEA": 0 units are taken, but its live orders hold 4`},
		{"UPDATE goods SET quota = 3", "UPDATE goods SET quota = 0", `campaign 1, SKU "TEA": 4 units are taken, over its quota of 3`},
		{"UPDATE orders SET buyer_id = 'b', buyer_turn = NULL", "UPDATE orders SET buyer_id = order_no", `campaign 1: buyer "b" holds 4 units, over the limit of 1`},
		{"UPDATE teams SET virtual_count = 1 WHERE id = 1", "UPDATE teams SET virtual_count = 0", "team 1 is overfull: it has 3 members for 2 seats"},
		{"UPDATE teams SET seats_taken = 1 WHERE id = {2}", "UPDATE teams SET seats_taken = 2 WHERE id = {2}", "team {2} counts 1 seats as taken, but has 2 live orders"},
		{"UPDATE teams SET paid_count = 2 WHERE id = {2}", "UPDATE teams SET paid_count = 1 WHERE id = {2}", "team {2} counts 2 members as paid, but has 1"},
		{"UPDATE teams SET status = 'FAILED' WHERE id = 1", "UPDATE teams SET status = 'SUCCEEDED' WHERE id = 1", "has a status that does not go with that of its team, 1"},
		{"UPDATE payments SET amount = 1 WHERE id = 'P-1'", "UPDATE payments SET amount = 990", "counts as paid, but has no payment of 990"},
		{"UPDATE orders SET paid_at = paid_at + 1", "UPDATE orders SET paid_at = paid_at - 1", "has no payment of 990 at that time"},
		{"UPDATE orders SET shipping_amount = 5", "UPDATE orders SET shipping_amount = 0", "is for 990, but its goods, shipping and discount come to 995"},
		{
			"INSERT INTO payments (id, order_id, amount, received_at) VALUES ('kept', 1, 5, 0)", "DELETE FROM payments WHERE id = 'kept'",
			`payment "kept" brought 5 for the order with the id 1, but 0 is held, earned or in refunds`,
		},
		{"UPDATE orders SET status = 'PAID' WHERE id = {5}", "UPDATE orders SET status = 'CANCELLED' WHERE id = {5}", `payment "P-{5}" brought 990 for the order with the id {5}, but 1980 is`},
		{"UPDATE refunds SET amount = 1 WHERE id = 1", "UPDATE refunds SET amount = 990 WHERE id = 1", `payment "P-{5}" brought 990 for the order with the id {5}, but 1 is`},
		{"UPDATE refunds SET amount = 1 WHERE id = {2}", "UPDATE refunds SET amount = 300 WHERE id = {2}", "counts 300 as refunded, but its after-sale refunds come to 1"},
		{"UPDATE orders SET returned_quantity = 0", "UPDATE orders SET returned_quantity = 1 WHERE id = 1", "counts 0 units as returned, but its refunds have 1"},
		{"UPDATE orders SET refunded_amount = 991 WHERE id = 1", "UPDATE orders SET refunded_amount = 300 WHERE id = 1", "has had more refunded or returned than was paid or bought"},
		{"UPDATE refunds SET restocked = quantity", "UPDATE refunds SET restocked = 0", `campaign 1, SKU "TEA": 4 units are taken, but its live orders hold 3`},
		{"UPDATE payments SET currency = 'USD'", "UPDATE payments SET currency = 'CNY'", `payment "P-1" is booked to another campaign, merchant or currency`},
		{"UPDATE refunds SET received_at = received_at + 1", "UPDATE refunds SET received_at = received_at - 1", `refund 1 does not go with its order, or with the payment "P-{5}"`},
		{"UPDATE refunds SET status = 'LOST'", "UPDATE refunds SET status = 'PENDING'", "refund 1 does not go with its order"},
		{"UPDATE refunds SET reversed_attempt = 1", "UPDATE refunds SET reversed_attempt = 0", "refund 1 counts as pending or succeeded on an attempt that has been reversed"},
		{"UPDATE orders SET platform_discount_amount = 1", "UPDATE orders SET platform_discount_amount = 0", "has a platform discount of 1, which is not from 0 to its discount of 0"},
		{"UPDATE refunds SET subsidy = 2", "UPDATE refunds SET subsidy = 0", "refund 1 gives back a subsidy of 2, which is below 0 or is not for a return"},
		{"UPDATE refunds SET subsidy = 2", "UPDATE refunds SET subsidy = 0", "give back 2 of its subsidy of 0"},
		{"UPDATE statement_entries SET subsidy = 1", "UPDATE statement_entries SET subsidy = 0", "the order with the id 1 is in the statements 0 times with the same amounts, and must be 1 times"},
		{"UPDATE statement_entries SET refund_id = -refund_id", "UPDATE statement_entries SET refund_id = -refund_id", "refund {2} is in the statements 0 times"},
		{"UPDATE statement_entries SET booked_at = booked_at + 1", "UPDATE statement_entries SET booked_at = booked_at - 1", `the merchant "m-1" has an entry at another time`},
		{"UPDATE merchants SET id = 'lost'", "UPDATE merchants SET id = 'm-1'", `the statements leave out the merchant "m-1"`},
		{lose + "'pintuan:deadline_hold.end'", restore, "hold 1 has no pintuan:deadline_hold.end task"},
		{"UPDATE orders SET grace = 0", "UPDATE orders SET grace = 60000", "order {4} has no order.timeout task that will fire in time"},
		{lose + "'promotion.open'", restore, "campaign {3} has no promotion.open task"},
		{lose + "'promotion.close'", restore, "campaign 1 has no promotion.close task"},
		{lose + "'promotion.settle'", restore, "campaign {2} has no promotion.settle task"},
		{lose + "'team.expiry'", restore, "team {2} has no team.expiry task"},
		{lose + "'order.timeout'", restore, "order {4} has no order.timeout task"},
		{"UPDATE promotions SET kind = 'flash_sale' WHERE id = 1", "UPDATE promotions SET kind = 'group_buy' WHERE id = 1", "does not go with the kind of campaign 1"},
		{"UPDATE promotions SET review = 'PENDING' WHERE id = 1", "UPDATE promotions SET review = 'APPROVED' WHERE id = 1", "campaign 1 is selling, but is not approved"},
		{"UPDATE platform_sales SET paused_at = 1", "UPDATE platform_sales SET paused_at = 0", "campaign {4} does not have the kind, the times or the state of its platform sale, 1"},
		{"UPDATE platform_sales SET max_price_percent = 49", "UPDATE platform_sales SET max_price_percent = 0", `SKU "TEA": its price is over its platform sale's cap of 49% of`},
		{
			"UPDATE slots SET platform_sale_id = 0 WHERE promotion_id = {4}", "UPDATE slots SET platform_sale_id = 1 WHERE promotion_id = {4}",
			`has the SKU "TEA" at the same time as an earlier one of its rank`,
		},
		{"UPDATE slots SET shown_at = shown_at + 1", "UPDATE slots SET shown_at = shown_at - 1", `campaign 1 does not hold its SKU "TEA" for its window, or hides it`},
		{"UPDATE promotions SET last_act = 0", "UPDATE promotions SET last_act = 1 WHERE id = {4}", "act 1 has no pintuan:platform_sale.follow task"},
		{lose + "'pintuan:promotion.announce'", restore, "campaign {4} has no pintuan:promotion.announce task"},
		{lose + "'pintuan:promotion.starting'", restore, "campaign {4} has no pintuan:promotion.starting task"},
		{lose + "'pintuan:promotion.ending'", restore, "campaign 1 has no pintuan:promotion.ending task"},
		{lose + "'pintuan:promotion.remind_teams'", restore, "campaign 1 has no pintuan:promotion.remind_teams task"},
		{lose + "'pintuan:team.remind'", restore, "team {2} has no pintuan:team.remind task"},
		{lose + "'pintuan:promotion.cancel_unpaid'", restore, "campaign {5} has no pintuan:promotion.cancel_unpaid task"},
		{"UPDATE remote_calls SET task_id = -task_id", "UPDATE remote_calls SET task_id = -task_id", `call 1 of the executor "java" awaits a result, but its task has finished`},
		{"UPDATE remote_calls SET outcome = 'FAILED'", "UPDATE remote_calls SET outcome = 'RUNNING'", `of the executor "java" awaits a result, but has no call`},
		{"UPDATE remote_calls SET outcome = 'STOPPING'", "UPDATE remote_calls SET outcome = 'RUNNING'", `call 1 of the executor "java" is to be stopped, but has no task`},
		{"UPDATE deliveries SET event_id = -event_id", "UPDATE deliveries SET event_id = -event_id", "delivery 1 has yet to reach its webhook, but its event"},
		{`UPDATE schedules SET successors = '["s"]'`, "UPDATE schedules SET successors = NULL", `the schedule "s" leads on to one that does not exist, or into a cycle`},
		{`UPDATE schedules SET successors = '["gone"]'`, "UPDATE schedules SET successors = NULL", `the schedule "s" leads on to one that does not exist`},
		{"UPDATE promotions SET ends_at = ends_at - 1", "UPDATE promotions SET ends_at = ends_at + 1", "campaign 1 has no promotion.close task that will fire in time"},
	}
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		f.Goods[0].SKU, f.TeamTTLSeconds, f.LimitPerBuyer = "TEA", new(int64(600)), new(int64(1))
		f.RemindSeconds, f.TeamRemindSeconds = new(int64(60)), new(int64(60))
		p, stopped := n.Create(f), n.Create(apptest.Campaign(apptest.T(0), apptest.T(time.Hour)))
		n.Create(apptest.Campaign(apptest.T(time.Minute), apptest.T(time.Hour)))
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Hour), apptest.T(2*time.Hour))).PlatformSale
		enrolled := apptest.Enrolment(sale)
		enrolled.Goods[0].SKU, enrolled.RemindSeconds = "TEA", f.RemindSeconds
		n.Create(enrolled)
		n.EditSale(sale, promotion.SaleFields{AnnounceAt: new(apptest.T(time.Hour))}).Is(http.StatusOK)
		n.Do("PUT /executors/java", remote.Settings{Protocol: remote.XXLJob, URLs: []string{apptest.NewXXLInstance(t).URL}}).Is(http.StatusCreated)
		n.Do("PUT /schedules/s", `{"executor": "java", "handler": "billing", "manual": true}`).Is(http.StatusCreated)
		n.Do("POST /schedules/s/run").Is(http.StatusOK)
		n.At(0)
		first := n.Buy(p, 0)
		n.Buy(p, first.TeamID)
		n.Place(apptest.Checkout(p, n.Buy(p, 0).TeamID))
		n.Cancel(n.Buy(p, 0)).Is(http.StatusOK)
		n.Return(first, orders.Return{RefundNo: "R-1", Amount: 300, Quantity: 1}).Is(http.StatusCreated)
		n.Buy(stopped, 0)
		n.Act(stopped.ID, promotion.Terminate).Is(http.StatusOK)
		rejected := n.Create(apptest.FlashSale(apptest.T(0), apptest.T(time.Hour)))
		n.Place(apptest.Checkout(rejected, 0))
		n.Do("POST /webhooks", webhook.Fields{URL: new(apptest.NewXXLInstance(t).URL)}).Is(http.StatusCreated)
		n.Reject(rejected).Is(http.StatusOK)
		n.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(time.Hour)}).Is(http.StatusOK)
		require.NoError(t, errors.Join(n.Publish(t.Context()), n.Webhooks.Dispatch(t.Context())))

		n.Sound()
		for _, b := range breaches {
			require.NoError(t, n.DB.Exec(n.IDs(b.damage)).Error)
			found, err := invariants.Check(t.Context(), n.DB, n.Engine.Now())
			require.NoError(t, err)
			assert.Contains(t, strings.Join(found, "\n"), n.IDs(b.want))
			assert.NotContains(t, strings.Join(found, "\n"), "%!")
			require.NoError(t, n.DB.Exec(n.IDs(b.repair)).Error)
		}
		n.Sound()
	})
}
