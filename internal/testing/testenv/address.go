package testenv

import (
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

// Address is one address for whichever server is in charge, as a name in DNS or a balancer is.
type Address struct {
	// Addr is the host and port for the client.
	Addr   string
	server atomic.Pointer[string]
}

// NewAddress leads to a server on loopback until the test ends.
func NewAddress(t testing.TB, server string) *Address {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	a := &Address{Addr: l.Addr().String()}
	a.Move(server)
	go forward(l, func() string { return *a.server.Load() })
	return a
}

// Refusing returns a loopback address that refuses connections. The port of a closed server could be
// taken by another test, but this one stays in use, as the client's end of a connection.
func Refusing(t testing.TB) string {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, l.Close()) })
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}}
	conn, err := dialer.Dial("tcp", l.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, conn.Close()) })
	return conn.LocalAddr().String()
}

// Move leads new connections to another server. Those that are open stay where they are.
func (a *Address) Move(server string) { a.server.Store(&server) }
