package console_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestEachFigureOfALongCampaignLeadsToRowsThatAddUpToIt(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.trade()
		s.Edit(s.Promotion(1), promotion.Fields{EndsAt: new(apptest.T(60 * day))}).Is(http.StatusOK)
		s.At(40 * day)
		s.Buy(s.Promotion(1), s.Buy(s.Promotion(1), 0).TeamID)
		v := s.signedIn(auth.Merchant, "m-1")
		page := v.get("/campaigns/1").says("Net revenue CN¥32.60 CN¥39.60 before returns", "Refunded CN¥2.00 CN¥24.80 still owed")
		v.get(page.link("net-revenue")).says("Rows: 4 · CN¥39.60 CN¥32.60 after returns")
		v.get(page.link("refunded")).says("Rows: 1 · CN¥2.00")
		owed := v.get(page.link("owed")).says("Rows: 4 · CN¥24.80")
		assert.Equal(t, 4, owed.rows())
		assert.NotContains(t, v.export(owed), "SUCCEEDED")
		v.get("/refunds?status=OWED&received_to=2040-12-31").says("Rows: 4 · CN¥24.80")

		earned := v.get("/ledger?from=2040-11-11&to=2040-11-11").find(`href="([^"]+state=earned[^"]*)">CN¥12.80`)
		v.get(earned).says("CN¥12.80 after returns")
	})
}

func TestAPaymentThatWasNotAcceptedShowsHowFarItsRefundHasCome(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		late := s.Place(apptest.Checkout(s.Create(apptest.Campaign(apptest.T(0), apptest.T(5*day))), 0))
		s.At(day)
		s.Pay(late)
		ops, refund := s.signedIn(auth.Ops), fmt.Sprint("POST /refunds/", s.Refunds(late)[0].ID)
		shows := func(status string) {
			ops.get("/payments").says("Not accepted " + status)
			ops.get("/order?no=" + late.OrderNo).says("Not accepted " + status)
		}
		shows("Refund pending")
		assert.Empty(t, ops.alerts())
		s.At(2*day + time.Second)
		require.Equal(t, []string{"/refunds?status=OVERDUE"}, ops.alerts())
		assert.Equal(t, 1, ops.get(ops.alerts()[0]).rows())

		s.Do(refund+"/result", `{"succeeded": false}`).Is(http.StatusOK)
		shows("Refund failed")
		assert.Equal(t, []string{"/refunds?status=FAILED"}, ops.alerts())
		s.Do(refund + "/retry").Is(http.StatusOK)
		s.Do(refund+"/result", `{"succeeded": true}`).Is(http.StatusOK)
		shows("Refunded")
		assert.Empty(t, ops.alerts())
	})
}

func TestAChineseExportHasNoEnglishCodes(t *testing.T) {
	s := oneSite(t)
	sold, _ := s.trade()
	s.Do("POST /orders/"+sold.OrderNo+"/payments", orders.Payment{PaymentID: "P-again", Amount: 990}).Is(http.StatusOK)
	for list, want := range map[string][]string{
		"orders?": {"待支付", "待成团", "已确认", "已取消", "主动取消"}, "payments?": {"已接受", "未接受，已发起退款"},
		"refunds?": {"退款中", "退款失败", "已退款", "重复支付", "售后退款"}, "statements?": {"否"},
		"statement-entries?merchant_id=m-1&currency=CNY&": {"成交", "售后退款"},
	} {
		book, err := excelize.OpenReader(s.Do("GET /exports/" + list + "lang=zh&format=xlsx").Is(http.StatusOK).Body)
		require.NoError(t, err)
		assert.Regexp(t, `^\p{Han}+$`, book.GetSheetName(0))
		rows, err := book.GetRows(book.GetSheetName(0))
		require.NoError(t, err)
		var cells []string
		for _, row := range rows[1:] {
			cells = append(cells, row...)
		}
		assert.Subset(t, cells, want, list)
		for _, cell := range cells {
			assert.NotRegexp(t, `^([a-z_]+|[A-Z]{4,})$`, cell, list)
		}
	}
}

func TestWhatIsPlannedForAPastTimeIsLateOnlyFromThen(t *testing.T) {
	s := oneSite(t)
	terms := apptest.Sale(promotion.FlashSale, apptest.T(5*day), apptest.T(9*day))
	terms.AnnounceAt = new(apptest.T(4 * day))
	sale := s.CreateSale(terms).PlatformSale
	enrolled := s.Create(apptest.Enrolment(sale))
	s.Do("PUT /executors/mail", fmt.Sprintf(`{"urls": [%q]}`, s.receiver())).Is(http.StatusCreated)
	s.At(2 * day)

	s.Do("PUT /tasks/mail/past", fmt.Sprintf(`{"run_at": %q}`, apptest.T(day))).Is(http.StatusCreated)
	s.EditSale(sale, promotion.SaleFields{StartsAt: new(apptest.T(2*day + time.Hour)), AnnounceAt: new(apptest.T(day))}).Is(http.StatusOK)
	f := apptest.Campaign(apptest.T(3*day), apptest.T(4*day))
	f.AnnounceAt = new(apptest.T(day))
	alone := s.Create(f)
	s.Jump(2*day + 20*time.Second)
	require.NoError(t, s.Engine.RunDue(t.Context()))

	ops := s.signedIn(auth.Ops)
	ops.get("/health").says("Worst 20 s")
	ops.get("/tasks?view=done&executor=mail").says("20 s late")
	for _, p := range []promotion.Promotion{enrolled, alone} {
		ops.get(fmt.Sprint("/campaigns/", p.ID)).says("20 s late")
	}
	s.Sound()
}
