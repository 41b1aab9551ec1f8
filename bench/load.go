package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// rush has each of some clients try again and again, for as long as during takes.
func rush(clients int, try, during func() error) (tries int64, perSecond float64, err error) {
	var group errgroup.Group
	var over atomic.Bool
	var done atomic.Int64
	began := time.Now()
	for range clients {
		group.Go(func() error {
			for ; !over.Load(); done.Add(1) {
				if err := try(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	err = during()
	over.Store(true)
	err = errors.Join(err, group.Wait())
	return done.Load(), float64(done.Load()) / time.Since(began).Seconds(), err
}

// lasting is a rush's length.
func (t *trial) lasting(ctx context.Context, d time.Duration) func() error {
	return func() error { return sleepUntil(ctx, time.Now().Add(t.span(d))) }
}

// warmUp rushes for a second that is not measured, in which the clients and the node open their connections.
func (t *trial) warmUp(ctx context.Context, clients int, try func() error) error {
	_, _, err := rush(clients, try, t.lasting(ctx, time.Second))
	return errors.Join(err, t.awaitFeed(ctx))
}

// newID makes a shop's number for an order, a buyer or a payment. It is random, as theirs often are.
func newID() string {
	return strconv.FormatUint(rand.Uint64(), 36) + strconv.FormatUint(rand.Uint64(), 36)
}

// connection is kept alive between requests, with its buffers.
type connection struct {
	net.Conn
	in      *bufio.Reader
	request []byte
	reply   bytes.Buffer
}

// post sends a body to a path under /api/v1. It requires a status, and a reply that passes check, which must not keep the reply.
// The clients share the node's cores, so post writes its request by hand, and has none of [http.Transport]'s goroutines.
func (c client) post(ctx context.Context, path string, body []byte, status int, check func(reply []byte) bool) error {
	conn, err := c.connection(ctx)
	if err != nil {
		return err
	}
	conn.request = fmt.Appendf(conn.request[:0],
		"POST /api/v1%s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s",
		path, c.addr, c.key, len(body), body)
	if _, err := conn.Write(conn.request); err != nil {
		return err
	}
	response, err := http.ReadResponse(conn.in, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	conn.reply.Reset()
	if _, err := conn.reply.ReadFrom(response.Body); err != nil {
		return err
	}
	if response.StatusCode != status || !check(conn.reply.Bytes()) {
		return fmt.Errorf("POST %s got an unexpected answer: %d %.500s", path, response.StatusCode, conn.reply.Bytes())
	}
	select {
	case c.idle <- conn:
		return nil
	default:
		return conn.Close()
	}
}

// connection takes an idle one, or opens one that closes when ctx ends.
func (c client) connection(ctx context.Context) (*connection, error) {
	select {
	case conn := <-c.idle:
		return conn, nil
	default:
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", c.addr)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // it may be closed already
	return &connection{Conn: conn, in: bufio.NewReaderSize(conn, 32<<10)}, nil
}

// says is a check that a reply contains some text.
func says(text string) func(reply []byte) bool {
	return func(reply []byte) bool { return bytes.Contains(reply, []byte(text)) }
}

// valueOf returns the first value of a name in some JSON, if that value has no comma and is not its object's last.
func valueOf(name string, in []byte) string {
	_, rest, _ := bytes.Cut(in, []byte(`"`+name+`":`))
	value, _, _ := bytes.Cut(rest, []byte(","))
	return string(bytes.Trim(value, `"`))
}
