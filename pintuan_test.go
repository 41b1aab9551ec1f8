package pintuan_test

import (
	"net/http"
	"net/http/httptest"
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
	server := httptest.NewUnstartedServer(nil)
	server.Config = service.Server()
	require.Equal(t, cfg.Listen, server.Config.Addr)
	server.Start()
	defer server.Close()

	for size, status := range map[int]int{63 << 10: http.StatusOK, 80 << 10: http.StatusRequestHeaderFieldsTooLarge} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+"/healthz", nil)
		require.NoError(t, err)
		request.Header.Set("Cookie", strings.Repeat("x", size))
		reply, err := server.Client().Do(request)
		require.NoError(t, err)
		require.NoError(t, reply.Body.Close())
		require.Equal(t, status, reply.StatusCode)
	}
}
