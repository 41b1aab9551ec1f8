package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// asProgram is the variable that makes the test binary run the example, which saves linking it a second time.
const asProgram = "TEST_RUN_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
		return
	}
	m.Run()
}

// Another module can use nothing internal.
func TestTheExampleCompilesInAnotherModule(t *testing.T) {
	testenv.Slow(t)
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	for _, path := range []string{"main.go", "../../go.mod", "../../go.sum"} { // the same versions, so that it needs no network
		content, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, filepath.Base(path)), content, 0o600))
	}
	const pintuan = "github.com/pintuan/pintuan"
	for _, args := range [][]string{
		{"mod", "edit", "-module", "shop.example/shop", "-require", pintuan + "@v0.0.0", "-replace", pintuan + "=" + root},
		{"list", "-export"}, // compiles without linking
	} {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		said, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", said)
	}
}

func TestAProgramEmbedsTheService(t *testing.T) {
	testenv.Slow(t)
	program, err := os.Executable()
	require.NoError(t, err)
	store := testenv.SQLite(t)
	for _, says := range []string{"Mailing the regulars about campaign 1", "on sale already, in campaign 1"} {
		var out testenv.Output
		cmd := exec.CommandContext(t.Context(), program)
		cmd.Env = []string{asProgram + "=1", "PINTUAN_LISTEN=127.0.0.1:0", "PINTUAN_ADMIN_KEY=" + apptest.AdminKey, "PINTUAN_SQLITE_PATH=" + store.SQLitePath}
		cmd.Stdout, cmd.Stderr = &out, t.Output()
		require.NoError(t, cmd.Start())
		testenv.Until(t, "it says "+says, func() bool {
			return strings.Contains(out.String(), says) && strings.Contains(out.String(), "Listening")
		})

		admin := apptest.Dial(t, regexp.MustCompile(`http://(\S+)`).FindStringSubmatch(out.String())[1])
		testenv.Until(t, "the campaign sells", func() bool { return admin.Promotion(1).State == promotion.Selling })
		testenv.Until(t, "the mail is done", func() bool { return len(apptest.All[events.Task](admin, "/tasks?executor=shop:mail&state=DONE")) == 1 })
		assert.Contains(t, admin.Do("GET //sign-in").Body.String(), "<form")
		require.NoError(t, cmd.Process.Signal(os.Interrupt))
		require.NoError(t, cmd.Wait())
	}
}
