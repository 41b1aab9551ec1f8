package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// refunder is a shop's webhook, and behind it a payment provider that pays one refund for each key.
type refunder struct {
	mu   sync.Mutex
	ids  map[int64]bool
	paid map[string]int64 // by key
}

func (p *refunder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var e struct{ Data orders.Refund }
	if err := json.NewDecoder(r.Body).Decode(&e); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ids[e.Data.ID], p.paid[e.Data.Key] = true, e.Data.Amount
}

// paidAfter waits until so many refunds with different ids have been requested, and returns what has been paid.
func (p *refunder) paidAfter(t *testing.T, requests int) (paid map[string]int64) {
	testenv.Until(t, "the refunds have been requested", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		paid = maps.Clone(p.paid)
		return len(p.ids) >= requests
	})
	return paid
}

// backUp copies a live database, and returns a function to put the copy in its place.
func (s site) backUp() (restore func()) {
	file := filepath.Join(s.t.TempDir(), "backup")
	shell := func(script string, args ...string) {
		launch(s.t, nil, "", append([]string{"sh", "-ec", script, file}, args...)...).succeeds()
	}
	if s.store.MySQLDSN == "" {
		s.run("backup", file).succeeds()
		return func() { shell(`rm -f "$1" "$1-wal" "$1-shm"; cp "$0" "$1"`, s.store.SQLitePath) }
	}
	cfg, err := mysql.ParseDSN(s.store.MySQLDSN)
	require.NoError(s.t, err)
	host, port, err := net.SplitHostPort(cfg.Addr)
	require.NoError(s.t, err)
	login := fmt.Sprintf("--no-defaults --protocol=tcp -h%s -P%s -u%s --password=%s ", host, port, cfg.User, cfg.Passwd)
	shell("mysqldump "+login+`--single-transaction --hex-blob --no-tablespaces --loose-set-gtid-purged=OFF "$1" >"$0"`, cfg.DBName)
	return func() {
		shell("mysql "+login+`-e "DROP DATABASE $1; CREATE DATABASE $1"; mysql `+login+`"$1" <"$0"`, cfg.DBName)
	}
}

func TestARestorePaysNoRefundTwiceAndRefundsNothingThatHasShipped(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s, provider := newSite(t, store), &refunder{ids: map[int64]bool{}, paid: map[string]int64{}}
		n, shop := s.serve(), httptest.NewServer(provider)
		t.Cleanup(shop.Close)
		n.Do("POST /webhooks", webhook.Fields{URL: &shop.URL, Events: []events.Type{events.RefundRequested}}).Is(http.StatusCreated)
		p := n.campaign(0)
		sold := n.Buy(p, n.Buy(p, 0).TeamID)
		shipped, quitter, lonely := n.Buy(p, 0), n.Buy(p, 0), n.Buy(p, 0)
		lastSeat := n.Place(apptest.Checkout(p, shipped.TeamID))
		restore := s.backUp()

		// What happens after the backup is what the shop sends again after the restore.
		paidAt := in(0)
		afterwards := func() {
			n.Cancel(quitter).Is(http.StatusOK)
			n.Return(sold, orders.Return{RefundNo: "R-1", Amount: 300}).Is(http.StatusCreated)
			n.Do("POST /orders/"+sold.OrderNo+"/payments", orders.Payment{PaymentID: "second", Amount: sold.Amount}).Is(http.StatusOK)
			n.Do("POST /orders/"+lastSeat.OrderNo+"/payments", orders.Payment{PaymentID: "last", Amount: lastSeat.Amount, PaidAt: paidAt}).Is(http.StatusOK)
			require.Equal(t, orders.OrderConfirmed, n.Order(shipped).Status)
		}
		afterwards()
		n.Do(fmt.Sprintf("POST /teams/%d/fail", lonely.TeamID)).Is(http.StatusOK)
		paid := provider.paidAfter(t, 4)
		cursor := apptest.Read[apptest.Page[events.Event]](n.Do("GET /events?limit=1000")).NextCursor
		assert.Contains(t, s.run("recover").fails(), "nodes are running")
		n.stop()

		restore()
		s.run("recover").succeeds()
		s.sound()
		n = s.serve()
		testenv.Until(t, "the campaign has ended, and with it the teams' time", func() bool {
			p = n.Promotion(p.ID)
			if p.EndsAt > in(time.Minute) {
				n.Edit(p, promotion.Fields{EndsAt: new(in(time.Second))})
			}
			return p.State == promotion.Final
		})
		require.Equal(t, orders.OrderPaid, n.Order(lonely).Status)
		afterwards()
		n.Do("DELETE /deadline-hold").Is(http.StatusNoContent)

		assert.Equal(t, paid, provider.paidAfter(t, 8), "each refund is requested under a new id, and paid once")
		assert.Len(t, paid, 4)
		assert.Len(t, apptest.All[orders.Refund](n.Client, "/refunds"), 4)
		next := apptest.Read[apptest.Page[events.Event]](n.Do("GET /events?type=deadline_hold.started&type=refund.requested&cursor=" + cursor)).Items
		assert.Len(t, next, 5, "a reader of the feed misses nothing")
		s.sound()
	})
}
