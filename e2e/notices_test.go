package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// dueSoon returns the unpaid last seat of a team, whose time to pay ends in a few seconds, with no grace.
func (n *node) dueSoon() orders.Order {
	f := apptest.Campaign(in(0), in(time.Hour))
	f.PayGraceSeconds = new(int64(0))
	p := n.Create(f)
	o := n.Place(apptest.Checkout(p, n.Buy(p, 0).TeamID))
	n.Edit(n.Promotion(p.ID), promotion.Fields{EndsAt: new(in(8 * time.Second))}).Is(http.StatusOK)
	return n.Order(o)
}

// sendNotice returns once a payment's notice is in the node's socket. The function that it returns reads the outcome.
func (n *node) sendNotice(o orders.Order) func() orders.Outcome {
	conn, err := net.Dial("tcp", n.address)
	require.NoError(n.t, err)
	n.t.Cleanup(func() { conn.Close() })
	body := fmt.Sprintf(`{"payment_id": "p", "amount": %d}`, o.Amount)
	request, err := http.NewRequest(http.MethodPost, "http://"+n.address+"/api/v1/orders/"+o.OrderNo+"/payments", strings.NewReader(body))
	require.NoError(n.t, err)
	request.Header.Set("Authorization", "Bearer "+apptest.AdminKey)
	require.NoError(n.t, request.Write(conn))
	return func() orders.Outcome {
		reply, err := http.ReadResponse(bufio.NewReader(conn), request)
		require.NoError(n.t, err)
		defer reply.Body.Close()
		var receipt orders.Receipt
		require.NoError(n.t, json.NewDecoder(reply.Body).Decode(&receipt))
		return receipt.Outcome
	}
}

func TestANoticeThatReachesAPausedNodeInTimeIsAccepted(t *testing.T) {
	t.Parallel()
	n := newSite(t, testenv.SQLite(t)).serve()
	o := n.dueSoon()
	n.signal(syscall.SIGSTOP)
	outcome := n.sendNotice(o)
	time.Sleep(time.Until(o.PayBy.Std()) + time.Second)
	n.signal(syscall.SIGCONT)
	assert.Equal(t, orders.Accepted, outcome())
}

func TestANoticeOutlastsARowLockThatStartsNoHold(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	n, db := s.serve(), s.store.Open(t)
	o := n.dueSoon()
	var outcome func() orders.Outcome
	require.NoError(t, db.Transaction(func(tx *gorm.DB) error {
		err := database.Exclusive.Rows(tx, "teams").Where("id = ?", o.TeamID).Pluck("id", new([]int64)).Error
		outcome = n.sendNotice(o)
		time.Sleep(12 * time.Second) // longer than any other request waits
		return err
	}))
	assert.Equal(t, orders.Accepted, outcome())
}

func TestAfterEveryNodeWasDownANoticeIsStillAccepted(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		s := newSite(t, store)
		n := s.serve()
		o := n.dueSoon()
		n.kill()
		time.Sleep(time.Until((in(time.Second) + holds.ShortestOutage).Std()))
		n = s.serve()
		assert.Equal(t, orders.OrderConfirmed, n.Pay(o).Order.Status)
		assert.Equal(t, holds.Outage, apptest.Read[holds.DeadlineHold](n.Do("GET /deadline-hold")).Cause)
	})
}
