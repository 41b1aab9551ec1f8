package offerlog_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/offerlog"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var everything = []offerlog.Change{{Scope: offerlog.Everything}}

func sku(merchant, n int) offerlog.Change {
	return offerlog.Change{Scope: offerlog.OneSKU, MerchantID: fmt.Sprint("m-", merchant), SKU: fmt.Sprint(n)}
}

func TestAReaderGetsEachChangeOnceAndALargeOneInBrief(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		db := store.Open(t)
		var reader offerlog.Reader
		next := func() []offerlog.Change {
			changes, err := reader.Next(db.DB)
			require.NoError(t, err)
			return changes
		}
		assert.Equal(t, everything, next())
		for _, c := range []struct {
			skus, merchants int
			want            []offerlog.Change
		}{
			{1, 1, []offerlog.Change{sku(0, 0)}},
			{101, 1, []offerlog.Change{{Scope: offerlog.OneMerchant, MerchantID: "m-0"}}},
			{101, 101, everything},
		} {
			var changes []offerlog.Change
			for i := range c.skus {
				changes = append(changes, sku(i%c.merchants, i))
			}
			require.NoError(t, offerlog.Record(db.DB, changes...))
			assert.Equal(t, c.want, next())
			assert.Empty(t, next())
			require.NoError(t, offerlog.Number(t.Context(), db))
			assert.Empty(t, next())
		}
	})
}

func TestTheLogStaysShortAndAReaderThatItHasLeftBehindForgetsEverything(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	db := testenv.AnyStore(t).Open(t)
	var reader offerlog.Reader
	_, err := reader.Next(db.DB)
	require.NoError(t, err)
	for i := range 250 {
		require.NoError(t, offerlog.Record(db.DB, sku(0, i)))
		require.NoError(t, offerlog.Number(t.Context(), db))
	}
	var rows int64
	require.NoError(t, db.Table("offer_changes").Count(&rows).Error)
	assert.EqualValues(t, 2*240, rows)
	changes, err := reader.Next(db.DB)
	require.NoError(t, err)
	assert.Equal(t, everything, changes)
}
