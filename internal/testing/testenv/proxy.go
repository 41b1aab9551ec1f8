package testenv

import (
	"io"
	"net"
	"strings"
	"sync"
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

// Fault is what a [Proxy] does to the traffic.
type Fault int

// The faults of a network.
const (
	None   Fault = iota
	Cut          // connections close at once, as when the server is down
	Silent       // connections stay open, and nothing passes
)

// Proxy stands between a client and a real server, and fails on demand.
type Proxy struct {
	// Addr is the host and port for the client.
	Addr string

	mu        sync.Mutex
	changed   sync.Cond
	fault     Fault
	conns     map[net.Conn]bool
	loseAfter string
	loseWith  string
	lost      chan struct{}
	silenceAt string
}

// NewProxy forwards to a server on loopback until the test ends.
func NewProxy(t testing.TB, server string) *Proxy {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return proxyOn(t, l, server)
}

func proxyOn(t testing.TB, l net.Listener, server string) *Proxy {
	p := &Proxy{Addr: l.Addr().String(), conns: map[net.Conn]bool{}}
	p.changed.L = &p.mu

	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			client, err := l.Accept()
			if err != nil {
				return
			}
			wg.Go(func() { p.serve(client, server) })
		}
	})
	t.Cleanup(func() {
		require.NoError(t, l.Close())
		p.Set(Cut)
		wg.Wait()
	})
	return p
}

// Proxied returns the way to a MySQL store through a proxy.
func (s Store) Proxied(t testing.TB) (Store, *Proxy) {
	t.Helper()
	cfg, err := mysql.ParseDSN(s.MySQLDSN)
	require.NoError(t, err)
	p := NewProxy(t, cfg.Addr)
	cfg.Addr = p.Addr
	return Store{MySQLDSN: cfg.FormatDSN()}, p
}

// Set starts a fault, or with None ends it.
func (p *Proxy) Set(fault Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fault = fault; fault == Cut {
		for conn := range p.conns {
			_ = conn.Close()
		}
	}
	p.changed.Broadcast()
}

// LoseReply lets the next request that contains text reach the server, and
// closes its connection in place of the reply. The channel closes then.
func (p *Proxy) LoseReply(text string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.loseAfter, p.lost = text, make(chan struct{})
	return p.lost
}

// LoseReplyWith is [Proxy.LoseReply] for the next reply that contains text.
func (p *Proxy) LoseReplyWith(text string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.loseWith, p.lost = text, make(chan struct{})
	return p.lost
}

// SilenceAfter lets the next request that contains text reach the server, and
// then turns [Silent]. The channel closes then.
func (p *Proxy) SilenceAfter(text string) <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.silenceAt, p.lost = text, make(chan struct{})
	return p.lost
}

func (p *Proxy) serve(client net.Conn, addr string) {
	defer p.track(client)()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer p.track(server)()

	doomed := make(chan chan struct{}, 1)
	var wg sync.WaitGroup
	wg.Go(func() {
		p.pump(server, client, func(request []byte) bool {
			if p.loseAfter != "" && strings.Contains(string(request), p.loseAfter) {
				p.loseAfter = ""
				doomed <- p.lost
			}
			if p.silenceAt != "" && strings.Contains(string(request), p.silenceAt) {
				p.silenceAt, p.fault = "", Silent
				close(p.lost)
			}
			return true
		})
	})
	p.pump(client, server, func(reply []byte) bool {
		if p.loseWith != "" && strings.Contains(string(reply), p.loseWith) {
			p.loseWith = ""
			close(p.lost)
			return false
		}
		if len(doomed) > 0 {
			close(<-doomed)
			return false
		}
		return true
	})
	wg.Wait()
}

// track lets Set close conn, and returns the function that ends that and closes it.
func (p *Proxy) track(conn net.Conn) (done func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.conns[conn] = true; p.fault == Cut {
		_ = conn.Close()
	}
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.conns, conn)
		_ = conn.Close()
	}
}

// pump copies for as long as pass, called under the mutex, allows.
func (p *Proxy) pump(to io.WriteCloser, from io.Reader, pass func([]byte) bool) {
	defer func() { _ = to.Close() }()
	buf := make([]byte, 32<<10)
	for {
		n, err := from.Read(buf)
		p.mu.Lock()
		for p.fault == Silent {
			p.changed.Wait()
		}
		ok := err == nil && pass(buf[:n])
		p.mu.Unlock()
		if !ok {
			return
		}
		if _, err := to.Write(buf[:n]); err != nil {
			return
		}
	}
}
