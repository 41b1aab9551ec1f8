package manual

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/restore"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

// read returns a file of the repository.
func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile("../../../" + path)
	require.NoError(t, err)
	return string(content)
}

// documented returns the block of code in docs/operations.md or docs/backup.md that has a text.
func documented(t *testing.T, text string) string {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(read(t, "docs/operations.md")+read(t, "docs/backup.md"), -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	require.FailNow(t, "the manual has no block with "+text)
	return ""
}

// run requires that a command succeeds in a folder, and returns what it has said.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	testenv.Slow(t)
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", args, said)
	return string(said)
}

// requireRestored sells before and after a backup, and requires that the restored database goes on from the backup with ids of its own.
func requireRestored(t *testing.T, store testenv.Store, backUp, load func()) {
	n := apptest.New(t, store)
	require.NoError(t, n.Prepare(t.Context()))
	f := apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.Name = new("拼团 🍵")
	p := n.Create(f)
	kept := n.Buy(p, 0)
	n.At(time.Second)
	backUp()
	lost := n.Buy(p, 0)
	n.At(2 * time.Hour)
	seen, lostRefund := apptest.Read[apptest.Page[events.Event]](n.Do("GET /events?limit=1000")), n.Refunds(lost)[0]
	require.NoError(t, n.DB.Close())

	load()
	n = apptest.New(t, store)
	require.NoError(t, restore.Recover(t.Context(), n.DB, n.Holds, "operator", n.Clock.Now())) // `pintuan recover`, on the test's clock
	n.Do("DELETE /deadline-hold").Is(http.StatusNoContent)
	n.Sound()
	require.Equal(t, *f.Name, n.Promotion(p.ID).Name)
	require.Equal(t, []orders.Order{kept}, apptest.All[orders.Order](n.Client, "/orders"))
	require.Greater(t, n.Place(apptest.Checkout(p, 0)).ID, lost.ID)
	n.At(2 * time.Hour)
	require.Greater(t, n.Refunds(kept)[0].ID, lostRefund.ID)
	next := apptest.Read[apptest.Page[events.Event]](n.Do("GET /events?cursor=" + seen.NextCursor)).Items
	require.NotEmpty(t, next)
	require.Equal(t, events.HoldStarted, next[0].Type, "a reader of the feed misses nothing")
	require.Greater(t, next[0].ID, seen.Items[len(seen.Items)-1].ID)
	n.Sound()
}

func TestMySQLIsServedBackedUpAndRestoredWithTheDocumentedPrivileges(t *testing.T) {
	t.Parallel()
	server, dir := testenv.PrivateMySQL(t, "--log-bin=binlog", "--loose-gtid-mode=ON", "--loose-enforce-gtid-consistency=ON"), t.TempDir()
	host, port, err := net.SplitHostPort(server.Addr)
	require.NoError(t, err)
	as := func(login, script string) { // in place of an operator's option file
		const client = "%[1]s() { command %[1]s --no-defaults --protocol=tcp -h%s -P%s %s \"$@\"; }\n"
		run(t, dir, "sh", "-ec", fmt.Sprintf(client, "mysql", host, port, login)+fmt.Sprintf(client, "mysqldump", host, port, login)+script)
	}
	const root, user = "-uroot", "-upintuan -pPASSWORD"
	as(root, "mysql <<'END'\n"+documented(t, "GRANT")+"END")
	requireRestored(t, testenv.Store{MySQLDSN: "pintuan:PASSWORD@tcp(" + server.Addr + ")/pintuan"},
		func() { as(user, documented(t, "mysqldump")) },
		func() {
			as(root, "mysql -e 'DROP DATABASE pintuan; CREATE DATABASE pintuan'")
			as(user, documented(t, "<pintuan.sql"))
		})
}

func TestSQLiteIsBackedUpAndRestoredAsDocumented(t *testing.T) {
	t.Parallel()
	store := testenv.SQLite(t)
	bin := t.TempDir()
	run(t, ".", "go", "build", "-o", bin, "../../../cmd/pintuan")
	shell := func(text string) func() {
		return func() {
			run(t, filepath.Dir(store.SQLitePath), "sh", "-ec", `PATH="$0:$PATH"`+"\n"+documented(t, text), bin)
		}
	}
	requireRestored(t, store, shell("pintuan backup"), shell("cp backup.db"))
}
