package sheet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

func TestAnEarlierEndWarnsOfTheTeamsAndTheirMoney(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n, f := apptest.New(t, store), apptest.Campaign(apptest.T(0), apptest.T(72*time.Hour))
		f.TeamSize = new(int64(3))
		p := n.Create(f)
		ending := func(after time.Duration) string {
			return fmt.Sprintf("id,version,ends_at\n%d,%d,%s", p.ID, n.Promotion(p.ID).Version, apptest.T(after))
		}
		warnedWith(t, n.Do(previewing, ending(time.Hour)))

		n.Place(apptest.Checkout(p, n.Buy(p, 0).TeamID))
		n.Buy(p, 0)
		const want = "row 2, column C: ends_at is earlier, so some teams will have less time to fill, and any that fails is refunded " +
			"(unfinished teams: 2, paid orders: 2, money paid: 19.80 CNY, unpaid orders: 1)"
		warnedWith(t, n.Do(previewing, ending(time.Hour)), want)
		warnedWith(t, n.Do(previewing, ending(48*time.Hour))) // the teams' own day runs out first
		warnedWith(t, n.Do(previewing, ending(96*time.Hour)))

		n.Act(p.ID, promotion.Pause).Is(http.StatusOK)
		warnedWith(t, n.Do(importing, ending(time.Hour)), want)
	})
}

func TestAMissingRowCannotRemoveASKUFromUnderItsTeams(t *testing.T) {
	t.Parallel()
	n, f := apptest.New(t, testenv.SQLite(t)), apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
	f.Goods = []promotion.GoodsFields{{SKU: "A", Price: 990}, {SKU: "B", Price: 990}}
	p := n.Create(f)
	n.Buy(p, 0)
	reply := n.Do(importing, fmt.Sprintf("id,version,sku\n%d,%d,B", p.ID, n.Promotion(p.ID).Version))
	reply.Refused(http.StatusConflict, "not_editable")
	refusedWith(t, reply, `row 2, column C: sku "A" has no row, but cannot be removed from a campaign that has opened`)
}

func TestASheetOfCustomCampaignsThatIsImportedAgainNamesTheirTwins(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := newNode(t, store)
		file := "name,kind,starts_at,ends_at\nCoupon,custom," + window + "\nBanner,custom,,2031-11-12 00:00\n"
		made := items(warnedWith(t, n.Do(importing, file)))
		n.Clock.Set(time.Date(2030, 11, 11, 0, 5, 0, 0, time.UTC)) // so that the banner's start differs
		twin := func(row int, of item) string {
			return fmt.Sprintf("row %d, column A: name is also that of campaign %d", row, of.ID)
		}
		again := warnedWith(t, n.Do(previewing, file), twin(2, made[0]), twin(3, made[1]))
		assert.Equal(t, made[0].ID, apptest.Read[struct{ Warnings []problem.Cause }](again).Warnings[0].ConflictsWith)

		warnedWith(t, n.Do(previewing, "name,kind,starts_at,ends_at\nCoupon,custom,2031-11-12 00:00,2031-11-13 00:00"))
		warnedWith(t, n.Do(strings.Replace(previewing, "m-1", "m-2", 1), file))
		n.Act(made[0].ID, promotion.Terminate).Is(http.StatusOK)
		warnedWith(t, n.Do(previewing, file), twin(3, made[1]))

		sale := n.CreateSale(apptest.Sale(promotion.Custom, apptest.T(0), apptest.T(time.Hour)))
		enrolling, enrolment := fmt.Sprint(importing, "&platform_sale_id=", sale.ID), "name,title,metadata\nBanner"
		enrolled := items(warnedWith(t, n.Do(enrolling, enrolment)))
		warnedWith(t, n.Do(enrolling, enrolment), twin(2, enrolled[0]))
	})
}
