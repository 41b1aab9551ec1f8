package compat

import (
	"bytes"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

var update = flag.Bool("update", false, "rewrite docs/openapi.json")

const document = "../../../docs/openapi.json"

func TestMain(m *testing.M) { testenv.Main(m) }

func TestTheOpenAPIDocumentIsTheOneServed(t *testing.T) {
	reply := apptest.New(t, testenv.SQLite(t)).Do("GET //openapi.json").Is(http.StatusOK)
	var served bytes.Buffer
	require.NoError(t, json.Indent(&served, bytes.TrimSpace(reply.Body.Bytes()), "", "  "))
	served.WriteByte('\n')
	if *update {
		require.NoError(t, os.WriteFile(document, served.Bytes(), 0o644))
	}
	if read(t, document) != served.String() {
		t.Error("The API differs from docs/openapi.json. Run `go test ./internal/testing/compat -run OpenAPI -update`, and review the diff.")
	}
}

func read(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}
