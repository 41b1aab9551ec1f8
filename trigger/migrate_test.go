package trigger_test

import (
	"io/fs"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

// overtaken lets a rival go first once a migration is read, which is after it was found pending.
type overtaken struct {
	fs.FS
	rival func()
}

func (o overtaken) Open(name string) (fs.File, error) {
	if strings.HasSuffix(name, ".sql") {
		o.rival()
	}
	return o.FS.Open(name)
}

func TestAMigrationThatLosesARaceOnSQLiteIsNotAppliedAgain(t *testing.T) {
	t.Parallel()
	store := testenv.SQLite(t)
	db := store.Open(t)
	require.NoError(t, db.Exec("CREATE TABLE tally AS SELECT 0 AS n").Error)
	migrate := func(files fs.FS) {
		require.NoError(t, trigger.Migrate(t.Context(), store.Open(t).DB, trigger.Migrations{Table: "steps", Files: files}))
	}
	step := &fstest.MapFile{Data: []byte("-- +goose Up\nUPDATE tally SET n = n + 1;")}
	migrate(overtaken{
		FS:    fstest.MapFS{"sqlite/1_a.sql": step, "sqlite/2_b.sql": step},
		rival: sync.OnceFunc(func() { migrate(fstest.MapFS{"sqlite/1_a.sql": step}) }),
	})

	var n int
	require.NoError(t, db.Table("tally").Pluck("n", &n).Error)
	require.Equal(t, 2, n)
}
