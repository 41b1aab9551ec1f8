package console_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

const day = 24 * time.Hour

// receiver stands for the shop's backend. It fails whatever comes to a path under /broken.
func (s site) receiver() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/broken") {
			http.Error(w, "the warehouse is closed"+r.URL.Query().Get("say"), http.StatusServiceUnavailable)
		}
	}))
	s.t.Cleanup(server.Close)
	return server.URL
}

// killTask leaves a dead task of a remote executor.
func (s site) killTask(executor, key, address string) {
	_, err := s.Executors.Put(s.t.Context(), executor, remote.Settings{URLs: []string{address}, MaxAttempts: 1})
	require.NoError(s.t, err)
	s.Do("PUT /tasks/"+url.PathEscape(executor)+"/"+url.PathEscape(key), tasks.DelayedTask{RunAt: instant.Of(s.Engine.Now())}).Is(http.StatusCreated)
	require.NoError(s.t, s.Engine.RunDue(s.t.Context()))
}

// shop is a site on the evening of 11.11, with something on every page. Each text
// that a user or a program chooses ends in mark.
type shop struct {
	site
	mark string
	// tea is selling, and has a team that is forming and a refund that has failed.
	tea     promotion.Promotion
	forming orders.Order
	// These are the numbers of orders.
	refunded, unpaid, returned string
	// These are the ids of campaigns.
	rejected, coupon int64
	// These are the ids of a run that is going, of a webhook, and of a refund that has succeeded.
	run, chat, paidBack int64
}

// midnight starts 11.11 in Shanghai.
var midnight = time.Date(2027, 11, 10, 16, 0, 0, 0, time.UTC).Sub(apptest.Epoch)

func (s site) stock(mark string, teams int) *shop {
	h := &shop{site: s, mark: mark}
	h.Jump(midnight - 2*day)
	require.NoError(h.t, h.Prepare(h.t.Context()))
	h.plan()
	h.sell(teams)
	h.operate()
	h.enrol()
	h.as("night-shift").Do("PUT /deadline-hold", holds.Request{Until: apptest.T(midnight + 22*time.Hour), Reason: "WeChat Pay is slow"}).Is(http.StatusOK)
	return h
}

func (h *shop) as(name string) apptest.Client {
	key, err := h.Keys.Create(h.t.Context(), auth.Grant{Identity: auth.Identity{Name: name + h.mark, Role: auth.Admin}})
	require.NoError(h.t, err)
	return h.WithKey(key.Secret)
}

func (h *shop) plan() {
	planner := h.as("planning")
	for i, c := range []struct {
		name, merchant, sku string
		from, to            time.Duration
		price               int64
	}{
		{"Double 11 tea", "tea-house", "TEA-250", 0, day, 3990},
		{"Early-bird coffee", "roastery", "BEAN-1K", -day, 0, 8800},
		{"赣南脐橙 5 斤装", "orchard", "ORANGE-5", 2 * time.Hour, 3 * day, 2490},
		{"Wool socks, six pairs", "knitworks", "SOCK-6", 8 * time.Hour, 2 * day, 4500},
		{"Evening flash: gaiwan set", "tea-house", "GAIWAN", 22 * time.Hour, 26 * time.Hour, 12900},
		{"五常大米 10 kg", "orchard", "RICE-10", 2 * day, 5 * day, 9900},
		{"Tea, second wave", "tea-house", "TEA-250", day, 4 * day, 4290},
	} {
		f := apptest.Campaign(apptest.T(midnight+c.from), apptest.T(midnight+c.to))
		f.Name, f.MerchantID, f.TimeZone, f.TeamSize = new(c.name+h.mark), new(c.merchant+h.mark), new("Asia/Shanghai"), new(int64(3))
		f.Goods = []promotion.GoodsFields{{SKU: c.sku + h.mark, Price: c.price, ListPrice: new(c.price/600*1000 + 900), Quota: 300}}
		if i == 0 {
			f.Title, f.Description = new("Three friends, one price"+h.mark), new("This year's Longjing and a roasted oolong."+h.mark)
			f.TeamTTLSeconds, f.Goods[0].Name = new(int64(2*3600)), "Longjing, 250 g"+h.mark
			f.Goods = append(f.Goods, promotion.GoodsFields{SKU: "OOLONG-100", Name: "Oolong, 100 g", Price: 2590, ListPrice: new(int64(3900))})
			f.Goods[0].Tiers = promotion.Tiers{{TeamSize: 10, Price: 3500, LeaderPrice: new(int64(1900))}}
			f.Goods[1].Tiers = promotion.Tiers{{TeamSize: 10, Price: 1990}}
			h.tea = planner.Create(f)
		} else {
			planner.Create(f)
		}
	}
	h.At(midnight - day)
	h.At(midnight + 4*time.Millisecond)
}

// sell has a rush at midnight, and another in the evening.
func (h *shop) sell(teams int) {
	random, placed := rand.New(rand.NewPCG(11, 11)), 0
	place := func(team int64) orders.Order {
		placed++
		return h.Place(orders.Checkout{
			OrderNo: fmt.Sprintf("1111-%04d%s", placed, h.mark), BuyerID: fmt.Sprintf("buyer-%d%s", 1000+placed*37, h.mark),
			PromotionID: h.tea.ID, SKU: h.tea.Goods[placed%3/2].SKU, Quantity: 1, TeamID: team, ShippingAmount: 800,
			Identities: orders.Identities{fmt.Sprintf("address:%032x%s", placed, h.mark)},
		})
	}
	buy := func(team int64) orders.Order {
		o := place(team)
		h.Do("POST /orders/"+url.PathEscape(o.OrderNo)+"/payments", orders.Payment{PaymentID: "pay-" + o.OrderNo, Amount: o.Amount}).Is(http.StatusOK)
		return o
	}
	perHour := []int{12, 5, 2, 1, 0, 0, 1, 2, 3, 4, 5, 4, 6, 4, 3, 3, 4, 4, 5, 7, 9}
	for hour, share := range perHour {
		h.At(midnight + time.Duration(hour)*time.Hour + time.Duration(5+random.IntN(5))*time.Millisecond)
		for n := range max(share*teams/84, 2-hour) {
			h.Jump(midnight + time.Duration(hour)*time.Hour + time.Duration(1+n*58/share)*time.Minute)
			if leader := buy(0); n%5 != 1 { // the others fail
				buy(leader.TeamID)
				buy(leader.TeamID)
			}
		}
	}
	h.At(midnight + 21*time.Hour + 12*time.Minute)
	h.forming = buy(0)
	h.unpaid = place(h.forming.TeamID).OrderNo
	h.returned = apptest.All[orders.Order](h.Client, "/orders?status=CONFIRMED")[0].OrderNo
	h.Do("POST /orders/"+url.PathEscape(h.returned)+"/refunds", orders.Return{RefundNo: "R-1" + h.mark, Amount: 500, Reason: "A dented tin" + h.mark}).Is(http.StatusCreated)
	refunds := apptest.All[orders.Refund](h.Client, "/refunds")
	refund := refunds[0]
	h.paidBack = refunds[len(refunds)-1].ID
	h.Do(fmt.Sprintf("POST /refunds/%d/result", h.paidBack), `{"succeeded": true}`).Is(http.StatusOK)
	h.refunded = refund.OrderNo
	h.Do(fmt.Sprintf("POST /refunds/%d/result", refund.ID), fmt.Sprintf(`{"succeeded": false, "detail": %q}`, "The card has expired"+h.mark)).Is(http.StatusOK)
}

func (h *shop) operate() {
	ctx, address, ops := h.t.Context(), h.receiver(), h.as("night-shift")
	say := "?say=" + url.QueryEscape(h.mark)
	_, err := h.Webhooks.Create(ctx, webhook.Fields{URL: new(address + "/broken/events" + say)})
	require.NoError(h.t, err)

	ops.Do("POST /promotions/shift", fmt.Sprintf(h.IDs(`{"ids": [1, {7}], "starts_by_seconds": 7200, "ends_by_seconds": 7200, "reason": %q}`),
		"Selling well: two more hours"+h.mark)).Is(http.StatusOK)
	ops.Act(h.ID(4), promotion.Pause).Is(http.StatusOK)
	h.killTask("restock"+h.mark, "SOCK-6"+h.mark, address+"/broken"+say)
	_, err = h.Executors.Put(ctx, "reports", remote.Settings{Routing: remote.Broadcast})
	require.NoError(h.t, err)
	_, err = h.Executors.Beat(ctx, remote.Standard, "reports", remote.Heartbeat{URL: address + "/reports"})
	require.NoError(h.t, err)
	_, _, err = h.Schedules.Put(ctx, "daily-sales"+h.mark, schedule.Spec{
		Executor: "reports", Params: json.RawMessage(fmt.Sprintf(`{"to": %q}`, "finance"+h.mark)),
		Timing: schedule.Timing{Cron: "0 30 9 * * ?", TimeZone: "Asia/Shanghai"},
	})
	require.NoError(h.t, err)
	recount := tasks.DelayedTask{RunAt: apptest.T(midnight + day), Params: json.RawMessage(`{"sku": "TEA-250"}`), Handler: "stock" + h.mark}
	ops.Do("PUT /tasks/reports/"+url.PathEscape("recount"+h.mark), recount).Is(http.StatusCreated)
	h.as("night-shift").Do("POST /schedules/" + url.PathEscape("daily-sales"+h.mark) + "/run").Is(http.StatusOK)
	h.bill(address)
	require.NoError(h.t, h.Publish(ctx))
	require.NoError(h.t, h.Webhooks.Dispatch(ctx))
	require.NoError(h.t, h.Engine.RunDue(ctx))
	h.user("tea-desk"+h.mark, auth.Merchant, "tea-house"+h.mark)
}

// bill leaves a Java job in the middle of a run, a deleted schedule, and a chat.
func (h *shop) bill(address string) {
	java := apptest.NewXXLInstance(h.t)
	java.Logs("content", "2027-11-11 02:00:00 [BillingJob] 1,204 invoices to write"+h.mark, "2027-11-11 02:00:07 [BillingJob] 600 written")
	h.Do("PUT /executors/billing", remote.Settings{Protocol: remote.XXLJob, URLs: []string{java.URL}}).Is(http.StatusCreated)
	for _, name := range []string{"old-invoices" + h.mark, "xxl-12"} {
		h.Do("PUT /schedules/"+url.PathEscape(name), schedule.Spec{
			Executor: "billing", Description: "Monthly invoices" + h.mark, Timing: schedule.Timing{Manual: true}, Then: []string{"daily-sales" + h.mark},
			Options: remote.Options{Handler: "billingJob" + h.mark, Routing: remote.Failover, TimeoutSeconds: 86400, MaxAttempts: 1},
		}).Is(http.StatusCreated)
		params, _ := json.Marshal("month=10" + h.mark)
		h.run = apptest.Read[schedule.Run](h.Do("POST /schedules/"+url.PathEscape(name)+"/run", `{"params": `+string(params)+`}`)).ID
	}
	h.Do("DELETE /schedules/" + url.PathEscape("old-invoices"+h.mark)).Is(http.StatusNoContent)
	h.chat = apptest.Read[webhook.Webhook](h.Do("POST /webhooks", fmt.Sprintf(`{"url": "%s/broken?say=%s", "format": "wecom"}`, address, url.QueryEscape(h.mark)))).ID
	h.Do(fmt.Sprintf("POST /webhooks/%d/test", h.chat)).Is(http.StatusOK)
}

// enrol has merchants enrol in 12.12, and ops start to review them.
func (h *shop) enrol() {
	ops, starts := h.as("planning"), midnight+31*day
	f := apptest.Sale(promotion.FlashSale, apptest.T(starts), apptest.T(starts+2*time.Hour))
	f.Name, f.Description, f.TimeZone = new("12.12, midnight"+h.mark), new("Two hours, best sellers only."+h.mark), new("Asia/Shanghai")
	f.AnnounceAt, f.MaxPricePercent = new(apptest.T(starts-day)), new(int64(80))
	sale := ops.CreateSale(f)
	var enrolled []promotion.Promotion
	for i, merchant := range []string{"tea-house", "roastery", "knitworks", "orchard"} {
		c := apptest.Enrolment(sale.PlatformSale)
		c.MerchantID, c.Name = nil, new([]string{"Pu'er cake", "Hand grinder", "Merino scarf", "丹东草莓 3 斤"}[i]+h.mark)
		c.Goods = []promotion.GoodsFields{{SKU: fmt.Sprint("BEST-", i, h.mark), Name: *c.Name, Price: []int64{9900, 19900, 1, 5900}[i], ListPrice: new([]int64{19900, 32900, 25900, 8900}[i]), Quota: 200}}
		enrolled = append(enrolled, h.As(auth.Merchant, merchant+h.mark).Create(c))
	}
	ops.Approve(enrolled[0]).Is(http.StatusOK)
	dearer := []promotion.GoodsFields{{SKU: enrolled[0].Goods[0].SKU, Name: enrolled[0].Name, Price: 12900, ListPrice: new(int64(19900)), Quota: 200}}
	h.As(auth.Merchant, "tea-house"+h.mark).Edit(h.Promotion(enrolled[0].ID), promotion.Fields{Goods: dearer}).Is(http.StatusOK)
	ops.Decide(promotion.Reject, "The list price was raised last week"+h.mark, enrolled[3]).Is(http.StatusOK)
	ops.EditSale(sale.PlatformSale, promotion.SaleFields{EndsAt: new(apptest.T(starts + 3*time.Hour))}).Is(http.StatusOK)

	coupon := apptest.Custom(apptest.T(starts), apptest.T(starts+day))
	coupon.Name, coupon.Metadata = new("Spend 300, save 40"+h.mark), new(promotion.Metadata(fmt.Sprintf(`{"spend": 30000, "save": 4000, "code": %q}`, "DEC"+h.mark)))
	h.rejected, h.coupon = enrolled[3].ID, ops.Create(coupon).ID
}

// pages are the addresses of every page, by name.
func (h *shop) pages() [][2]string {
	return [][2]string{
		{"campaigns", "/campaigns"}, {"calendar", "/calendar"}, {"campaign", "/campaigns/1"}, {"copy", "/campaigns/new?like=1"},
		{"edit", "/campaigns/1/edit"}, {"terminate", "/campaigns/1/terminate"}, {"teams", "/campaigns/1/teams?limit=8"},
		{"orders", "/campaigns/1/orders?limit=8"}, {"refunds", "/campaigns/1/refunds?limit=8"}, {"team", fmt.Sprint("/teams/", h.forming.TeamID)},
		{"payments", "/campaigns/1/payments?limit=8"}, {"all payments", "/payments?limit=8"}, {"ledger", "/ledger"},
		{"statements", "/statements?from=2020-01-01"}, {"entries", "/statements/entries?from=2020-01-01&currency=CNY&limit=8&merchant_id=" + url.QueryEscape("tea-house"+h.mark)},
		{"amounts", "/order/amounts?no=" + url.QueryEscape(h.unpaid)}, {"return", "/order/return?no=" + url.QueryEscape(h.returned)}, {"returned", "/order?no=" + url.QueryEscape(h.returned)},
		{"stop", "/campaigns/1/stop-goods?sku=" + url.QueryEscape(h.forming.SKU)}, {"add stock", "/campaigns/1/add-stock?sku=" + url.QueryEscape(h.forming.SKU)},
		{"cancel", "/orders/cancel?id=" + url.QueryEscape(h.unpaid)},
		{"owed", "/refunds"}, {"health", "/health"}, {"tasks", "/tasks"}, {"dead", "/tasks?view=dead"}, {"schedules", "/schedules"},
		{"schedule", "/schedule?name=" + url.QueryEscape("daily-sales"+h.mark)}, {"executors", "/executors"}, {"keys", "/keys"},
		{"users", "/users"}, {"webhooks", "/webhooks"}, {"webhook", "/webhooks/1"}, {"account", "/account"}, {"import", "/import"},
		{"all orders", "/orders?limit=8"}, {"order", "/order?no=" + url.QueryEscape(h.refunded)}, {"search", "/search?find=tea"},
		{"edit schedule", "/schedule/edit?name=" + url.QueryEscape("daily-sales"+h.mark)},
		{"edit executor", "/executor/edit?name=" + url.QueryEscape("restock"+h.mark)}, {"edit task", "/task/edit?executor=reports&key=" + url.QueryEscape("recount"+h.mark)},
		{"repeat", "/campaigns/1/repeat"}, {"review", "/review"}, {"platform sales", "/platform-sales"}, {"new platform sale", "/platform-sales/new"},
		{"platform sale", "/platform-sales/1"}, {"edit platform sale", "/platform-sales/1/edit"}, {"repeat platform sale", "/platform-sales/1/repeat"},
		{"pause platform sale", "/platform-sales/1/pause"}, {"enrol", "/campaigns/new?platform_sale_id=1"},
		{"rejected", fmt.Sprint("/campaigns/", h.rejected)}, {"custom", fmt.Sprint("/campaigns/", h.coupon)}, {"edit custom", fmt.Sprintf("/campaigns/%d/edit", h.coupon)},
		{"run", fmt.Sprint("/run?name=xxl-12&id=", h.run)}, {"log", fmt.Sprint("/run/log?name=xxl-12&id=", h.run)}, {"chat", fmt.Sprint("/webhooks/", h.chat)},
		{"java schedule", "/schedule?name=xxl-12"}, {"deleted schedule", "/schedule?name=" + url.QueryEscape("old-invoices"+h.mark)},
		{"erase", "/erase-buyer?buyer_id=" + url.QueryEscape("nobody"+h.mark)},
		{"live", "/"}, {"wall", "/wall"}, {"sold out", "/sold-out"}, {"refusals", "/refusals"}, {"all teams", "/teams?limit=8"},
		{"key", "/keys/1"}, {"audit log", "/audit-log"}, {"hold", "/deadline-hold"},
		{"unpaid", "/order?no=" + url.QueryEscape(h.unpaid)}, {"reversal", fmt.Sprintf("/refunds/%d/reverse", h.paidBack)},
		{"failure", "/schedule?name=" + url.QueryEscape("weekly"+h.mark)},
	}
}
