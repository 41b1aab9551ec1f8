package pintuan_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan"
	"github.com/pintuan/pintuan/config"
)

func TestOpenNamesEachSettingThatIsBadOrLacksItsDefault(t *testing.T) {
	_, err := pintuan.Open(t.Context(), config.Config{AdminKey: "short"})
	require.ErrorContains(t, err, "Retention is not set")
	require.ErrorContains(t, err, "AdminKey must have 24 characters")
}

// Libraries for tracing wrap the default transport.
func TestOpenWorksInAProgramThatHasReplacedTheDefaultTransport(t *testing.T) {
	original := http.DefaultTransport
	http.DefaultTransport = struct{ http.RoundTripper }{original}
	defer func() { http.DefaultTransport = original }()

	cfg, err := config.Load(map[string]string{"sqlite-path": filepath.Join(t.TempDir(), "pintuan.db")}, nil)
	require.NoError(t, err)
	service, err := pintuan.Open(t.Context(), cfg)
	require.NoError(t, err)
	require.NoError(t, service.Close())
}

func TestTheServerOfAProgramLimitsHeaders(t *testing.T) {
	cfg, err := config.Load(map[string]string{"sqlite-path": filepath.Join(t.TempDir(), "pintuan.db")}, nil)
	require.NoError(t, err)
	service, err := pintuan.Open(t.Context(), cfg)
	require.NoError(t, err)
	defer service.Close()
	server := service.Server()
	require.Equal(t, cfg.Listen, server.Addr)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	go func() { _ = server.Serve(listener) }()
	defer server.Close()

	// The requests share a connection until one is refused. Their bodies have many lines, which are no headers.
	for _, c := range []struct{ headers, size, status int }{
		{190, 100, http.StatusOK}, {190, 100, http.StatusOK}, {1, 63 << 10, http.StatusOK}, {2000, 1, http.StatusBadRequest},
		{2000, 1, http.StatusBadRequest}, {1, 70 << 10, http.StatusRequestHeaderFieldsTooLarge},
	} {
		body := strings.NewReader(strings.Repeat("\n", 10_000))
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+listener.Addr().String()+"/healthz", body)
		require.NoError(t, err)
		for i := range c.headers {
			request.Header.Set(fmt.Sprint("X-", i), strings.Repeat("x", c.size))
		}
		reply, err := http.DefaultClient.Do(request)
		if err != nil && c.status != http.StatusOK { // The server's close may overtake its refusal.
			continue
		}
		require.NoError(t, err)
		_, _ = io.Copy(io.Discard, reply.Body)
		require.NoError(t, reply.Body.Close())
		require.Equal(t, c.status, reply.StatusCode, "%+v", c)
	}
}
