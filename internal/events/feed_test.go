package events_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	migrations "github.com/pintuan/pintuan/sql"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func publish(t *testing.T, db *database.DB) {
	require.NoError(t, events.Publish(t.Context(), db, func(events.Type) {}))
}

// mixedFeed publishes events of every type, for four campaigns of two merchants and for none. The nth occurs at the time n.
// The types that are newer than the migration of the marks are only among the first 300, since no database has them when it runs.
func mixedFeed(t *testing.T, store testenv.Store) *database.DB {
	db, types := store.Open(t), slices.Clone(events.Types)
	newer := []events.Type{events.BuyerErased, events.GoodsSoldOut, events.GoodsStopped}
	for first := 1; first < 1500; first += 300 {
		var log events.Log
		for i := first; i < first+300; i++ {
			var subject events.Subject
			if campaign := int64(i % 5); campaign != 0 {
				subject = events.Subject{MerchantID: fmt.Sprint("m-", campaign%2), PromotionID: campaign, TeamID: int64(i % 3)}
			}
			log.Add(types[i/5%len(types)], instant.Time(i), events.Origin{}, subject, struct{}{})
		}
		require.NoError(t, db.Write(t.Context(), log.Write))
		publish(t, db)
		types = slices.DeleteFunc(types, func(what events.Type) bool { return slices.Contains(newer, what) })
	}
	return db
}

func ids(all []events.Event) (ids []int64) {
	for _, e := range all {
		ids = append(ids, e.ID)
	}
	return ids
}

// filtersAgree requires that paging through each filter gives its part of the whole feed.
func filtersAgree(t *testing.T, db *database.DB) {
	const limit = 40
	end, err := events.End(db.DB)
	require.NoError(t, err)
	all, err := events.Between(db.DB, events.Filter{}, 0, end, 2000)
	require.NoError(t, err)
	for _, subject := range []events.Subject{{}, {MerchantID: "m-1"}, {PromotionID: 2}, {MerchantID: "m-1", PromotionID: 2}} {
		for _, types := range [][]events.Type{nil, {events.OrderPaid}, {events.TaskDead, events.TeamFailed, events.PromotionEnding}} {
			var got []events.Event
			for after := int64(0); after < end; {
				page, err := events.Between(db.DB, events.Filter{Subject: subject, Types: types}, after, end, limit)
				require.NoError(t, err)
				got, after = append(got, page...), events.Next(page, after, end, limit)
			}
			want := slices.DeleteFunc(slices.Clone(all), func(e events.Event) bool {
				return subject.MerchantID != "" && e.MerchantID != subject.MerchantID || subject.PromotionID != 0 && e.PromotionID != subject.PromotionID ||
					types != nil && !slices.Contains(types, e.Type)
			})
			require.Equal(t, ids(want), ids(got), "%+v %v", subject, types)
		}
	}
}

// marks returns the stored marks, each with its places sorted.
func marks(t *testing.T, db *database.DB) (all []string) {
	require.NoError(t, db.Raw("SELECT CONCAT(merchant_id, ' ', topic, ' ', block, ' ', types, ' ,', places) FROM feed_marks ORDER BY merchant_id, topic, block").Scan(&all).Error)
	for i, m := range all {
		key, places, _ := strings.Cut(m, ",")
		all[i] = fmt.Sprint(key, slices.Sorted(strings.SplitSeq(places, ",")))
	}
	return all
}

// marksAreAsMigrated requires that the marks are those that their migration makes from the stored events.
func marksAreAsMigrated(t *testing.T, db *database.DB) {
	stored := marks(t, db)
	migration, err := fs.ReadFile(migrations.Files, db.Name()+"/00016_lists.sql")
	require.NoError(t, err)
	fill := regexp.MustCompile(`(?s)(SET SESSION|WITH codes).*`).FindString(string(migration))
	require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
		for statement := range strings.SplitSeq("DELETE FROM feed_marks;"+strings.TrimSuffix(fill, ";\n"), ";") {
			if err := tx.Exec(statement).Error; err != nil {
				return err
			}
		}
		return nil
	}))
	require.Equal(t, marks(t, db), stored)
}

func TestAFilteredFeedIsWholeAfterPublishingPruningAndMigrating(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db := mixedFeed(t, store)
		filtersAgree(t, db)

		end, err := events.End(db.DB)
		require.NoError(t, err)
		pruned, err := events.Prune(t.Context(), db, 300, end, map[int64]bool{1: true})
		require.NoError(t, err)
		require.Equal(t, 298, pruned)
		filtersAgree(t, db)

		marksAreAsMigrated(t, db)
		filtersAgree(t, db)
	})
}

func TestAnUncommittedEventBetweenTwoRunsOfIdsHoldsUpNeither(t *testing.T) {
	t.Parallel()
	db := testenv.MySQL(t).Open(t) // on SQLite, ids commit in order
	insert := func(tx *gorm.DB, id int) {
		require.NoError(t, tx.Exec(`INSERT INTO events (id, type, occurred_at, actor, reason, scheduled_at, woken_by, merchant_id, promotion_id, team_id, order_no, refund, data)
			VALUES (?, 'order.paid', 1, '', '', 0, '', '', 0, 0, '', 0, '{}')`, id).Error)
	}
	const late, last = 30, 60
	slow := db.Begin()
	defer slow.Rollback()
	insert(slow, late)
	for id := 1; id <= last; id++ {
		if id != late {
			insert(db.DB, id)
		}
	}
	publish(t, db)
	require.NoError(t, slow.Commit().Error)
	publish(t, db)
	found, err := events.Between(db.DB, events.Filter{}, 0, 1000, 1000)
	require.NoError(t, err)
	require.Len(t, found, last)
	assert.EqualValues(t, late, found[last-1].ID)
}
