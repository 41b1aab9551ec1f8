package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/jobs/tasks"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// stall holds up the transaction that writes an event for which a condition on
// NEW holds, so that a test can kill its process just then. On SQLite, nothing
// but that kill ends the transaction.
func stall(t *testing.T, db *database.DB, condition string) (release func()) {
	const create = "CREATE TRIGGER stall BEFORE INSERT ON events FOR EACH ROW "
	if db.Name() == "sqlite" {
		const endless = "SELECT COUNT(*) FROM (WITH RECURSIVE n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT 1 FROM n)"
		require.NoError(t, db.Exec(create+"WHEN "+condition+" BEGIN "+endless+"; END").Error)
		return func() { require.NoError(t, db.Exec("DROP TRIGGER stall").Error) }
	}
	require.NoError(t, db.Exec(create+"IF "+condition+" THEN DO GET_LOCK(DATABASE(), 600), RELEASE_LOCK(DATABASE()); END IF").Error)
	holder := db.WithContext(t.Context()).Begin() // for a connection of its own
	require.NoError(t, holder.Exec("DO GET_LOCK(DATABASE(), 0)").Error)
	return func() {
		require.NoError(t, holder.Exec("DO RELEASE_LOCK(DATABASE())").Error)
		require.NoError(t, holder.Commit().Error)
	}
}

// stalledBurst imports a campaign for each of the starts. The opening of the 700th, whose id it returns, is stalled until release.
func (s site) stalledBurst(starts []instant.Time) (db *database.DB, middle int64, release func()) {
	// This clock stands still before the first start, so a slow import cannot open the campaigns itself.
	setUp := apptest.Wire(s.t, s.store, trigger.Options{Now: triggertest.NewClock(starts[0].Std().Add(-time.Second)).Now})
	importCampaigns(setUp.Client, starts)
	db, middle = setUp.DB, setUp.ID(700)
	return db, middle, stall(s.t, db, fmt.Sprint("NEW.type = 'promotion.opened' AND NEW.promotion_id = ", middle))
}

// opener waits until a node has claimed a campaign's open task, committed or not, and returns its name.
func opener(t *testing.T, db *database.DB, campaign int64) (name string) {
	t.Helper()
	testenv.Until(t, "a node is opening the campaign", func() bool {
		require.NoError(t, db.Transaction(func(tx *gorm.DB) error {
			return tx.Raw("SELECT node FROM trigger_tasks WHERE executor = ? AND task_key = ? AND started_at > 0",
				promotion.OpenExecutor, fmt.Sprint(campaign)).Scan(&name).Error
		}, &sql.TxOptions{Isolation: sql.LevelReadUncommitted}))
		return name != ""
	})
	return name
}

// killNamed kills the node that a task's row names, and returns another.
func killNamed(nodes []*node, name string) (survivor *node) {
	i := slices.IndexFunc(nodes, func(n *node) bool { return n.ran(name) })
	nodes[i].kill()
	return nodes[(i+1)%len(nodes)]
}

func TestTheOthersFinishABurstWhoseNodeIsKilled(t *testing.T) {
	eachTimer(t, func(t *testing.T, s site) {
		due := in(4 * time.Second)
		starts := slices.Repeat([]instant.Time{due}, 1000)
		for i := range instant.Time(100) { // these are the wake-ups that nodes hold at the kill
			starts = append(starts, due+i*25)
		}
		db, middle, release := s.stalledBurst(starts)
		nodes := s.cluster()

		survivor := killNamed(nodes, opener(t, db, middle))
		release()
		allOpenOnce(t, db, len(starts))
		survivor.punctual()
		s.sound()
	})
}

func TestANodeThatVanishesInATransactionLosesItsLocks(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	db := s.store.Open(t)
	require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
		require.Equal(t, 60, number(t, &database.DB{DB: tx}, "SELECT @@wait_timeout"))
		return nil
	}))
	far, proxy := s.proxied()
	far.settings["MYSQL_DSN"] += "?wait_timeout=8" // so that the test need not wait the minute
	vanishing := far.serve()
	silent := proxy.SilenceAfter("promotion.opened")
	p := vanishing.campaign(3 * time.Second)
	testenv.Receive(t, silent)
	require.True(t, vanishing.ran(opener(t, db, p.ID)))
	s.serve().opening(p)
}

// call is what a remote executor is sent.
type call struct {
	id          string
	ScheduledAt instant.Time `json:"scheduled_at"`
}

// executor creates a remote executor that tells of each call, and then answers once act returns.
func (n *node) executor(name string, act func(*http.Request)) <-chan call {
	calls := make(chan call, 1000)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		c := call{id: r.Header.Get("Webhook-Id")}
		assert.NoError(n.t, json.NewDecoder(r.Body).Decode(&c))
		calls <- c
		act(r)
	}))
	n.t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	n.Do("PUT /executors/"+name, remote.Settings{URLs: []string{server.URL}, TimeoutSeconds: 600}).Is(http.StatusCreated)
	return calls
}

// hangsOnce keeps the first call waiting for as long as its caller stays.
func hangsOnce() func(*http.Request) {
	var called atomic.Bool
	return func(r *http.Request) {
		if !called.Swap(true) {
			<-r.Context().Done()
		}
	}
}

// mailTask is the path of a task for an executor named mail.
const mailTask = " /tasks/mail/welcome"

func (n *node) sendMail() {
	n.Do("PUT"+mailTask, tasks.DelayedTask{RunAt: in(0)}).Is(http.StatusCreated)
}

func (n *node) mail() events.Task { return apptest.Read[events.Task](n.Do("GET" + mailTask)) }

func (n *node) mailSent() events.Task {
	n.t.Helper()
	testenv.Until(n.t, "the task is done", func() bool { return n.mail().State == trigger.Done })
	return n.mail()
}

func TestAnotherNodeRepeatsTheCallOfOneThatIsKilled(t *testing.T) {
	eachTimer(t, func(t *testing.T, s site) {
		nodes := s.cluster()
		calls := nodes[0].executor("mail", hangsOnce())
		nodes[0].sendMail()
		first := testenv.Receive(t, calls)
		caller := nodes[0].mail().Node

		survivor := killNamed(nodes, caller)
		require.Equal(t, first, testenv.Receive(t, calls))
		require.NotEqual(t, caller, survivor.mailSent().Node)
	})
}

// formTeams gives a campaign teams of one paid member, as copies of a real one.
func formTeams(t *testing.T, db *database.DB, first orders.Order, total int) {
	var team orders.Team
	var order orders.Order
	require.NoError(t, db.Take(&team, first.TeamID).Error)
	require.NoError(t, db.Take(&order, first.ID).Error)
	var teams []orders.Team
	var paid []orders.Order
	for range total - 1 {
		team.ID++
		name := fmt.Sprint("copy-", team.ID)
		order.ID, order.TeamID, order.OrderNo, order.BuyerID, order.PaymentID = order.ID+1, team.ID, name, name, name
		teams, paid = append(teams, team), append(paid, order)
	}
	require.NoError(t, db.Create(&teams).Error)
	require.NoError(t, db.Create(&paid).Error)
	require.NoError(t, db.Exec(`INSERT INTO payments (id, order_id, amount, received_at, promotion_id, merchant_id, currency)
		SELECT payment_id, id, amount, paid_at, promotion_id, merchant_id, currency FROM orders WHERE id <> ?`, first.ID).Error)
	require.NoError(t, db.Exec("UPDATE goods SET taken = ?", total).Error)
	require.NoError(t, db.Exec("UPDATE team_stock SET units_left = units_left * ?, held_units = held_units * ?, free_seats = free_seats * ?", total, total, total).Error)
}

func TestEachTeamSettlesOnceThoughTheProcessIsKilledHalfway(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		const teams = 2000
		s := newSite(t, store)
		n, db := s.serve(), store.Open(t)
		p := n.campaign(0)
		order := n.Buy(p, 0)
		n.stop() // on SQLite, a writer here would keep the node's own waiting
		formTeams(t, db, order, teams)
		release := stall(t, db, "NEW.type = 'team.failed' AND NEW.team_id = 1001")
		refunds := func() int { return number(t, db, "SELECT COUNT(*) FROM refunds") }

		n = s.serve()
		n.Act(p.ID, promotion.Terminate).Is(http.StatusOK)
		testenv.Until(t, "many have settled", func() bool { return refunds() >= 800 })
		n.kill()
		require.LessOrEqual(t, refunds(), 1000)
		release()

		s.serve()
		testenv.Until(t, "all have settled", func() bool { return refunds() >= teams })
		for event, subject := range map[events.Type]string{events.TeamFailed: "team_id", events.OrderCancelled: "order_no", events.RefundRequested: "order_no"} {
			require.Equal(t, teams, number(t, db, "SELECT COUNT(*) FROM events WHERE type = ?", event), event)
			require.Equal(t, teams, number(t, db, "SELECT COUNT(DISTINCT "+subject+") FROM events WHERE type = ?", event), event)
		}
		require.Equal(t, teams*int(order.Amount), number(t, db, "SELECT SUM(amount) FROM refunds"))
		s.sound()
	})
}
