// Package apptest runs a node for a test: the wiring of the binary, on a real
// database, with a clock that the test moves.
package apptest

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/config"
	"github.com/pintuan/pintuan/internal/app"
	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/servers"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
	"github.com/pintuan/pintuan/trigger/triggertest"
)

// Every test node's settings.
const (
	AdminKey  = "an-admin-key-for-tests-only"
	XXLToken  = "a-token-for-tests-only"
	PublicURL = "https://pintuan.example"
)

// Epoch is where a still clock starts. It is past 2038 on purpose.
var Epoch = time.Date(2040, 11, 11, 0, 0, 0, 0, time.UTC)

// T is the instant d after the epoch.
func T(d time.Duration) instant.Time { return instant.Of(Epoch.Add(d)) }

// Node is a node, and an admin's client of it.
type Node struct {
	*app.App
	Client
	// Clock is nil on a node that runs in real time.
	Clock *triggertest.Clock
	store testenv.Store
}

// New returns a node whose time stands still, and that fires tasks only in [Node.At].
// It takes pairs of a setting's name and its value.
func New(t testing.TB, store testenv.Store, settings ...string) *Node {
	return still(t, store, triggertest.NewClock(Epoch), settings...)
}

// Peer returns another still node on the same database and clock, which is also what a restart gives.
// It takes pairs of a setting's name and its value.
func (n *Node) Peer(settings ...string) *Node { return still(n.t, n.store, n.Clock, settings...) }

func still(t testing.TB, store testenv.Store, clock *triggertest.Clock, settings ...string) *Node {
	n := Wire(t, store, trigger.Options{Now: clock.Now}, settings...)
	n.Clock = clock
	return n
}

// Wire returns a node with an engine of the caller's choosing, not yet running.
func Wire(t testing.TB, store testenv.Store, engine trigger.Options, settings ...string) *Node {
	t.Helper()
	flags := map[string]string{"admin-key": AdminKey, "xxl-access-token": XXLToken, "public-url": PublicURL}
	for pair := range slices.Chunk(settings, 2) {
		flags[pair[0]] = pair[1]
	}
	cfg, err := config.Load(flags, nil)
	require.NoError(t, err)
	cfg.SweepInterval = cmp.Or(engine.SweepInterval, cfg.SweepInterval)
	engine.Logger = cmp.Or(engine.Logger, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})))
	a := app.New(store.Open(t), cfg, engine)
	return &Node{App: a, Client: Client{t: t, handler: a.Handler, key: AdminKey}, store: store}
}

// Start does the node's background work until the test ends, or stop is called.
func (n *Node) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := n.Run(ctx); err != nil {
			n.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	n.t.Cleanup(stop)
	testenv.Until(n.t, "the engine runs", func() bool { return n.Engine.Health().Running })
	return stop
}

// At moves the clock to d after the epoch, runs what is due, and publishes the events.
func (n *Node) At(d time.Duration) {
	n.t.Helper()
	n.Jump(d)
	require.NoError(n.t, n.Engine.RunDue(n.t.Context()))
	require.NoError(n.t, n.Publish(n.t.Context()))
}

// Jump moves the clock to d after the epoch, and runs nothing.
func (n *Node) Jump(d time.Duration) { n.Clock.Set(Epoch.Add(d)) }

// As returns a client with a new key. The merchant role takes the merchant's id.
func (n *Node) As(role auth.Role, merchantID ...string) Client {
	n.t.Helper()
	who := auth.Identity{Name: fmt.Sprintf("%s key", role), Role: role, MerchantID: cmp.Or(merchantID...)}
	key, err := n.Keys.Create(n.t.Context(), auth.Grant{Identity: who})
	require.NoError(n.t, err)
	return n.WithKey(key.Secret)
}

// Statements returns a function that counts the statements that the node sends from now on.
func (n *Node) Statements() *atomic.Int64 {
	var sent atomic.Int64
	count := func(db *gorm.DB) {
		if !db.DryRun { // as a subquery is
			sent.Add(1)
		}
	}
	hooks, name := n.DB.Callback(), rand.Text()
	require.NoError(n.t, errors.Join(
		hooks.Query().Register(name, count), hooks.Row().Register(name, count), hooks.Raw().Register(name, count), hooks.Create().Register(name, count)))
	return &sent
}

// ID returns the id that the nth row of a table gets, counting from 1.
func (n *Node) ID(nth int64) int64 {
	if n.store.MySQLDSN != "" {
		return 1 + (nth-1)*servers.IDStep
	}
	return nth
}

// IDs writes the [Node.ID] of n in place of each {n} in a text.
func (n *Node) IDs(text string) string {
	return regexp.MustCompile(`{\d+}`).ReplaceAllStringFunc(text, func(mark string) string {
		nth, _ := strconv.ParseInt(strings.Trim(mark, "{}"), 10, 64) // it is digits
		return strconv.FormatInt(n.ID(nth), 10)
	})
}

// Race runs a round of a race between two users of the node's database. See [testenv.Store.Race].
func (n *Node) Race(round int, first, second func()) { n.store.Race(n.t, round, first, second) }
