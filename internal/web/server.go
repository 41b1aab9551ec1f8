package web

import (
	"bytes"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
)

const (
	maxHeaderBytes = 64 << 10
	// maxHeaderLines is needed besides, because 64 KiB of tiny headers take over a megabyte once they are parsed.
	maxHeaderLines = 200
)

// Server is an [http.Server] that limits what a handler cannot: a request's headers, and idle connections.
type Server struct{ *http.Server }

// NewServer returns a server of a handler.
func NewServer(handler http.Handler, log *slog.Logger) Server {
	var p Patience
	return Server{&http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes, IdleTimeout: p.times(idle), ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		// These cover the headers, and the requests that reach no route, such as "OPTIONS *". Routes set their own deadlines.
		ReadTimeout: p.times(silence), WriteTimeout: p.times(replyPause),
		ConnState: func(conn net.Conn, state http.ConnState) {
			if conn, ok := conn.(*lineCounter); ok {
				conn.lines.Store(0)
				conn.inHeaders.Store(state == http.StateNew || state == http.StateIdle)
			}
		},
	}}
}

// ListenAndServe calls [Server.Serve] on the TCP address in Addr.
func (s Server) ListenAndServe() error {
	listener, err := net.Listen("tcp", s.Addr)
	if err != nil {
		return err
	}
	return s.Serve(listener)
}

// Serve is [http.Server.Serve], with a limit on the number of a request's headers.
func (s Server) Serve(listener net.Listener) error { return s.Server.Serve(countingListener{listener}) }

type countingListener struct{ net.Listener }

func (l countingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if tcp, ok := conn.(*net.TCPConn); ok {
		return &lineCounter{TCPConn: tcp}, err
	}
	return conn, err
}

// lineCounter is a connection that stops reading a request's headers once they have too many lines.
type lineCounter struct {
	*net.TCPConn
	inHeaders atomic.Bool
	lines     atomic.Int64
}

// Read judges the lines of the earlier reads only. They were all headers if the server wants more, whereas this read may reach the body.
func (c *lineCounter) Read(p []byte) (int, error) {
	if c.lines.Load() > maxHeaderLines {
		return 0, errors.New("too many headers")
	}
	n, err := c.TCPConn.Read(p)
	if c.inHeaders.Load() {
		c.lines.Add(int64(bytes.Count(p[:n], []byte("\n"))))
	}
	return n, err
}
