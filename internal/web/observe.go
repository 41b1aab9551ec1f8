package web

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"regexp"
	"runtime/debug"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/pintuan/pintuan/internal/web/limits"
)

const (
	requestIDHeader = "X-Request-Id"
	// hungUp is nginx's status for a caller who did not wait for the reply. That is no fault of the node's.
	hungUp = 499
)

// requestIDPattern limits the ids that a caller or a proxy may choose, because they go into the log.
var requestIDPattern = regexp.MustCompile(`^[\w.:=-]{1,64}$`)

// SetRequestID gives a reply the id that its request has brought, or else a new one.
func SetRequestID(w http.ResponseWriter, r *http.Request) {
	id := r.Header.Get(requestIDHeader)
	if id == "" || !requestIDPattern.MatchString(id) {
		id = rand.Text()
	}
	w.Header().Set(requestIDHeader, id)
}

// RequestID returns the id of the request that w answers.
func RequestID(w http.ResponseWriter) string { return w.Header().Get(requestIDHeader) }

// observe is the middleware that gives each request an id and its deadlines, counts it under its route, and logs why it failed.
func (s *Services) observe() gin.HandlerFunc {
	warnings := rate.NewLimiter(10, 100) // An outage turns every request away, which would flood the log.
	return func(c *gin.Context) {
		began, ctx, w := time.Now(), c.Request.Context(), &writer{ResponseWriter: c.Writer}
		c.Writer, c.Request = w, w.client.watch(w.Unwrap(), c.Request, s.Patience)
		defer w.client.beforeWrite() // The server sends the end of the reply after the handler has returned.
		defer w.endTurn()
		SetRequestID(w, c.Request)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		c.Next()

		route, status := c.Request.Pattern, w.Status()
		switch {
		case status == http.StatusServiceUnavailable && ctx.Err() != nil:
			status = hungUp
		case w.cause == nil:
		case status != http.StatusServiceUnavailable:
			s.Log.Error("request failed", "request_id", RequestID(w), "route", route, "error", w.cause)
		case warnings.Allow():
			s.Log.Warn("request turned away", "request_id", RequestID(w), "route", route, "error", w.cause)
		}
		s.Metrics.Served(route, status, time.Since(began))
	}
}

// Failed records for the log why a request has failed, when that is not the caller's fault.
func Failed(w http.ResponseWriter, cause error) {
	if w, ok := w.(*writer); ok {
		w.cause = cause
	}
}

func answerPanic(c *gin.Context, value any) {
	c.Abort()
	cause := fmt.Errorf("panic: %v\n%s", value, debug.Stack())
	if c.Writer.Written() {
		Failed(c.Writer, cause)
		breakOff(c.Writer)
		return
	}
	WriteProblem(c.Writer, cause)
}

// writer is the Writer of every [gin.Context].
type writer struct {
	gin.ResponseWriter
	client client
	cause  error
	// leave is set while the request has a turn, and pass once it has places. See [Services.AwaitTurn].
	leave func()
	pass  *limits.Pass
}

func (w *writer) Write(body []byte) (written int, err error) {
	w.endTurn()
	for {
		began := w.client.beforeWrite()
		n, err := w.ResponseWriter.Write(body[written:min(written+piece, len(body))])
		w.client.afterWrite(began)
		if written += n; err != nil || written == len(body) {
			return written, err
		}
	}
}

func (w *writer) WriteString(body string) (int, error) { return w.Write([]byte(body)) }

func (w *writer) WriteHeader(status int) {
	if w.Written() { // gin would ignore the status too, but print a warning.
		return
	}
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "2")
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap returns the writer under gin's, on which [http.ResponseController] sets deadlines.
func (w *writer) Unwrap() http.ResponseWriter {
	return w.ResponseWriter.(interface{ Unwrap() http.ResponseWriter }).Unwrap()
}

// FlushError is for [http.ResponseController]. gin's Flush does nothing if an embedding program has wrapped the writer.
func (w *writer) FlushError() error {
	w.WriteHeaderNow()
	defer w.client.afterWrite(w.client.beforeWrite())
	return w.client.connection.Flush()
}
