package signed_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/notify/signed"
)

type usedKey struct{}

// closing starts a server that answers one request on each connection, and gives any later one to end.
// To a client, that looks like an idle connection which is closed just as it is used.
func closing(t *testing.T, end http.HandlerFunc) (server *httptest.Server, answered *atomic.Int64) {
	answered = new(atomic.Int64)
	server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); r.Context().Value(usedKey{}).(*atomic.Bool).Swap(true) {
			end(w, r)
		} else if assert.Equal(t, "{}", string(body)) {
			answered.Add(1)
		}
	}))
	server.Config.ConnContext = func(ctx context.Context, _ net.Conn) context.Context {
		return context.WithValue(ctx, usedKey{}, new(atomic.Bool))
	}
	server.Start()
	t.Cleanup(server.Close)
	return server, answered
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func TestAConnectionThatIsClosedAsItIsUsedFailsNoSignedRequest(t *testing.T) {
	for name, end := range map[string]http.HandlerFunc{
		"a close": hangUp,
		"a reset": func(w http.ResponseWriter, _ *http.Request) {
			if socket, _, err := http.NewResponseController(w).Hijack(); assert.NoError(t, err) {
				assert.NoError(t, errors.Join(socket.(*net.TCPConn).SetLinger(0), socket.Close()))
			}
		},
		"a 408": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Connection", "close")
			w.WriteHeader(http.StatusRequestTimeout)
		},
	} {
		for _, post := range []func(context.Context, signed.Request) (signed.Reply, error){signed.NewClient().Post, signed.NewPool(1).Post} {
			server, answered := closing(t, end)
			for range 3 {
				_, err := post(t.Context(), to(server.URL))
				require.NoError(t, err, name)
			}
			require.EqualValues(t, 3, answered.Load(), name)
		}
	}
}

func TestARequestThatFailsOnANewConnectionIsNotSentAgain(t *testing.T) {
	server, opened := counting(t, hangUp)
	_, err := signed.NewClient().Post(t.Context(), to(server.URL))
	require.ErrorAs(t, err, new(signed.NoReply))
	require.EqualValues(t, 1, opened.Load())
}

func TestAReceiverThatDiesWithARequestMayHaveGotIt(t *testing.T) {
	var server *httptest.Server
	server, _ = closing(t, func(w http.ResponseWriter, r *http.Request) {
		_ = server.Listener.Close()
		hangUp(w, r)
	})
	client := signed.NewClient()
	_, err := client.Post(t.Context(), to(server.URL))
	require.NoError(t, err)
	for err == nil { // On a busy machine, the client may not keep its first connection.
		_, err = client.Post(t.Context(), to(server.URL))
	}
	noReply, silent := errors.AsType[signed.NoReply](err)
	require.True(t, silent && noReply.Connected(), "%v", err)
}

func TestAnUnsignedRequestIsNeverSentTwiceAndItsConnectionIsNotKeptLong(t *testing.T) {
	var calls, open atomic.Int64
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 2 {
			hangUp(w, r)
		}
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		open.Add(map[http.ConnState]int64{http.StateNew: +1, http.StateClosed: -1}[state])
	}
	server.Start()
	defer server.Close()
	client, request := signed.NewClient(), to(server.URL)
	request.Secrets = nil
	for i := range 3 {
		_, err := client.Post(t.Context(), request)
		require.Equal(t, i == 1, err != nil, "%v", err)
	}
	require.EqualValues(t, 3, calls.Load())
	require.Eventually(t, func() bool { return open.Load() == 0 }, 30*time.Second, 10*time.Millisecond, "a signed request's is kept for a minute")
}
