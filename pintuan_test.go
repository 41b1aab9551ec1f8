package pintuan_test

import (
	"net/http"
	"path/filepath"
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
