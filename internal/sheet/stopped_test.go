package sheet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestAnExportShowsAStoppedSKUAndAnImportNeitherUndoesNorMakesAStop(t *testing.T) {
	t.Parallel()
	n, f := apptest.New(t, testenv.SQLite(t)), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.Goods = []promotion.GoodsFields{{SKU: "A", Price: 990}, {SKU: "B", Price: 990}}
	p := n.Create(f)
	n.StopGoods(p.ID, promotion.Stop{SKU: "A"}).Is(http.StatusOK)
	exported := n.Do("GET /promotions/export").Is(http.StatusOK).Body.String()
	require.Equal(t, 2, strings.Count(exported, ",stopped"), "the header, and one row")

	n.Do("POST /promotions/import", strings.ReplaceAll(exported, "Tea", "Green tea")).Is(http.StatusOK)
	p = n.Promotion(p.ID)
	require.Equal(t, "Green tea", p.Name)
	require.Len(t, p.Unstopped(), 1)
	causes := n.Do("POST /promotions/import", fmt.Sprintf("id,version,sku,stopped\n1,%d,A,\n1,%[1]d,B,stopped\n", p.Version)).Is(http.StatusUnprocessableEntity).Problem().Errors
	require.Contains(t, causes[0].Message, "the SKU would sell all the same")
}
