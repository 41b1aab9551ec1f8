package compat

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

var release = flag.String("release", "", "keep the databases and the APIs in testdata, as those of this release")

// shopHost stands in the stored files for the address of the test's own server.
const shopHost = "shop.invalid"

// record is what a release knew of its database when it was stored.
type record struct {
	// Migrations are the SHA-256 of each file, by its path in the repository.
	Migrations map[string]string
	// At is the clock, after the epoch.
	At time.Duration
	// Key, Login and SignIn let someone in.
	Key    string
	Login  auth.Attempt
	SignIn string
	// Repeat creates a campaign, and Shift moves it. The first record has no Shift.
	Repeat, Shift answered
	// Lists are the items of every list of the API, by path.
	Lists map[string][]json.RawMessage
}

// answered is a request that has been answered under an Idempotency-Key.
type answered struct {
	Header      string
	Body, Reply json.RawMessage
}

// The present code's databases pass the tests of a release's, so a release can always be stored.
func TestAStoredDatabaseHasRowsInEveryTable(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/down" {
				w.WriteHeader(http.StatusBadGateway)
			}
		}))
		defer shop.Close()
		n := node(t, store, 0)
		r := populate(t, n, shop.URL)
		for _, table := range tables(t, n.DB) {
			require.True(t, len(literals(t, n.DB, table)) > 0 || table == "probes" || table == "erasures" || table == "buyers", "populate must put a row in %s", table)
		}
		r.Migrations, r.Lists = migrations(t, n.DB.Name()), lists(n)
		encoded, err := json.MarshalIndent(r, "", "\t")
		require.NoError(t, err)

		dir := t.TempDir()
		if *release != "" {
			require.Regexp(t, `^\w[\w.-]+$`, *release, "-release must be a version or a commit, such as v1.2.0")
			dir = filepath.Join("testdata", *release)
			require.NoError(t, os.MkdirAll(dir, 0o755))
		}
		for extension, content := range map[string]string{".sql": dump(t, n.DB), ".json": string(encoded) + "\n"} {
			content = moveShop(content, shop.Listener.Addr().String(), shopHost)
			require.NoError(t, os.WriteFile(filepath.Join(dir, n.DB.Name()+extension), []byte(content), 0o644))
		}
		takeOver(t, dir, n.DB.Name(), testenv.Stores[n.DB.Name()](t))
	})
}

// moveShop changes the shop's address where it is called, and not where an error only tells of it.
func moveShop(text, from, to string) string {
	return strings.NewReplacer("http://"+from, "http://"+to, `"instance": "`+from, `"instance": "`+to).Replace(text)
}

// node has a name of its own, to keep the host's out of the stored files.
func node(t *testing.T, store testenv.Store, at time.Duration) *apptest.Node {
	t.Helper()
	clock := triggertest.NewClock(apptest.Epoch.Add(at))
	n := apptest.Wire(t, store, trigger.Options{Now: clock.Now, Node: "node-1"})
	n.Clock = clock
	return n
}

// populate leaves a shop in the middle of its day, with work of every kind waiting.
func populate(t *testing.T, n *apptest.Node, shop string) (r record) {
	t.Helper()
	require.NoError(t, n.Prepare(t.Context()))
	r.Key = apptest.Read[struct{ Key string }](n.Do("POST /keys", `{"name": "checkout", "role": "shop"}`)).Key
	r.Login = auth.Attempt{Name: "运营", Password: "a password for this test", Address: "127.0.0.1"}
	users := n.Users
	users.Cost = 4
	_, err := users.Create(t.Context(), auth.Identity{Name: r.Login.Name, Role: auth.Ops}, r.Login.Password)
	require.NoError(t, err)
	r.SignIn, err = users.SignIn(t.Context(), r.Login)
	require.NoError(t, err)
	_, err = users.SignIn(t.Context(), auth.Attempt{Name: "nobody", Address: r.Login.Address})
	require.Error(t, err)
	n.Do("POST /sign-in-links", auth.Guest{MerchantID: "m-1", Name: "店长"}).Is(http.StatusCreated)

	for _, path := range []string{"/up", "/down"} {
		n.Do("POST /webhooks", fmt.Sprintf(`{"url": %q, "events": ["team.succeeded"]}`, shop+path)).Is(http.StatusCreated)
	}
	n.Do("PUT /executors/reindex", remote.Settings{URLs: []string{shop + "/up", shop + "/down"}, Routing: remote.Broadcast}).Is(http.StatusCreated)
	n.Do("PUT /executors/remind", remote.Settings{URLs: []string{shop + "/down"}, MaxAttempts: 1}).Is(http.StatusCreated)
	n.Do("PUT /schedules/nightly", `{"executor": "reindex", "cron": "0 0 3 * * ?", "time_zone": "Asia/Shanghai"}`).Is(http.StatusCreated)
	require.True(t, n.Do("POST /schedules/nightly/run").OK())
	n.Do("PUT /executors/billing", remote.Settings{URLs: []string{shop + "/up"}, Completion: remote.ByCallback, TimeoutSeconds: 600}).Is(http.StatusCreated)
	n.Do("PUT /tasks/billing/waiting", tasks.DelayedTask{RunAt: apptest.T(time.Second), Handler: "invoices"}).Is(http.StatusCreated)
	n.Do("PUT /schedules/retired", `{"executor": "remind", "manual": true, "then": ["nightly"]}`).Is(http.StatusCreated)
	n.Do("DELETE /schedules/retired").Is(http.StatusNoContent)
	n.Do("PUT /tasks/remind/dead", tasks.DelayedTask{RunAt: apptest.T(time.Second)}).Is(http.StatusCreated)
	n.Do("PUT /tasks/remind/later", tasks.DelayedTask{RunAt: apptest.T(time.Hour), Params: []byte(`{"text": "it's 开团"}`)}).Is(http.StatusCreated)

	r.Repeat.Header = "tomorrow"
	r.Repeat.Body, err = json.Marshal(apptest.Campaign(apptest.T(24*time.Hour), apptest.T(25*time.Hour)))
	require.NoError(t, err)
	r.Repeat.Reply = n.WithHeader("Idempotency-Key", r.Repeat.Header).Do("POST /promotions", r.Repeat.Body).Is(http.StatusCreated).Body.Bytes()

	r.Shift = answered{Header: "later", Body: []byte(`{"ids": [1], "ends_by_seconds": 60, "reason": "一分钟"}`)}
	r.Shift.Reply = n.WithHeader("Idempotency-Key", r.Shift.Header).Do("POST /promotions/shift", r.Shift.Body).Is(http.StatusOK).Body.Bytes()

	n.Do("PUT /deadline-hold", fmt.Sprintf(`{"until": %q, "reason": "通知延迟"}`, apptest.T(time.Second))).Is(http.StatusOK)
	r.At = time.Minute
	trade(t, n, r.At)
	enrol(n)
	erase(n)
	require.NoError(t, n.Live.StoreRefusals(t.Context()))
	return r
}

// recruit leaves a team of a later tier, with a leader's price and a new buyer.
func recruit(n *apptest.Node) {
	f := apptest.Campaign(apptest.T(time.Second), apptest.T(time.Hour))
	f.NewBuyersOnly, f.Goods[0].Quota, f.Goods[0].Tiers = new(true), 10, promotion.Tiers{{TeamSize: 3, Price: 790, LeaderPrice: new(int64(590))}}
	p := n.Create(f)
	leader := apptest.Checkout(p, 0)
	leader.TeamSize = 3
	joiner := apptest.Checkout(p, n.Pay(n.Place(leader)).Order.TeamID)
	joiner.NewBuyer = true
	n.Place(joiner)
}

// enrol leaves a platform sale whose campaign has sold its one unit, refused a buyer, and has reminders to come.
func enrol(n *apptest.Node) {
	sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(time.Minute), apptest.T(time.Hour)))
	f := apptest.Enrolment(sale.PlatformSale)
	f.RemindSeconds, f.Metadata = new(int64(60)), new(promotion.Metadata(`{"floor": "茶"}`))
	f.Goods[0].Quota = 1
	p := n.Create(f)
	n.EditSale(sale.PlatformSale, promotion.SaleFields{EndsAt: new(apptest.T(2 * time.Hour))}).Is(http.StatusOK)
	n.Place(apptest.Checkout(p, 0))
	n.Do("POST /orders", apptest.Checkout(p, 0)).Refused(http.StatusConflict, "sold_out")
}

// erase leaves an order with identities, and an erased buyer who still counts in a campaign's limit.
func erase(n *apptest.Node) {
	f := apptest.FlashSale(apptest.T(time.Minute), apptest.T(time.Hour))
	f.LimitPerBuyer = new(int64(1))
	p := n.Create(f)
	known, erased := apptest.Checkout(p, 0), apptest.Checkout(p, 0)
	known.Identities, erased.DiscountAmount = orders.Identities{"address", "手机"}, p.Goods[0].Price // A free order leaves the ledger as it is.
	n.Cancel(n.Place(known)).Is(http.StatusOK)
	n.Pay(n.Place(erased))
	n.Do("POST /buyers/erase", fmt.Sprintf(`{"buyer_id": %q}`, erased.BuyerID)).Is(http.StatusOK)
}

// trade leaves campaigns, teams, orders and refunds in each of their main states.
func trade(t *testing.T, n *apptest.Node, now time.Duration) {
	t.Helper()
	fields := apptest.Campaign(apptest.T(time.Second), apptest.T(2*time.Hour))
	fields.Name, fields.TeamTTLSeconds, fields.LimitPerBuyer = new("双十一 'tea' 🍵"), new(int64(3600)), new(int64(2))
	selling := n.Create(fields)
	paused := n.Create(apptest.Campaign(apptest.T(time.Second), apptest.T(3*time.Hour)))
	terminated := n.Create(apptest.Campaign(apptest.T(time.Second), apptest.T(3*time.Hour)))
	n.At(time.Second)

	n.Return(n.Buy(selling, n.Buy(selling, 0).TeamID), orders.Return{RefundNo: "R-1", Amount: 90, Quantity: 1, Restock: true, Reason: "破损"}).Is(http.StatusCreated)
	n.Cancel(n.Buy(selling, 0)).Is(http.StatusOK)
	n.Place(apptest.Checkout(selling, n.Buy(selling, 0).TeamID))
	n.Place(apptest.Checkout(selling, 0))
	shipped := apptest.Checkout(paused, 0)
	shipped.ShippingAmount, shipped.DiscountAmount = 800, 500
	n.PayCart("cart", n.Place(shipped), n.Place(apptest.Checkout(terminated, 0))).Is(http.StatusOK)
	recruit(n)
	n.Act(paused.ID, promotion.Pause).Is(http.StatusOK)
	require.NoError(t, n.Publish(t.Context()))
	require.NoError(t, n.Webhooks.Dispatch(t.Context()))
	n.At(now)

	n.Act(terminated.ID, promotion.Terminate).Is(http.StatusOK) // its team has yet to be settled
	require.NoError(t, n.Publish(t.Context()))
	require.Len(t, apptest.All[orders.Team](n.Client, "/teams?status=FORMING"), 4)
}

func lists(n *apptest.Node) map[string][]json.RawMessage {
	all := map[string][]json.RawMessage{}
	for _, path := range []string{
		"/promotions", "/teams", "/orders", "/payments", "/refunds", "/events", "/tasks", "/executors", "/schedules", "/schedules/nightly/runs",
		"/webhooks", "/webhooks/1/deliveries", n.IDs("/webhooks/{2}/deliveries"), "/keys",
	} {
		all[path] = apptest.All[json.RawMessage](n.Client, path)
	}
	return all
}

// migrations returns the checksums of an engine's migrations.
func migrations(t *testing.T, engine string) map[string]string {
	t.Helper()
	sums := map[string]string{}
	for _, dir := range []string{"sql", "trigger/migrations"} {
		files, err := os.ReadDir(filepath.Join("../../..", dir, engine))
		require.NoError(t, err)
		for _, file := range files {
			path := dir + "/" + engine + "/" + file.Name()
			sums[path] = fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, "../../../"+path))))
		}
	}
	return sums
}
