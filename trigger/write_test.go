package trigger_test

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/trigger"
)

func TestADueTimeIsNeverRoundedDown(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.add("note", "a", epoch.Add(900*time.Millisecond+time.Nanosecond))
		r.at(900*time.Millisecond + 999*time.Microsecond)
		require.Empty(t, r.effects())
		r.at(901 * time.Millisecond)
		require.Equal(t, []string{"a"}, r.effects())
	})
}

func TestATaskNamesANodeOnlyOnceItHasBeenTried(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.add("note", "a", epoch.Add(time.Hour))
		require.Empty(t, r.task("note", "a").Node)
		r.at(time.Hour)
		require.NotEmpty(t, r.task("note", "a").Node)
	})
}

func TestKeysCompareByteForByte(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		keys := []string{"a", "A", "a ", "🍵", "🍰", "é", "e", `'\?`}
		for _, key := range keys {
			r.add("note", key, epoch.Add(time.Hour))
		}
		require.NoError(t, r.Delete(r.db, "note", "a"))
		require.Equal(t, epoch.Add(time.Hour), r.task("note", "🍵").Due)
		r.at(time.Hour)
		require.ElementsMatch(t, keys[1:], r.effects())
	})
}

func TestAKeyIsTakenUntilItsTaskFinishes(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.add("note", "a", epoch)
		first := r.task("note", "a")
		_, err := r.Add(r.db, trigger.Task{Executor: "note", Key: "b"}, trigger.Task{Executor: "note", Key: "a"})
		require.ErrorIs(t, err, trigger.ErrExists)
		_, err = r.Get(r.db, "note", "b")
		require.ErrorIs(t, err, trigger.ErrNotFound)

		r.at(0)
		_, err = r.Prune(t.Context(), epoch.Add(time.Hour))
		require.NoError(t, err)
		r.add("note", "a", epoch)
		require.Greater(t, r.task("note", "a").ID, first.ID)

		keys, err := r.Add(r.db, trigger.Task{Executor: "note"}, trigger.Task{Executor: "note"})
		require.NoError(t, err)
		r.at(0)
		require.ElementsMatch(t, append(keys, "a", "a"), r.effects())
	})
}

func TestATaskInARolledBackTransactionNeverFires(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := newRig(t, store, trigger.Options{SweepInterval: sweepOff})
		r.run()
		oops := errors.New("oops")
		require.ErrorIs(t, r.db.Transaction(func(tx *gorm.DB) error {
			_, err := r.Add(tx, trigger.Task{Executor: "note", Key: "rolled back"})
			return errors.Join(err, oops)
		}), oops)
		r.add("note", "later", soon(200*time.Millisecond))
		r.next()
		require.Equal(t, []string{"later"}, r.effects())
	})
}

func TestAnEditEitherWinsOrSaysThatItLost(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		r.add("note", "fired", epoch)
		r.add("note", "waiting", epoch.Add(time.Hour))
		r.at(0)
		move := func(key string) trigger.Task {
			return trigger.Task{Executor: "note", Key: key, Due: epoch.Add(2 * time.Hour), Params: json.RawMessage(`{"n":1}`)}
		}
		require.ErrorIs(t, r.Edit(r.db, move("waiting"), move("fired")), trigger.ErrNotFound)
		require.Equal(t, epoch.Add(time.Hour), r.task("note", "waiting").Due)
		require.ErrorIs(t, r.Delete(r.db, "note", "fired"), trigger.ErrNotFound)

		require.NoError(t, r.Set(r.db, move("waiting"), move("fired")))
		require.NoError(t, r.Edit(r.db, trigger.Task{Executor: "note", Key: "waiting", Due: epoch.Add(3 * time.Hour)}))
		require.JSONEq(t, `{"n":1}`, string(r.task("note", "waiting").Params))
		r.at(2 * time.Hour)
		require.Equal(t, []string{"fired", "fired"}, r.effects())
		r.at(3 * time.Hour)
		require.Len(t, r.effects(), 3)
	})
}

func TestRacingSetsLeaveOneTask(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		var wg sync.WaitGroup
		for i := range 40 {
			wg.Go(func() { assert.NoError(t, r.Set(r.db, trigger.Task{Executor: "note", Key: strconv.Itoa(i / 10)})) })
		}
		wg.Wait()
		r.at(0)
		require.ElementsMatch(t, []string{"0", "1", "2", "3"}, r.effects())
	})
}

func TestABadTaskIsRefusedWithItsCause(t *testing.T) {
	r := stillRig(t, testenv.SQLite(t))
	for cause, task := range map[string]trigger.Task{
		"executor's name": {},
		"key is over":     {Executor: "note", Key: strings.Repeat("k", 256)},
		"year 9999":       {Executor: "note", Due: epoch.AddDate(9000, 0, 0)},
		"not JSON":        {Executor: "note", Params: json.RawMessage("{")},
		"params are over": {Executor: "note", Params: json.RawMessage(`"` + strings.Repeat("p", 64<<10) + `"`)},
		"given twice":     {Executor: "note", Key: "good"},
	} {
		_, err := r.Add(r.db, trigger.Task{Executor: "note", Key: "good"}, task)
		require.ErrorIs(t, err, trigger.ErrInvalid)
		require.ErrorContains(t, err, cause)
	}
	r.at(0)
	require.Empty(t, r.effects())
}

func TestPruningTakesOnlyWhatFinishedLongAgo(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		r := stillRig(t, store)
		old := make([]trigger.Task, 600)
		for i := range old {
			old[i].Executor = "note"
		}
		_, err := r.Add(r.db, old...)
		require.NoError(t, err)
		r.add("note", "cancelled", epoch.AddDate(1, 0, 0))
		require.NoError(t, r.Delete(r.db, "note", "cancelled"))
		r.add("unknown", "waiting", epoch)
		r.at(0)
		r.add("note", "recent", epoch)
		r.at(2 * time.Hour)

		pruned, err := r.Prune(t.Context(), epoch.Add(time.Hour))
		require.NoError(t, err)
		require.Equal(t, 601, pruned)
		left, err := r.List(r.db, trigger.Filter{})
		require.NoError(t, err)
		require.Len(t, left, 2)
		require.Equal(t, []string{"waiting", "recent"}, []string{left[0].Key, left[1].Key})
	})
}

func TestADatabaseFromANewerReleaseIsRefused(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db := store.Open(t)
		require.NoError(t, db.Exec("INSERT INTO trigger_migrations (version_id, is_applied) VALUES (999, true)").Error)
		require.ErrorIs(t, db.Migrate(t.Context()), trigger.ErrNewerSchema)
	})
}

func TestMySQLMigrationsSurviveBeingCutOff(t *testing.T) {
	db := testenv.MySQL(t).Open(t)
	// Every statement has run, and nothing says so.
	require.NoError(t, db.Exec("DELETE FROM trigger_migrations").Error)
	require.NoError(t, db.Exec("DELETE FROM migrations WHERE version_id > 0").Error)
	require.NoError(t, db.Migrate(t.Context()))
}
