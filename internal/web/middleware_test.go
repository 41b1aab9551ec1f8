package web_test

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/internal/web"
)

// engineWith returns an engine whose only route is "POST /test", and its log.
func engineWith(t *testing.T, handler gin.HandlerFunc) (http.Handler, *bytes.Buffer) {
	services, log := apptest.New(t, testenv.SQLite(t)).Services, new(bytes.Buffer)
	services.Log = slog.New(slog.NewTextHandler(log, nil))
	return web.NewHandler(services, func(root web.Group, _ web.Services) { root.Handle("POST /test", handler) }), log
}

// wrapped is a writer as an embedding program's middleware may make it. It has no Flush of its own.
type wrapped struct{ http.ResponseWriter }

func (w wrapped) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// post sends a request to such an engine over a real connection.
func post(t *testing.T, handler gin.HandlerFunc) *http.Response {
	engine, _ := engineWith(t, handler)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { engine.ServeHTTP(wrapped{w}, r) }))
	t.Cleanup(server.Close)
	server.Client().Timeout = time.Minute
	reply, err := server.Client().Post(server.URL+"/test", "text/plain", nil)
	require.NoError(t, err)
	return reply
}

func TestAFlushReachesTheClientBeforeTheHandlerEnds(t *testing.T) {
	t.Parallel()
	reply := post(t, func(c *gin.Context) {
		c.Status(http.StatusAccepted)
		assert.NoError(t, http.NewResponseController(c.Writer).Flush())
		<-c.Request.Context().Done()
	})
	defer reply.Body.Close()
	assert.Equal(t, http.StatusAccepted, reply.StatusCode)
}

func TestAPanicIsLoggedAndNotShown(t *testing.T) {
	t.Parallel()
	engine, log := engineWith(t, func(*gin.Context) { panic("a secret") })
	reply := httptest.NewRecorder()
	engine.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/test", nil))
	assert.Equal(t, http.StatusInternalServerError, reply.Code)
	assert.Contains(t, reply.Body.String(), `"code":"internal"`)
	assert.NotContains(t, reply.Body.String(), "a secret")
	for _, logged := range []string{"a secret", "middleware_test.go", `route="POST /test"`, "request_id=" + web.RequestID(reply)} {
		assert.Contains(t, log.String(), logged)
	}
}

func TestAPanicBreaksOffAReplyThatHasBegun(t *testing.T) {
	t.Parallel()
	reply := post(t, func(c *gin.Context) {
		c.String(http.StatusOK, "the first half")
		assert.NoError(t, http.NewResponseController(c.Writer).Flush())
		panic("no second half")
	})
	defer reply.Body.Close()
	_, err := io.ReadAll(reply.Body)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
}

func TestEveryReplyOf503SaysWhenToTryAgain(t *testing.T) {
	t.Parallel()
	reply := apptest.New(t, testenv.SQLite(t)).Do("GET //readyz").Is(http.StatusServiceUnavailable)
	assert.Equal(t, "2", reply.Header().Get("Retry-After"))
}

func TestACallerCannotChooseItsAddress(t *testing.T) {
	t.Parallel()
	engine, _ := engineWith(t, func(c *gin.Context) { c.String(http.StatusOK, "%s %s", c.ClientIP(), c.Request.RemoteAddr) })
	request, reply := httptest.NewRequest(http.MethodPost, "/test", nil), httptest.NewRecorder()
	request.Header.Set("X-Forwarded-For", "203.0.113.9")
	request.Header.Set("X-Real-IP", "203.0.113.9")
	engine.ServeHTTP(reply, request)
	assert.Equal(t, "192.0.2.1 192.0.2.1:1234", reply.Body.String())
}
