package database

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"maps"
	"net"
	"slices"
	"syscall"
)

// socket is a connection that [server] can close. It exposes its descriptor, by which the driver notices that it is closed.
type socket struct {
	net.Conn
	descriptor
	server *server

	greeted      bool
	connectionID uint32 // from the server's greeting; the driver does not expose it
}

type descriptor = syscall.Conn

// socketKey is the context key of a **socket, in which dial stores the socket that it opens.
type socketKey struct{}

func (s *server) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	opened := &socket{Conn: conn, descriptor: conn.(descriptor), server: s}
	if wanted, ok := ctx.Value(socketKey{}).(**socket); ok {
		*wanted = opened
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets[opened] = true
	return opened, nil
}

// Read takes the connection's id from the greeting. The id follows the packet's header and a zero-terminated version.
func (c *socket) Read(p []byte) (int, error) {
	const header = 4
	n, err := c.Conn.Read(p)
	if !c.greeted {
		c.greeted = true
		if _, rest, _ := bytes.Cut(p[min(header, n):n], []byte{0}); len(rest) >= 4 {
			c.connectionID = binary.LittleEndian.Uint32(rest)
		}
	}
	return n, err
}

func (c *socket) Close() error {
	c.server.mu.Lock()
	delete(c.server.sockets, c)
	c.server.mu.Unlock()
	if err := c.Conn.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

func (s *server) dropAll() {
	s.mu.Lock()
	all := slices.Collect(maps.Keys(s.sockets))
	s.mu.Unlock()
	for _, c := range all {
		_ = c.Close() // it is closed either way
	}
}
