package console_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// saleTomorrow makes a platform sale from 00:00 to 02:00 on 12 November, in UTC.
func (s site) saleTomorrow() promotion.PlatformSale {
	return s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(day), apptest.T(day+2*time.Hour))).PlatformSale
}

func TestAMerchantSeesWhyASaleWasPausedBeforeItOpened(t *testing.T) {
	s := oneSite(t)
	p := s.Create(apptest.Enrolment(s.saleTomorrow()))
	ops, merchant := s.signedIn(auth.Ops), s.signedIn(auth.Merchant, p.MerchantID)
	ops.submit("/platform-sales/1/pause", "/platform-sales/1/pause", "reason", "Wrong banner").is(http.StatusSeeOther)
	merchant.get("/campaigns/1").says("Platform sale paused by ops 2040-11-11 00:00 Wrong banner")
	merchant.get("/campaigns").says("Platform sale paused")
	merchant.get("/calendar").says("Platform sale paused")
	ops.submit("/platform-sales/1/resume", "/platform-sales/1/resume", "reason", "Banner mended").is(http.StatusSeeOther)
	merchant.get("/campaigns/1").says("Platform sale resumed by ops 2040-11-11 00:00 Banner mended")
	assert.NotContains(t, merchant.get("/campaigns").text(), "Platform sale paused")
}

func TestAHeldCampaignsTimelinePlansItsStartAndSaysWhatItWaitsFor(t *testing.T) {
	s := oneSite(t)
	f := apptest.Enrolment(s.saleTomorrow())
	s.As(auth.Merchant, *f.MerchantID).Create(f)
	v := s.signedIn(auth.Ops)
	const planned = "Opening Scheduled Planned 2040-11-12 00:00:00.000 "
	v.get("/campaigns/1").says(planned + "It waits for ops to approve it.")
	s.Reject(s.Promotion(1)).Is(http.StatusOK)
	s.ActOnSale(1, promotion.Pause).Is(http.StatusOK)
	v.get("/campaigns/1").says(planned + "It waits for its merchant to edit it, and for ops to approve it. It waits for its platform sale to resume.")
	s.Approve(s.Promotion(1)).Is(http.StatusOK)
	s.At(day + time.Hour)
	v.get("/campaigns/1").says(planned + "It waits for its platform sale to resume. Its start has passed")
	s.Jump(day + 2*time.Hour)
	v.get("/campaigns/1").says("Closing Scheduled Planned 2040-11-12 02:00:00.000")
}

func TestTheCalendarShowsTheSlotsOfPlatformSales(t *testing.T) {
	s := oneSite(t)
	sale := s.saleTomorrow()
	s.Do("POST /platform-sales/1/repeat", promotion.Repeat{Cron: "@daily", Count: 9}).Is(http.StatusOK)
	s.ActOnSale(3, promotion.Terminate).Is(http.StatusOK)
	v := s.signedIn(auth.Merchant, "m-1")
	week := v.get("/calendar").says(sale.Name, "5 slots", "2040-11-13 00:00 → 2040-11-13 02:00", "2040-11-17 00:00 →").text()
	assert.NotContains(t, week, "2040-11-14 00:00", "that slot was terminated before its start")
	assert.NotContains(t, week, "No campaigns here")
	assert.Equal(t, "/platform-sales/2", v.get("/calendar?span=day&day=2040-11-13").find(`href="([^"]*)" id="sale-`))
	v.get("/calendar?q=nothing").says("No campaigns here")
}

func TestAChangeOfASalesZoneShowsTheTimesThatMove(t *testing.T) {
	s := oneSite(t)
	s.Create(apptest.Enrolment(s.saleTomorrow()))
	v := s.signedIn(auth.Ops)
	const path = "/platform-sales/1/edit"
	asked := v.submit(path, path, "time_zone", "Europe/Berlin").says("2040-11-12 00:00 → 2040-11-11 23:00", "2040-11-12 02:00 → 2040-11-12 01:00", "Times are in UTC.")
	v.next(v.post(path, asked.form())).says("2040-11-12 01:00 → 2040-11-12 00:00", "Times are in Europe/Berlin.")

	// The API changes only the zone, so its entry has no times.
	s.EditSale(s.Sale(1).PlatformSale, promotion.SaleFields{TimeZone: new("Asia/Tokyo")}).Is(http.StatusOK)
	v.get("/platform-sales/1").says("2040-11-11 09:00 Time zone Europe/Berlin → Asia/Tokyo Edited")
}

func TestASaleWhoseEnrolmentHasClosedIsRefusedOrNamedInARepeat(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Ops)
	const path = "/platform-sales/new"
	typed := []string{"name", "Rush", "starts_at", "2040-11-13 10:00", "ends_at", "2040-11-14 11:00", "enrol_until"}
	assert.Contains(t, v.submit(path, path, append(typed, "2040-11-10 10:00")...).errorAt("enrol_until"), "no merchant could enrol")
	v.next(v.submit(path, path, append(typed, "2040-11-11 10:00")...)).says("Saved")

	s.At(2 * day)
	const repeat = "/platform-sales/1/repeat"
	v.submit(repeat, repeat, "until", "2040-11-16", "clock_times", "00:00").says(
		"closed for 2 of the copies, so only ops could enrol campaigns there: 2040-11-14 00:00 Wed 2040-11-15 00:00 Thu This would make 3 copies",
		"2040-11-16 00:00 Fri 2040-11-17 01:00 Sat")
}

func TestARepeatsWeekdaysAreThoseOfItsZone(t *testing.T) {
	s := oneSite(t)
	s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(2*time.Hour)))
	const path = "/campaigns/1/repeat"
	preview := s.signedIn(auth.Ops).submit(path, path, "until", "2040-11-12", "time_zone", "Asia/Shanghai", "clock_times", "01:00").says("2040-11-12 01:00 Mon")
	assert.NotContains(t, preview.text(), "Enrolment")
}

func TestTheBannerOfARejectionSaysWhatCanStillBeDone(t *testing.T) {
	s := oneSite(t)
	sale := s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(day)))
	s.Reject(s.Create(apptest.Campaign(apptest.T(0), apptest.T(day))), s.Create(apptest.Enrolment(sale.PlatformSale)),
		s.Create(apptest.Campaign(apptest.T(day), apptest.T(2*day)))).Is(http.StatusOK)
	v := s.signedIn(auth.Ops)
	v.get("/campaigns/1").says("prices and rules can no longer change", "terminate it, then copy it")
	v.get("/campaigns/2").says("prices and rules can no longer change", "terminate it and enrol a new campaign")
	require.NotContains(t, v.get("/campaigns/3").says("An edit by its merchant sends it back").text(), "can no longer change")
}

func TestWhatWasTerminatedShowsWhenItReallyEnded(t *testing.T) {
	s := oneSite(t)
	sale := s.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(day)))
	s.Create(apptest.Enrolment(sale.PlatformSale))
	s.Create(apptest.Campaign(apptest.T(day), apptest.T(2*day)))
	s.At(time.Hour)
	s.ActOnSale(1, promotion.Terminate).Is(http.StatusOK)
	s.Act(2, promotion.Terminate).Is(http.StatusOK)
	v := s.signedIn(auth.Ops)
	const ran, never = "2040-11-11 00:00 → 2040-11-11 01:00", "Terminated at 2040-11-11 01:00, before its start"
	v.get("/campaigns").says(ran, never)
	v.get("/campaigns/1").says(ran, "Planned end 2040-11-12 00:00")
	v.get("/campaigns/2").says(never)
	v.get("/platform-sales?sales=").says(ran)
	v.get("/platform-sales/1").says(ran, "Planned end 2040-11-12 00:00")
}

func TestATimelineNamesTheSystemInTheUsersLanguage(t *testing.T) {
	s := oneSite(t)
	s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	s.signedIn(auth.Ops).with("Accept-Language", "zh").get("/campaigns/1").says("活动开始 系统自动")
}
