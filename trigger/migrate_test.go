package trigger_test

import (
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestProcessesThatMigrateTogetherApplyEachStepOnce(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		files := fstest.MapFS{}
		for name, statement := range map[string]string{
			"1_table.sql": "CREATE TABLE tally (n INT)", "2_row.sql": "INSERT INTO tally VALUES (1)",
			"3_more.sql": "UPDATE tally SET n = n + 10", "4_more.sql": "UPDATE tally SET n = n + 100",
		} {
			file := &fstest.MapFile{Data: []byte("-- +goose Up\n" + statement + ";")}
			files["mysql/"+name], files["sqlite/"+name] = file, file
		}
		start := make(chan struct{})
		var wg sync.WaitGroup
		for range 4 {
			db := store.Open(t)
			wg.Go(func() {
				<-start
				assert.NoError(t, trigger.Migrate(t.Context(), db.DB, trigger.Migrations{Table: "steps", Files: files}))
			})
		}
		close(start)
		wg.Wait()
		var tally []int
		require.NoError(t, store.Open(t).Table("tally").Pluck("n", &tally).Error)
		assert.Equal(t, []int{111}, tally)
	})
}
