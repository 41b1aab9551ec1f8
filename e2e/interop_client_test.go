//go:build interop

package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// maven allows one build at a time, since they share the local repository.
var maven = make(chan struct{}, 1)

// compile builds a copy of one of the projects in java/, and returns its class path.
func compile(t *testing.T, project string, properties ...string) string {
	maven <- struct{}{}
	defer func() { <-maven }()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(filepath.Join("java", project))))
	build := exec.CommandContext(t.Context(), "mvn", "-B", "-q", "compile", "dependency:build-classpath", "-Dmdep.outputFile=libraries")
	for _, property := range properties {
		build.Args = append(build.Args, "-D"+property)
	}
	build.Dir = dir
	said, err := build.CombinedOutput()
	require.NoError(t, err, "%s", said)
	libraries, err := os.ReadFile(filepath.Join(dir, "libraries"))
	require.NoError(t, err)
	return filepath.Join(dir, "target", "classes") + string(filepath.ListSeparator) + string(libraries)
}

func java(t *testing.T, classPath string, args ...string) *process {
	return launch(t, nil, "", append([]string{"java", "-Dfile.encoding=UTF-8", "-XX:TieredStopAtLevel=1", "-Xmx256m", "-cp", classPath}, args...)...)
}

func TestInteropAGeneratedClientRunsAWholeSaleOnALaterReleaseWithMoreFields(t *testing.T) {
	t.Parallel()
	document, err := filepath.Abs("../docs/openapi.json")
	require.NoError(t, err)
	classPath := compile(t, "client", "openapi="+document)
	s := newSite(t, testenv.MySQL(t))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: s.serve().address})
	proxy.ModifyResponse = func(reply *http.Response) error {
		if !strings.Contains(reply.Header.Get("Content-Type"), "json") {
			return nil
		}
		body, err := io.ReadAll(reply.Body)
		for _, first := range []string{`{"id":`, `{"items":`, `{"sku":`, `{"name":`, `{"order_no":`, `{"status":`} {
			body = bytes.ReplaceAll(body, []byte(first), []byte(`{"added_later":[1],`+first[1:]))
		}
		reply.Header.Del("Content-Length")
		reply.Body = io.NopCloser(bytes.NewReader(body))
		return err
	}
	later, shop := httptest.NewServer(proxy), httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer later.Close()
	defer shop.Close()
	require.Equal(t, "sold", java(t, classPath, "Sale", later.URL, apptest.AdminKey, shop.URL).succeeds())
	s.sound()
}
