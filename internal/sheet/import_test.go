package sheet_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// runDue moves the clock to a time, and runs what is due.
func runDue(n *apptest.Node, at time.Time) { n.At(at.Sub(apptest.Epoch)) }

func TestImportedCampaignsOpenOnTimeAndAPreviewMakesNone(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, file := newNode(t, store), testdata(t, "clean.csv")
		assert.Equal(t, []string{"new", "new"}, effects(n.Do(previewing, file)))
		assert.Empty(t, summary(n.Do("GET /promotions")))

		made := items(n.Do(importing+"&reason=season", file))
		assert.Equal(t, season, summary(n.Do("GET /promotions")))
		assert.Equal(t, []int{2, 4}, []int{made[0].Row, made[1].Row})
		assert.Equal(t, "season", n.Events("promotion_id=%d", made[0].ID)[0].Reason)

		runDue(n, made[0].StartsAt.Std())
		assert.Equal(t, promotion.Selling, n.Promotion(made[0].ID).State)
		assert.Equal(t, promotion.Scheduled, n.Promotion(made[1].ID).State)
	})
}

func TestOneBadRowImportsNothing(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := newNode(t, store)
		tea := items(n.Do(importing, header+"Tea,TEA,1,,,2,"+window))[0]
		good := header + "Rice,RICE,1,,,2," + window + "\n"

		refusedWith(t, n.Do(importing, good+"Oil,OIL,x,,,2,"+window), "row 3, column C")
		reply := n.Do(importing, good+"Rice,TEA,1,,,2,"+window).Is(http.StatusConflict)
		causes := refusedWith(t, reply, `row 3, column B: sku "TEA" is in campaign`)
		assert.Equal(t, tea.ID, causes[0].ConflictsWith)
		refusedWith(t, n.Do(importing, good+"Oil,RICE,1,,,2,"+window),
			`row 2, column B: sku "RICE" is in the campaign of row 3`, `row 3, column B: sku "RICE" is in the campaign of row 2`)
		assert.Len(t, n.Events(""), 1)
		assert.Len(t, summary(n.Do("GET /promotions")), 1)
	})
}

func TestAnAbsentColumnChangesNothingAndAnEmptyCellMeansNone(t *testing.T) {
	n := reader(t)
	want := items(n.Do(importing, "name,title,sku,goods_name,price,list_price,quota,currency,time_zone,limit_per_buyer,team_size,starts_at,ends_at\n"+
		"Tea,Fresh,A,Green,990,1500,10,JPY,Asia/Tokyo,4,2,"+window+"\nTea,,B,Black,500,,20,,Asia/Tokyo,,,"+window))[0].Promotion
	edit := func(columns string, rows ...string) {
		t.Helper()
		prefix := fmt.Sprintf("\n%d,%d,", want.ID, want.Version)
		assert.Equal(t, []string{"changed"}, effects(n.Do(importing, "id,version,"+columns+prefix+strings.Join(rows, prefix))))
		want.Version++
		assert.Equal(t, want, n.Promotion(want.ID))
	}

	want.Name = "Tea week"
	edit("name", "Tea week")
	want.Goods[0].Quota, want.Goods[1].Quota = 0, 25
	edit("sku,quota", "B,25", "A,unlimited")
	want.Title, want.LimitPerBuyer = "", 0
	edit("title,limit_per_buyer,starts_at", ",,")
	want.Goods = []promotion.Goods{{SKU: "A", Name: "Green", Price: 800, ListPrice: 1500}, {SKU: "C", Price: 70, ListPrice: 70}}
	edit("sku,price", "A,800", "C,70")
}

func TestAnEditNeedsThePresentVersionAndAStateThatAllowsIt(t *testing.T) {
	n := reader(t)
	tea := items(n.Do(importing, testdata(t, "clean.csv")))[0]
	runDue(n, tea.StartsAt.Std())
	file := func(version int64, price, end string) string {
		return fmt.Sprintf("id,version,sku,price,ends_at\n%d,%d,TEA-500,%s,%s\n,,00123,9.90", tea.ID, version, price, end)
	}

	assert.Equal(t, []string{"unchanged"}, effects(n.Do(importing, file(1, "1299.5", "2031-11-12 0:00"))))
	n.Do(importing, file(1, "1299.5", "2031-11-13 0:00")).Refused(http.StatusConflict, "version_conflict")
	refusedWith(t, n.Do(importing, file(2, "1200", "2031-11-12 0:00")), "row 2, column D: price cannot change in a campaign that is selling")

	moved := items(n.Do(importing, file(2, "1299.5", "2031-11-11 12:00")))[0]
	runDue(n, moved.EndsAt.Std())
	assert.Equal(t, []events.Type{events.PromotionCreated, events.PromotionOpened, events.PromotionUpdated, events.PromotionClosed},
		apptest.Types(n.Events("promotion_id=%d", tea.ID)))
}

func TestCampaignsCanSwapTheirWindowsInOneImport(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, later := newNode(t, store), "2031-11-12 00:00,2031-11-13 00:00"
		both := items(n.Do(importing, header+"A,TEA,1,,,2,"+window+"\nB,TEA,1,,,2,"+later))
		items(n.Do(importing, fmt.Sprintf("id,version,starts_at,ends_at\n%d,1,%s\n%d,1,%s", both[0].ID, later, both[1].ID, window)))

		runDue(n, both[0].StartsAt.Std())
		assert.Equal(t, promotion.Scheduled, n.Promotion(both[0].ID).State)
		assert.Equal(t, promotion.Selling, n.Promotion(both[1].ID).State)
	})
}

func TestARowWithNoIDJoinsTheCampaignOfItsNameAndWindow(t *testing.T) {
	n := reader(t)
	tea := items(n.Do(importing, header+"Tea,A,1,,,2,"+window))[0]
	file := fmt.Sprintf("id,version,%s,,Tea,B,2,,,2,%s\n%d,1,Tea,A,1,,,2,%[2]s\n,1,Rice,C,3,,,2,%[2]s", header, window, tea.ID)
	assert.Equal(t, []string{"changed", "new"}, effects(n.Do(importing, file)))
	assert.Len(t, n.Promotion(tea.ID).Goods, 2)
}

func TestAMerchantReachesOnlyItsOwnCampaignsAndAShopOnlyExports(t *testing.T) {
	n := reader(t)
	theirs := items(n.Do(importing, header+"Secret,A,1,,,2,"+window))[0]
	merchant, own := n.As(auth.Merchant, "m-2"), "POST /promotions/import?time_zone=UTC"

	assert.Equal(t, "m-2", items(merchant.Do(own, header+"Mine,A,1,,,2,"+window))[0].MerchantID)
	merchant.Do(importing, header+"Tea,B,1,,,2,"+window).Refused(http.StatusForbidden, "forbidden")
	merchant.Do(own, "merchant_id,"+header+"m-1,Tea,B,1,,,2,"+window).Refused(http.StatusForbidden, "forbidden")
	merchant.Do(own, fmt.Sprintf("id,version,name\n%d,1,Secret", theirs.ID)).Refused(http.StatusNotFound, "not_found")
	assert.Contains(t, merchant.Do("GET /promotions/export").Body.String(), "Mine")
	assert.NotContains(t, merchant.Do("GET /promotions/export?merchant_id=m-1").Is(http.StatusOK).Body.String(), "Secret")

	shop := n.As(auth.Shop)
	shop.Do(importing, header).Refused(http.StatusForbidden, "forbidden")
	assert.Contains(t, shop.Do("GET /promotions/export").Body.String(), "Secret")
}

func TestAnImportReportsItsProgressAndStopsWithItsContext(t *testing.T) {
	n := reader(t)
	service, file := n.Sheets, []byte(testdata(t, "clean.csv"))
	by := promotion.Actor{Name: "test", MerchantID: "m-1"}

	var stages []sheet.Stage
	_, err := service.Import(t.Context(), by, file, sheet.Options{TimeZone: "UTC", DryRun: true, Progress: func(p sheet.Progress) {
		assert.LessOrEqual(t, p.Done, p.Total)
		stages = append(stages, p.Stage)
	}})
	require.NoError(t, err)
	assert.Greater(t, len(stages), 3)
	assert.Equal(t, []sheet.Stage{sheet.Reading, sheet.Checking, sheet.Saving}, slices.Compact(stages))

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reports := 0
	_, err = service.Import(ctx, by, file, sheet.Options{TimeZone: "UTC", Progress: func(sheet.Progress) { reports++; cancel() }})
	assert.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, 1, reports)
}

func TestALongImportIsWholeOrLeavesNothing(t *testing.T) {
	testenv.Slow(t)
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		const rows = 1001 // past one statement's worth
		n, plan, renamed := newNode(t, store), header, "id,version,name\n"
		for i := range rows {
			plan += fmt.Sprintf("Tea %d,%[1]d,1,,,2,%s\n", i, window)
		}
		refusedWith(t, n.Do(importing, plan+"Oil,OIL,0,,,2,"+window), "row 1003, column C: price must be from 0.01")
		assert.Empty(t, n.Events(""))

		by, options := promotion.Actor{Name: "test"}, sheet.Options{MerchantID: "m-1", TimeZone: "UTC"}
		made, err := n.Sheets.Import(t.Context(), by, []byte(plan), options)
		require.NoError(t, err)
		for _, p := range made.Outcomes {
			renamed += fmt.Sprintf("%d,1,Rice\n", p.ID)
		}
		_, err = n.Sheets.Import(t.Context(), by, []byte(renamed), options)
		require.NoError(t, err)
		var stored, recorded int64
		require.NoError(t, n.DB.Table("promotions").Where("name = 'Rice' AND version = 2").Count(&stored).Error)
		require.NoError(t, n.DB.Table("events").Where("type = ?", events.PromotionUpdated).Count(&recorded).Error)
		assert.Equal(t, []int64{rows, rows}, []int64{stored, recorded})
		n.Sound()
	})
}
