package trigger_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestAPageOfTasksIsFullAlthoughOneFinishesWhileItIsRead(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		var tasks []trigger.Task
		for i := range 304 {
			tasks = append(tasks, trigger.Task{Executor: []string{"other", "x"}[i/300], Key: strconv.Itoa(i)})
		}
		_, err := r.Add(r.db, tasks...)
		require.NoError(t, err)
		finished := false
		require.NoError(t, r.db.Callback().Query().After("gorm:query").Register("finish", func(db *gorm.DB) {
			if !finished && strings.Contains(db.Statement.SQL.String(), "executor IN") {
				finished = true
				require.NoError(t, r.Delete(r.db, "x", "300"))
			}
		}))
		found, err := r.List(r.db, trigger.Filter{Executor: "x", State: trigger.Scheduled, Limit: 2})
		require.NoError(t, err)
		require.Len(t, found, 2)
		require.Equal(t, []string{"301", "302"}, []string{found[0].Key, found[1].Key})
	})
}
