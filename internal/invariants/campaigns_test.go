package invariants_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/invariants"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
)

func TestWhatSellsThoughOpsHaveStoppedItIsNamed(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
		f.Goods[0].SKU = "TEA"
		n.Create(f)
		require.NoError(t, n.DB.Exec("UPDATE promotions SET paused_by_ops = TRUE").Error)
		require.NoError(t, n.DB.Exec("UPDATE goods SET stopped_by_ops = TRUE").Error)
		found, err := invariants.Check(t.Context(), n.DB, n.Engine.Now())
		require.NoError(t, err)
		assert.Equal(t, []string{
			"campaign 1 is paused by ops, but sells or would resume with its platform sale",
			`campaign 1, SKU "TEA": ops have lowered its quota, but it has no limit`,
		}, found)
	})
}
