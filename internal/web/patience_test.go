package web_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/metrics"
	"github.com/pintuan/pintuan/internal/web"
)

// pipes is a listener whose connections are in memory, so that they keep the time of a synctest bubble.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	if conn, open := <-p; open {
		return conn, nil
	}
	return nil, net.ErrClosed
}

func (p pipes) Close() error { close(p); return nil }
func (pipes) Addr() net.Addr { return &net.UnixAddr{} }

const longReply = 1 << 20

// sampleRoutes has a route for each way in which a handler waits.
func sampleRoutes() http.Handler {
	services := web.Services{Metrics: metrics.New(), Log: slog.New(slog.DiscardHandler)}
	return web.NewHandler(services, func(root web.Group, _ web.Services) {
		read := func(c *gin.Context) {
			n, err := io.Copy(io.Discard, c.Request.Body)
			c.String(http.StatusOK, "%d bytes, whole: %t", n, err == nil)
		}
		root.Handle("POST /read", read)
		root.Handle("POST /upload", func(c *gin.Context) { web.AllowUpload(c.Writer) }, read)
		root.Handle("POST /ignore", func(*gin.Context) {})
		root.Handle("POST /close", func(c *gin.Context) { _ = c.Request.Body.Close() })
		root.Handle("POST /long", func(c *gin.Context) { _, _ = c.Writer.WriteString(strings.Repeat("x", longReply)) })
		root.Handle("POST /work", func(c *gin.Context) {
			time.Sleep(time.Hour)
			body, _ := io.ReadAll(c.Request.Body)
			time.Sleep(time.Hour)
			_, _ = c.Writer.Write(body)
			_ = http.NewResponseController(c.Writer).Flush()
			time.Sleep(time.Hour)
			fmt.Fprint(c.Writer, " ", c.Request.Context().Err())
			time.Sleep(time.Hour)
		})
	})
}

// converse runs a client of the server, with the real limits and a fake clock. The client can ask when the server hung up.
func converse(t *testing.T, client func(t *testing.T, conn net.Conn, closedAfter func() time.Duration)) {
	handler := sampleRoutes()
	synctest.Test(t, func(t *testing.T) {
		server, listener, began, closed := web.NewServer(handler, slog.Default()), make(pipes), time.Now(), make(chan time.Duration, 1)
		server.ConnState = func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				closed <- time.Since(began)
			}
		}
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		near, far := net.Pipe()
		listener <- far
		client(t, near, func() time.Duration { return <-closed })
		_ = near.Close()
		time.Sleep(time.Minute) // The client's goroutines end.
	})
}

func head(request, header string) string {
	return request + " HTTP/1.1\r\nHost: pintuan\r\n" + header + "\r\n\r\n"
}

func TestAClientThatStallsOrTricklesIsDroppedAtTheStatedTime(t *testing.T) {
	const length, chunked, second = "Content-Length: 100", "Transfer-Encoding: chunked", time.Second
	for name, c := range map[string]struct {
		first, trickle string
		want           time.Duration
	}{
		"nothing":                  {"", "", 10 * second},
		"half the headers":         {"POST /read HTTP/1.1\r\n", "", 10 * second},
		"trickled headers":         {"POST /read HTTP/1.1\r\n", "A: b\r\n", 10 * second},
		"half a body":              {head("POST /read", length) + "x", "", 10 * second},
		"half a chunk":             {head("POST /read", chunked) + "ff\r\nx", "", 10 * second},
		"half an upload":           {head("POST /upload", length) + "x", "", 10 * second},
		"a trickled body":          {head("POST /read", length), "x", 30 * second},
		"trickled chunks":          {head("POST /read", chunked), "1\r\nx\r\n", 30 * second},
		"a trickled upload":        {head("POST /upload", length), "x", 300 * second},
		"a body that is ignored":   {head("POST /ignore", length), "x", 10 * second},
		"a body that is closed":    {head("POST /close", length), "x", 10 * second},
		"a body and a long reply":  {head("POST /long", length), "x", 10 * second},
		"a body after a 100":       {head("POST /read", length+"\r\nExpect: 100-continue"), "", 10 * second},
		"a body with no 100":       {head("POST /ignore", length+"\r\nExpect: 100-continue"), "", 10 * second},
		"an unknown expectation":   {head("POST /read", length+"\r\nExpect: much"), "x", 10 * second},
		"a request to no route":    {head("OPTIONS *", length), "x", 10 * second},
		"idleness after a request": {head("POST /read", "Content-Length: 0"), "", 120 * second},
		"half of the next request": {head("POST /read", "Content-Length: 0") + "POST /", "", 10 * second},
	} {
		t.Run(name, func(t *testing.T) {
			converse(t, func(t *testing.T, conn net.Conn, closedAfter func() time.Duration) {
				go func() { _, _ = io.Copy(io.Discard, conn) }()
				go func() {
					for _, err := io.WriteString(conn, c.first); err == nil && c.trickle != ""; _, err = io.WriteString(conn, c.trickle) {
						time.Sleep(7 * second)
					}
				}()
				assert.InDelta(t, c.want.Seconds(), closedAfter().Seconds(), 0.5) // The server lingers for that long before some closes.
			})
		})
	}
}

func TestAClientThatStallsOrTricklesItsReadingIsDroppedAtTheStatedTime(t *testing.T) {
	for name, c := range map[string]struct {
		path      string
		perSecond int64
		want      time.Duration
	}{
		"a short reply": {"/read", 0, 30 * time.Second}, "a long reply": {"/long", 0, 30 * time.Second}, "a trickle": {"/long", 2 << 10, 5 * time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			converse(t, func(t *testing.T, conn net.Conn, closedAfter func() time.Duration) {
				_, err := io.WriteString(conn, head("POST "+c.path, "Content-Length: 0"))
				require.NoError(t, err)
				go func() {
					for ; err == nil && c.perSecond > 0; time.Sleep(time.Second) {
						_, err = io.CopyN(io.Discard, conn, c.perSecond)
					}
				}()
				assert.Equal(t, c.want, closedAfter())
			})
		})
	}
}

func TestASlowUploadASlowDownloadAndLongWorkAllFinishOnOneConnection(t *testing.T) {
	converse(t, func(t *testing.T, conn net.Conn, _ func() time.Duration) {
		ask := func(path string, size int, body, replies io.Reader) string {
			_, err := io.Copy(conn, io.MultiReader(strings.NewReader(head("POST "+path, fmt.Sprint("Content-Length: ", size))), body))
			require.NoError(t, err)
			reply, err := http.ReadResponse(bufio.NewReader(replies), nil)
			require.NoError(t, err)
			defer reply.Body.Close()
			text, err := io.ReadAll(reply.Body)
			require.NoError(t, err)
			return string(text)
		}
		assert.Equal(t, "1048576 bytes, whole: true", ask("/upload", 1<<20, slowly{strings.NewReader(strings.Repeat("x", 1<<20))}, conn))
		assert.Len(t, ask("/long", 0, http.NoBody, slowly{conn}), longReply)
		assert.Equal(t, "done <nil>", ask("/work", 4, strings.NewReader("done"), conn))
		assert.Equal(t, " <nil>", ask("/work", 0, http.NoBody, conn))
	})
}

// slowly takes a second for each 4 KiB that it reads.
type slowly struct{ io.Reader }

func (s slowly) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p[:min(len(p), 4<<10)])
	time.Sleep(time.Duration(n) * time.Second / (4 << 10))
	return n, err
}

// A program that embeds the service may serve it over HTTP/2, whose deadlines end a request even while nothing waits.
func TestOverHTTP2AStalledBodyIsEndedAndLongWorkIsNot(t *testing.T) {
	handler := sampleRoutes()
	synctest.Test(t, func(t *testing.T) {
		var protocols http.Protocols
		protocols.SetUnencryptedHTTP2(true)
		server, listener := web.NewServer(handler, slog.Default()), make(pipes)
		server.Protocols = &protocols
		go func() { _ = server.Serve(listener) }()
		defer server.Close()
		client := http.Client{Transport: &http.Transport{Protocols: &protocols, DialContext: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			listener <- far
			return near, nil
		}}}
		ask := func(path string, body io.Reader) string {
			reply, err := client.Post("http://pintuan"+path, "text/plain", body)
			require.NoError(t, err)
			defer reply.Body.Close()
			text, err := io.ReadAll(reply.Body)
			require.NoError(t, err)
			return reply.Proto + " " + string(text)
		}
		assert.Equal(t, "HTTP/2.0 done <nil>", ask("/work", strings.NewReader("done")))
		stalled, sender := io.Pipe()
		defer sender.Close()
		began := time.Now()
		assert.Equal(t, "HTTP/2.0 0 bytes, whole: false", ask("/read", stalled))
		assert.Equal(t, 10*time.Second, time.Since(began))
	})
}
