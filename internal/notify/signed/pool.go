package signed

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

// Pool sends many signed requests to one receiver, and keeps its connections open between them.
//
// It writes plain HTTP/1.1 itself, in the caller's goroutine, which costs half as much as net/http's client.
// It leaves TLS, HTTP/2 and proxies to that client.
type Pool struct {
	client Client

	mu      sync.Mutex
	target  *target
	idle    []*connection // to the target, with the latest used last
	closing *time.Timer   // set while a connection is idle
}

// NewPool returns a pool for up to a number of requests at once. It closes a connection that has been idle for a minute.
func NewPool(most int) *Pool { return &Pool{client: newClient(most)} }

// target is a URL, prepared for its requests.
type target struct {
	url string
	// address is the host and port to dial. It is empty if the URL needs net/http's client.
	address string
	// head is the request line, and the headers that never change.
	head []byte
}

func newTarget(url string) *target {
	t := &target{url: url}
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, nil)
	if err != nil || !canCheckSockets || request.URL.Scheme != "http" || strconv.QuoteToASCII(request.Host) != `"`+request.Host+`"` { // A name in another script must be encoded for DNS.
		return t
	}
	if proxy, err := http.ProxyFromEnvironment(request); proxy != nil || err != nil {
		return t
	}
	setCommon(request.Header)
	if user := request.URL.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	var written bytes.Buffer
	if request.Write(&written) == nil {
		t.address = net.JoinHostPort(request.URL.Hostname(), cmp.Or(request.URL.Port(), "80"))
		t.head = bytes.TrimSuffix(bytes.Replace(written.Bytes(), []byte("\r\nContent-Length: 0\r\n"), []byte("\r\n"), 1), []byte("\r\n"))
	}
	return t
}

// Post is like [Client.Post], for a signed request with no Header. The receiver must recognise a repeat, because
// the request is sent again at once if a connection that was idle turns out to be closed.
func (p *Pool) Post(ctx context.Context, r Request) (Reply, error) {
	t, c := p.take(r.URL)
	if t.address == "" {
		return p.client.Post(ctx, r)
	}
	deadline := time.Now().Add(r.Timeout)
	// Whatever came while a connection was idle would be taken for the reply to this request.
	if c != nil && !isQuiet(c.TCPConn) {
		_ = c.Close() // It has no request under way.
	} else if c != nil {
		reply, err := p.send(ctx, t, c, r, deadline)
		unanswered, _ := errors.AsType[NoReply](err)
		// A server may answer 408 just before it closes an idle connection.
		if !errors.Is(unanswered.error, errClosed) && reply.Status != http.StatusRequestTimeout {
			return reply, err
		}
	}
	socket, err := (&net.Dialer{Timeout: connectTimeout, Deadline: deadline}).DialContext(ctx, "tcp", t.address)
	if err != nil && !time.Now().Before(deadline) {
		return Reply{}, r.timedOut()
	} else if err != nil {
		return Reply{}, NoReply{err}
	}
	c = &connection{TCPConn: socket.(*net.TCPConn), allowed: io.LimitedReader{R: socket}}
	c.replies = bufio.NewReaderSize(&c.allowed, maxReply)
	return p.send(ctx, t, c, r, deadline)
}

var errClosed = errors.New("the connection was closed before a reply")

type connection struct {
	*net.TCPConn
	allowed io.LimitedReader
	replies *bufio.Reader
	written []byte // the latest request, whose memory the next one uses
	usedAt  time.Time
}

// send makes one request, and then puts the connection back or closes it.
func (p *Pool) send(ctx context.Context, t *target, c *connection, r Request, deadline time.Time) (Reply, error) {
	reusable, unwatch := false, context.AfterFunc(ctx, func() { _ = c.Close() })
	defer func() {
		if !unwatch() || !reusable || !p.put(t, c) {
			_ = c.Close() // Nothing more is wanted of it.
		}
	}()
	timestamp, signature, err := r.signature()
	if err != nil {
		return Reply{}, err
	}
	c.written = append(c.written[:0], t.head...)
	for _, part := range [...]string{
		webhooks.HeaderWebhookID, ": ", r.ID, "\r\n", webhooks.HeaderWebhookTimestamp, ": ", timestamp, "\r\n",
		webhooks.HeaderWebhookSignature, ": ", signature, "\r\nContent-Length: ", strconv.Itoa(len(r.Body)), "\r\n\r\n",
	} {
		c.written = append(c.written, part...)
	}
	c.written = append(c.written, r.Body...)

	response, err := c.exchange(deadline) //nolint:bodyclose // Closing the body would read all of it, however long it is.
	switch {
	case err == nil:
	case ctx.Err() != nil:
		return Reply{}, NoReply{ctx.Err()}
	case errors.Is(err, os.ErrDeadlineExceeded):
		return Reply{}, r.timedOut()
	default:
		return Reply{}, NoReply{err}
	}
	reply, ended, err := r.read(response)
	reusable = ended && !response.Close && response.StatusCode >= http.StatusOK && c.replies.Buffered() == 0
	return reply, err
}

// exchange sends the written request, and reads the headers of its final response.
func (c *connection) exchange(deadline time.Time) (*http.Response, error) {
	c.allowed.N = maxHeaders
	err := c.SetDeadline(deadline)
	if err == nil {
		_, err = c.Write(c.written)
	}
	if err == nil {
		_, err = c.replies.Peek(1)
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", errClosed, err)
	}
	for {
		response, err := http.ReadResponse(c.replies, nil)
		switch {
		case c.allowed.N == 0:
			return nil, fmt.Errorf("the reply's headers exceeded %d bytes", maxHeaders)
		case err != nil:
			return nil, err
		case response.StatusCode/100 != 1 || response.StatusCode == http.StatusSwitchingProtocols:
			c.allowed.N = math.MaxInt64
			return response, nil
		}
	}
}

// take returns a URL's target, and an idle connection to it if there is one.
func (p *Pool) take(url string) (*target, *connection) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.target == nil || p.target.url != url {
		p.target = newTarget(url)
		p.closeOldest(len(p.idle))
	}
	if len(p.idle) == 0 {
		return p.target, nil
	}
	c := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return p.target, c
}

// put keeps a connection for a later request, unless the URL has changed.
func (p *Pool) put(t *target, c *connection) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if t != p.target {
		return false
	}
	c.usedAt, p.idle = time.Now(), append(p.idle, c)
	if p.closing == nil {
		p.closing = time.AfterFunc(idleTimeout, p.closeUnused)
	}
	return true
}

func (p *Pool) closeUnused() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if kept := slices.IndexFunc(p.idle, func(c *connection) bool { return time.Since(c.usedAt) < idleTimeout }); kept >= 0 {
		p.closeOldest(kept)
		p.closing.Reset(idleTimeout - time.Since(p.idle[0].usedAt))
		return
	}
	p.closeOldest(len(p.idle))
	p.closing = nil
}

func (p *Pool) closeOldest(n int) {
	for _, c := range p.idle[:n] {
		_ = c.Close() // It has no request under way.
	}
	p.idle = slices.Delete(p.idle, 0, n)
}
