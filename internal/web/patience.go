package web

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"time"
)

// Patience is how long a node waits for a client that has gone silent in the middle of a request.
// Every other limit on a slow client is a multiple of it. Only tests set one. The zero value means 10 s.
type Patience time.Duration

// These limits are multiples of a [Patience]. Only the time spent waiting for the client counts.
const (
	silence     = 1
	wholeBody   = 3
	wholeUpload = 30
	// A reader gets longer than a sender, because a socket takes no more until much of its buffer is free.
	replyPause = 3
	wholeReply = 30
	idle       = 12
)

// piece is the most that is read or written under one deadline, so that a client who is slow does not pass for silent.
const piece = 32 << 10

func (p Patience) times(n time.Duration) time.Duration {
	return n * cmp.Or(time.Duration(p), 10*time.Second)
}

// client puts a deadline on each wait for the client of a request. A context cannot end such a wait.
//
// It clears the deadline after each wait, because an HTTP/2 server ends a request at its deadline even if nothing is waiting.
// It ignores the errors of setting one, which only say that there is no connection.
type client struct {
	connection *http.ResponseController
	patience   Patience
	// body is nil once the body needs no more deadlines.
	body io.Reader
	// bodyLeft and replyLeft are how much longer the node will wait in all.
	bodyLeft, replyLeft time.Duration
}

// watch takes over the deadlines of a request. It returns the request with a body that is read under them.
func (c *client) watch(w http.ResponseWriter, r *http.Request, p Patience) *http.Request {
	*c = client{connection: http.NewResponseController(w), patience: p, bodyLeft: p.times(wholeBody), replyLeft: p.times(wholeReply)}
	_ = c.connection.SetWriteDeadline(time.Time{})
	if r.Body == nil || r.Body == http.NoBody {
		return r
	}
	_ = c.connection.SetReadDeadline(time.Time{})
	c.body = r.Body
	r = r.WithContext(r.Context()) // The server looks at the body of its own request to see what is left of it.
	r.Body = watchedBody{r.Body, c}
	return r
}

type watchedBody struct {
	io.Reader
	client *client
}

func (b watchedBody) Read(p []byte) (int, error) {
	c := b.client
	if c.body == nil {
		return b.Reader.Read(p)
	}
	began := time.Now()
	_ = c.connection.SetReadDeadline(began.Add(min(c.patience.times(silence), c.bodyLeft)))
	n, err := b.Reader.Read(p[:min(len(p), piece)])
	c.bodyLeft -= time.Since(began)
	if err != nil {
		c.body = nil
	}
	if err == nil || errors.Is(err, io.EOF) { // After a failure the deadline stays, so that the server does not wait again.
		_ = c.connection.SetReadDeadline(time.Time{})
	}
	return n, err
}

// Close leaves the body to the server. The body's own Close would wait for the rest of it, with no deadline.
func (watchedBody) Close() error { return nil }

// beforeWrite sets the deadlines for a write. The server reads what is left of a body before it sends the reply.
func (c *client) beforeWrite() (now time.Time) {
	now = time.Now()
	if c.body != nil {
		_ = c.connection.SetReadDeadline(now.Add(min(c.patience.times(silence), c.bodyLeft)))
		c.body = nil
	}
	_ = c.connection.SetWriteDeadline(now.Add(min(c.patience.times(replyPause), c.replyLeft)))
	return now
}

func (c *client) afterWrite(began time.Time) {
	c.replyLeft -= time.Since(began)
	_ = c.connection.SetWriteDeadline(time.Time{})
}

// AllowUpload gives the client the time that a large file needs. Call it before the body is read.
func AllowUpload(w http.ResponseWriter) {
	c := &w.(*writer).client
	c.bodyLeft = c.patience.times(wholeUpload)
}

// breakOff makes the client see that a reply which has begun is incomplete.
func breakOff(w http.ResponseWriter) { w.(*writer).client.replyLeft = -time.Hour }
