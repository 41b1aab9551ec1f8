package testenv

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/Shopify/toxiproxy/v2/toxics"
	"github.com/go-sql-driver/mysql"
	"github.com/rs/zerolog"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/servers"
)

// Fault is what a [Proxy] does to the traffic.
type Fault int

// The faults of a network.
const (
	None   Fault = iota
	Cut          // connections close at once, as when the server is down
	Silent       // connections stay open, and nothing passes
)

// Commit is how a request to MySQL to commit starts. The word alone would also match READ COMMITTED.
const Commit = "\x03COMMIT"

// Proxy stands between a client and a real server, and fails on demand.
type Proxy struct {
	// Addr is the host and port for the client.
	Addr string

	t       testing.TB
	forward *toxiproxy.Proxy

	mu      sync.Mutex
	changed sync.Cond
	fault   Fault
	trap    *trap
	newest  *connection
}

// trap is something to do once, to the next request or reply that contains a text.
type trap struct {
	inReply, silences bool
	text              []byte
	after             []byte // if set, the request counts only on a connection that has sent this since the trap was laid
	sprung            chan struct{}
}

// connection is what a connection's two streams share.
type connection struct{ doomedBy, primedFor *trap }

// NewProxy forwards to a server on loopback until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	port, err := servers.FreePort()
	require.NoError(t, err)
	p := &Proxy{Addr: "127.0.0.1:" + port, t: t}
	p.changed.L = &p.mu
	p.forward = toxiproxy.NewProxy(toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop()), t.Name(), p.Addr, server)
	for _, stream := range []string{"upstream", "downstream"} {
		added, err := p.forward.Toxics.AddToxicJson(strings.NewReader(fmt.Sprintf(`{"type": "watch", "stream": %q}`, stream)))
		require.NoError(t, err)
		*added.Toxic.(*watch) = watch{p, stream == "downstream"}
	}
	require.NoError(t, p.forward.Start())
	t.Cleanup(func() { p.Set(Cut) })
	return p
}

// Delay adds a time to each round trip.
func (p *Proxy) Delay(d time.Duration) {
	for _, stream := range []string{"upstream", "downstream"} {
		toxic := fmt.Sprintf(`{"type": "latency", "stream": %q, "attributes": {"latency": %d}}`, stream, d.Milliseconds()/2)
		_, err := p.forward.Toxics.AddToxicJson(strings.NewReader(toxic))
		require.NoError(p.t, err)
	}
}

// Proxied returns the same MySQL store, reached through a proxy.
func (s Store) Proxied(t testing.TB) (Store, *Proxy) {
	t.Helper()
	cfg, err := mysql.ParseDSN(s.MySQLDSN)
	require.NoError(t, err)
	p := NewProxy(t, cfg.Addr)
	cfg.Addr = p.Addr
	s.MySQLDSN = cfg.FormatDSN()
	return s, p
}

// Set starts a fault, or with None ends it.
func (p *Proxy) Set(fault Fault) {
	if fault == Cut {
		p.forward.Stop()
	} else if err := p.forward.Start(); !errors.Is(err, toxiproxy.ErrProxyAlreadyStarted) {
		assert.NoError(p.t, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.fault = fault
	p.changed.Broadcast()
}

// LoseReply lets the next request that contains text reach the server, and
// closes its connection in place of the reply. The channel closes then.
func (p *Proxy) LoseReply(text string) <-chan struct{} { return p.lay(&trap{}, text) }

// LoseCommitOf is [Proxy.LoseReply] for the commit of the next transaction that sends text to MySQL.
func (p *Proxy) LoseCommitOf(text string) <-chan struct{} {
	return p.lay(&trap{after: []byte(text)}, Commit)
}

// LoseReplyWith is [Proxy.LoseReply] for the next reply that contains text.
func (p *Proxy) LoseReplyWith(text string) <-chan struct{} { return p.lay(&trap{inReply: true}, text) }

// SilenceAfter lets the next request that contains text reach the server, and
// then turns [Silent]. The channel closes then.
func (p *Proxy) SilenceAfter(text string) <-chan struct{} { return p.lay(&trap{silences: true}, text) }

func (p *Proxy) lay(t *trap, text string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	t.text, t.sprung, p.trap = []byte(text), make(chan struct{}), t
	return t.sprung
}

// watch is the toxic that springs traps and keeps silence. toxiproxy's own look
// at no content, and drop what they hold up, which a network does not.
type watch struct {
	proxy   *Proxy
	replies bool
}

func init() { toxics.Register("watch", new(watch)) }

// NewState is called for a new connection's requests, and right after that for its replies.
func (w *watch) NewState() any {
	if !w.replies {
		w.proxy.newest = &connection{}
	}
	return w.proxy.newest
}

func (w *watch) Pipe(stub *toxics.ToxicStub) {
	defer stub.Close()
	c := stub.State.(*connection)
	for chunk := range stub.Input {
		if !w.passes(c, chunk.Data) {
			return
		}
		stub.Output <- chunk
	}
	w.passes(c, nil) // a silent network hides a close too
}

func (w *watch) passes(c *connection, data []byte) bool {
	p := w.proxy
	p.mu.Lock()
	defer p.mu.Unlock()
	for p.fault == Silent {
		p.changed.Wait()
	}
	if t := p.trap; t != nil && bytes.Contains(data, t.after) {
		c.primedFor = t
	}
	if t := p.trap; t != nil && c.primedFor == t && t.inReply == w.replies && bytes.Contains(data, t.text) {
		p.trap = nil
		if t.silences {
			p.fault = Silent
			close(t.sprung)
			return true
		}
		c.doomedBy = t
	}
	if w.replies && c.doomedBy != nil {
		close(c.doomedBy.sprung)
		return false
	}
	return true
}
