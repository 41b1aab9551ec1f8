package e2e

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestAStopFinishesTheRequestsAndTasksInHand(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.MySQL(t))
	n, db := s.serve(), s.store.Open(t)
	answer := make(chan struct{})
	calls := n.executor("mail", func(r *http.Request) {
		select {
		case <-answer:
		case <-r.Context().Done():
		}
	})
	release := stall(t, db, "NEW.type = 'promotion.created'")
	n.sendMail()
	testenv.Receive(t, calls)
	created := make(chan apptest.Reply, 1)
	go func() { created <- n.Do("POST /promotions", apptest.Campaign(in(0), in(time.Hour))) }()
	testenv.Until(t, "the request is in hand", func() bool {
		return number(t, db, "SELECT COUNT(*) FROM information_schema.processlist WHERE db = DATABASE() AND state = 'User lock'") > 0
	})

	n.signal(syscall.SIGTERM)
	testenv.Until(t, "the node takes no more", func() bool { return n.Do("GET //healthz").Code == http.StatusBadGateway })
	release()
	close(answer)
	testenv.Receive(t, created).Is(http.StatusCreated)
	n.succeeds()
	require.Equal(t, 1, number(t, db, "SELECT COUNT(*) FROM trigger_tasks WHERE executor = 'mail' AND state = ?", trigger.Done))
}

func TestAStopHandsOnATaskThatHangs(t *testing.T) {
	t.Parallel()
	s := newSite(t, testenv.SQLite(t))
	n := s.serve()
	calls := n.executor("mail", hangsOnce())
	n.sendMail()
	testenv.Receive(t, calls)
	n.stop()
	require.Zero(t, s.serve().mailSent().Failures)
}

func TestAStopGivesUpOnACommitThatGetsNoAnswer(t *testing.T) {
	t.Parallel()
	s, proxy := newSite(t, testenv.MySQL(t)).proxied()
	n := s.serve()
	n.Do("PUT /schedules/prune", `{"executor": "prune", "fixed_rate_seconds": 1}`).Is(http.StatusOK) // so that commits keep coming
	testenv.Receive(t, proxy.SilenceAfter(testenv.Commit))
	require.False(t, n.readiness().Ready)
	// The manual has a supervisor wait 15 s before it kills the process.
	require.Contains(t, n.signal(syscall.SIGTERM).fails(), "gave up after 12s")
}

func TestASecondSignalStopsANodeAtOnce(t *testing.T) {
	t.Parallel()
	n := newSite(t, testenv.SQLite(t)).serve()
	calls := n.executor("mail", hangsOnce())
	n.sendMail()
	testenv.Receive(t, calls)
	n.signal(syscall.SIGTERM).logs("stopping")
	testenv.Until(t, "a signal ends it", func() bool { return n.cmd.Process.Signal(syscall.SIGTERM) != nil })
	require.Equal(t, -1, n.wait())
}
