package signed_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func to(url string) signed.Request {
	return signed.Request{URL: url, Secrets: []string{signed.NewSecret()}, ID: "1", Body: []byte("{}"), Timeout: testenv.Timeout}
}

// counting starts a server that counts its connections.
func counting(t *testing.T, receiver http.HandlerFunc) (*httptest.Server, *atomic.Int64) {
	var opened atomic.Int64
	server := httptest.NewUnstartedServer(receiver)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			opened.Add(1)
		}
	}
	server.Start()
	t.Cleanup(server.Close)
	return server, &opened
}

func TestAPoolUsesAConnectionAgainUnlessTheReplyRulesThatOut(t *testing.T) {
	for name, c := range map[string]struct {
		receiver    http.HandlerFunc
		connections int64
	}{
		"no body":     {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusNoContent) }, 1},
		"chunks":      {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 5000)) }, 1},
		"early hints": {func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusEarlyHints) }, 1},
		"a long body": {func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(make([]byte, 100<<10)) }, 3},
		"a close":     {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Connection", "close") }, 3},
	} {
		server, opened := counting(t, c.receiver)
		pool := signed.NewPool(1)
		for range 3 {
			_, err := pool.Post(t.Context(), to(server.URL))
			require.NoError(t, err, name)
		}
		require.Equal(t, c.connections, opened.Load(), name)
	}
}

func TestAnIdleConnectionThatTheReceiverHasClosedFailsNoRequest(t *testing.T) {
	server, opened := counting(t, func(http.ResponseWriter, *http.Request) {})
	pool := signed.NewPool(1)
	for range 2 {
		_, err := pool.Post(t.Context(), to(server.URL))
		require.NoError(t, err)
		server.CloseClientConnections()
	}
	require.EqualValues(t, 2, opened.Load())
}

func TestAPoolFollowsAChangeOfURLAndSendsWhatTheClientWould(t *testing.T) {
	pool := signed.NewPool(1)
	for _, name := range []string{"first", "second"} {
		server, _ := counting(t, func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = io.WriteString(w, strings.Join([]string{
				name, r.Method, r.Host, r.RequestURI, r.UserAgent(), r.Header.Get("Authorization"), r.Header.Get("Content-Type"), r.Header.Get("Webhook-Id"), string(body),
			}, " "))
		})
		request := to(strings.Replace(server.URL, "//", "//shop:p%40ss@", 1) + "/拼 团/a%2Fb?x=1#part")
		want, err := signed.NewClient().Post(t.Context(), request)
		require.NoError(t, err)
		got, err := pool.Post(t.Context(), request)
		require.NoError(t, err)
		require.Equal(t, string(want.Body), string(got.Body))
	}
}

func TestAPoolChecksTheCertificateOfAnHTTPSReceiver(t *testing.T) {
	server := httptest.NewTLSServer(http.NotFoundHandler())
	defer server.Close()
	_, err := signed.NewPool(1).Post(t.Context(), to(server.URL))
	require.ErrorContains(t, err, "certificate")
}

func TestAPoolsRequestEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server, _ := counting(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
	})
	_, err := signed.NewPool(1).Post(ctx, to(server.URL))
	require.EqualError(t, err, context.Canceled.Error())
}

func TestWhatComesOnAnIdleConnectionIsNoReplyToTheNextRequest(t *testing.T) {
	taken := make(chan net.Conn, 1)
	var calls atomic.Int64
	const success = "HTTP/1.1 204 No Content\r\n\r\n"
	server, _ := counting(t, func(w http.ResponseWriter, r *http.Request) {
		if _, _ = io.Copy(io.Discard, r.Body); calls.Add(1) > 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else if socket, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
			_, _ = io.WriteString(socket, success)
			taken <- socket
		}
	})
	pool := signed.NewPool(1)
	_, err := pool.Post(t.Context(), to(server.URL))
	require.NoError(t, err)
	socket := testenv.Receive(t, taken)
	defer socket.Close()
	_, err = io.WriteString(socket, "-"+success) // HasUnread takes the first byte.
	require.NoError(t, err)
	testenv.Until(t, "the second success has arrived", pool.HasUnread)

	_, err = pool.Post(t.Context(), to(server.URL))
	require.EqualError(t, err, "HTTP 503")
}

func TestARequestWhoseTimeEndsBeforeItConnectsHasTimedOut(t *testing.T) {
	server, _ := counting(t, func(http.ResponseWriter, *http.Request) {})
	request := to(server.URL)
	request.Timeout = 0
	_, err := signed.NewPool(1).Post(t.Context(), request)
	require.EqualError(t, err, "no reply within 0s")
}
