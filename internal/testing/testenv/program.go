package testenv

import (
	"fmt"
	"os/exec"
	"path"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Build puts programs of this module, such as "cmd/pintuan", into a new folder, and returns that folder.
// They are built with the flags in GOFLAGS, which under `make test` turn on the race detector.
func Build(t testing.TB, programs ...string) (dir string) {
	t.Helper()
	Slow(t)
	dir = t.TempDir()
	require.NoError(t, BuildIn(dir, programs...))
	return dir
}

// BuildIn is [Build] for a folder that several tests share.
func BuildIn(dir string, programs ...string) error {
	for _, program := range programs {
		// Unlike `go build`, `go run` keeps what it has linked in Go's cache, so a program is linked once for all packages.
		build := exec.Command("go", "run", "-exec", "cp", "github.com/pintuan/pintuan/"+program, filepath.Join(dir, path.Base(program)))
		if said, err := build.CombinedOutput(); err != nil {
			return fmt.Errorf("build %s: %w\n%s", program, err, said)
		}
	}
	return nil
}
