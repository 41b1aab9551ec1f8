package console_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/holds"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
)

func TestOpsStartChangeAndEndAHoldThatEveryOpenPageShows(t *testing.T) {
	s, browserOf := slowly(t, chinesePhone)
	unpaid := s.Place(apptest.Checkout(s.Create(apptest.Campaign(apptest.T(0), apptest.T(day))), 0))
	ops, merchant := browserOf(auth.Ops), browserOf(auth.Merchant, "m-1")
	merchant.open("/order?no=" + unpaid.OrderNo)
	ops.open("/account")
	ops.menu(`[href="/deadline-hold"]`)
	ops.fill("hold_until", "2040-11-13 08:00", "reason", "WeChat Pay is slow")
	ops.follow("#save")
	ops.sees("#about-hold_until", "一天之内")
	ops.fill("hold_until", "2040-11-11 09:00")
	ops.follow("#save")
	ops.sees("#hold", "2040-11-11 09:00", "Asia/Shanghai")
	ops.fill("hold_until", "2040-11-11 10:00")
	ops.follow("#save")

	s.At(90 * time.Minute)
	merchant.comesToSee("#hold", "2040-11-11 02:00") // in the campaign's zone, as is all of that page
	merchant.sees("#hold", "WeChat Pay is slow")
	merchant.comesToSee(".status", "正在等待支付通知")

	ops.follow("#end")
	ops.sees("#done", "暂缓已结束。")
	s.At(90 * time.Minute)
	require.Equal(t, orders.OrderCancelled, s.Order(unpaid).Status)
	merchant.until(`!document.getElementById("hold")`)
}

func TestAFormNeitherReplacesNorEndsAHoldThatItDidNotShow(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		const page = "/deadline-hold"
		v := s.signedIn(auth.Ops)
		short := v.get(page).form()
		end := v.next(v.post(page, v.get(page).form())).find(`action="(/deadline-hold/end[^"]*)"`)
		require.NoError(t, s.Holds.StartAfterRestore(t.Context(), "recover"))

		v.next(v.post(end, nil)).says("another hold has started")
		told := v.post(page, short).says("another hold has started", "on hold until ops end the hold", "restored from a backup")
		assert.NotContains(t, told.text(), "2050")
		inForce := func() holds.Cause { return apptest.Read[holds.DeadlineHold](s.Do("GET /deadline-hold")).Cause }
		require.Equal(t, holds.Restore, inForce())
		v.next(v.post(page, told.form())).says("on hold until 2040-11-11 00:30 (UTC)")
		require.Equal(t, holds.Ops, inForce())
	})
}

func TestOnlyThoseWhoAreSignedInSeeAHold(t *testing.T) {
	s := oneSite(t)
	s.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(time.Hour), Reason: "WeChat Pay is slow"}).Is(http.StatusOK)
	assert.NotContains(t, s.stranger().get("/sign-in").text(), "WeChat")
	viewer := s.signedIn(auth.Viewer)
	assert.NotContains(t, viewer.get("/deadline-hold").says("WeChat").text(), "End the hold")
	viewer.get("/no-such-page").says("WeChat")
	viewer.get("/tasks").says("The end of a deadline hold")
	s.Jump(time.Hour)
	assert.NotContains(t, viewer.get("/").text(), "WeChat")
}

func TestAnOrderInItsGraceSaysSoAndOffersNoChangeOfAmounts(t *testing.T) {
	s := oneSite(t)
	f := apptest.Campaign(apptest.T(0), apptest.T(day))
	f.TeamTTLSeconds = new(int64(1800))
	p := s.Create(f)
	unpaid := s.Place(apptest.Checkout(p, s.Buy(p, 0).TeamID))
	v, page := s.signedIn(auth.Admin), "/order?no="+unpaid.OrderNo
	v.get(page).says("Pay by 2040-11-11 00:30 Its grace ends 2040-11-11 00:31", "Change the amounts")
	s.At(30 * time.Minute)
	assert.NotContains(t, v.get(page).says("waits for a payment notice").text(), "Change the amounts")
	v.get(strings.Replace(page, "?", "/amounts?", 1)).says("whose time to pay has passed")
	v.get("/teams/1").says("Its deadline has passed. It waits for payment notices.")
}

func TestAChangeOfAmountsIsOfferedOnlyWhileTheAPIAcceptsOne(t *testing.T) {
	s := oneSite(t)
	p := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	paid, unpaid, v := s.Buy(p, 0), s.Place(apptest.Checkout(p, 0)), s.signedIn(auth.Admin)
	check := func(when string, o orders.Order, want bool) {
		assert.Equal(t, want, strings.Contains(v.get("/order?no="+o.OrderNo).text(), "Change the amounts"), "the button, %s", when)
		assert.Equal(t, want, v.get("/order/amounts?no="+o.OrderNo).Code == http.StatusOK, "the form, %s", when)
		s.Do("PATCH /orders/"+o.OrderNo, `{"shipping_amount": 100}`).Is(map[bool]int{true: http.StatusOK, false: http.StatusConflict}[want])
	}
	check("once paid", paid, false)
	s.Do("PUT /deadline-hold", holds.Request{Until: apptest.T(2 * time.Hour)}).Is(http.StatusOK)
	check("before pay_by", unpaid, true)
	s.At(unpaid.PayBy.Std().Sub(apptest.Epoch))
	check("at pay_by, during a hold by ops", unpaid, false)
	require.NoError(t, s.Holds.StartAfterRestore(t.Context(), "recover"))
	check("at pay_by, during the hold after a restore", unpaid, true)
}

func TestAHoldAfterAnOutageGivesItsReasonInTheUsersLanguage(t *testing.T) {
	s := oneSite(t)
	s.Jump(time.Minute)
	hold, _ := holds.AfterOutage(apptest.T(0), apptest.T(time.Minute))
	require.NoError(t, s.DB.Write(t.Context(), func(tx *gorm.DB) error { return s.Holds.StartAfterOutage(tx, hold) }))
	page := s.signedIn(auth.Ops).with("Accept-Language", "zh").get("/deadline-hold").says("直至 2040-11-11 00:02", "服务曾中断", "将取代当前的暂缓")
	assert.NotContains(t, page.text(), hold.Reason)
}
