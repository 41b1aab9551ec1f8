package console_test

import (
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// campaignForm is a valid new campaign, with pairs of a name and a value typed over it.
func campaignForm(v visitor, typed ...string) url.Values {
	return v.get("/campaigns/new").form(append([]string{
		"name", "Tea", "time_zone", "America/New_York", "ends_at", "2041-12-01 10:00", "goods[0].sku", "TEA", "goods[0].price", "9.90",
	}, typed...)...)
}

func TestARefusalStandsAtItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	s := oneSite(t)
	v := s.signedIn(auth.Merchant, "m-1")
	for _, c := range []struct{ name, value, english, chinese string }{
		{"starts_at", "2041-03-10 02:30", "does not exist in America/New_York", "不存在"},
		{"starts_at", "2041-11-03 01:30", "happens twice in America/New_York", "出现两次"},
		{"starts_at", "2039-11-11 09:00", "in the past", "已过去"},
		{"ends_at", "2041-12-01", "no time of day", "缺少时分"},
		{"time_zone", "Beijing", "IANA name", "IANA 时区名"},
		{"name", " ", "Is required", "必填"},
		{"team_size", "1", "Must be from 2", "须在 2"},
		{"team_ttl_seconds", "900000000000", "Must be from", "须在"},
		{"currency", "yuan", "ISO 4217", "ISO 4217"},
		{"goods[0].price", "9.999", "decimals", "小数"},
		{"goods[0].quota", "lots", "whole number", "须为整数"},
	} {
		for language, want := range map[string]string{"en-GB": c.english, "fr, zh-CN;q=0.8": c.chinese} {
			got := v.with("Accept-Language", language).post("/campaigns/new", campaignForm(v, c.name, c.value)).is(http.StatusUnprocessableEntity)
			assert.Contains(t, got.errorAt(c.name), want)
			assert.Equal(t, c.value, got.form().Get(c.name))
		}
	}
	require.Empty(t, s.Events(""))

	v.post("/campaigns/new", campaignForm(v, "starts_at", "2041-11-03 01:30 -05:00")).is(http.StatusSeeOther)
	require.Equal(t, time.Date(2041, 11, 3, 6, 30, 0, 0, time.UTC), s.Promotion(1).StartsAt.Std())
	require.Contains(t, v.post("/campaigns/new", campaignForm(v)).errorAt("goods[0].sku"), "is in campaign 1")
}

func TestSavingAFormAsItCameChangesNothing(t *testing.T) {
	s := oneSite(t)
	twice := instant.Of(time.Date(2041, 11, 3, 6, 30, 0, 0, time.UTC)) // the second 01:30 in New York
	f := apptest.Campaign(apptest.T(1234*time.Millisecond), twice)
	f.TimeZone, f.Currency, f.TeamTTLSeconds = new("America/New_York"), new("KWD"), new(int64(3601))
	f.Goods = []promotion.GoodsFields{{SKU: " padded ", Price: 1234, ListPrice: new(int64(1_000_000)), Quota: 5}}
	s.Create(f)
	v := s.signedIn(auth.Ops)
	for _, now := range []time.Duration{0, time.Hour} {
		s.At(now)
		before := s.Promotion(1)
		v.post("/campaigns/1/edit", v.get("/campaigns/1/edit").form()).is(http.StatusSeeOther)
		require.Equal(t, before, s.Promotion(1))
	}
}

func TestAConflictShowsTheOtherPersonsChangeAndLosesNeither(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
		merchant, ops := s.signedIn(auth.Merchant, "m-1"), s.signedIn(auth.Ops)
		mine := merchant.get("/campaigns/1/edit").form("name", "Green tea")
		ops.post("/campaigns/1/edit", ops.get("/campaigns/1/edit").form("goods[0].price", "8.80", "reason", "Match the rival")).is(http.StatusSeeOther)

		conflict := merchant.post("/campaigns/1/edit", mine).says("Not saved", "by ops", "Match the rival", "CN¥9.90 → CN¥8.80")
		require.Equal(t, "Tea", s.Promotion(1).Name)
		merchant.post("/campaigns/1/edit", conflict.form()).is(http.StatusSeeOther)
		p := s.Promotion(1)
		require.Equal(t, "Green tea", p.Name)
		require.EqualValues(t, 880, p.Goods[0].Price)
	})
}

func TestAShiftIsMadeOnlyOnceAndOnlyAsPreviewed(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		tea := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		s.At(0)
		s.Buy(tea, 0)
		v := s.signedIn(auth.Ops)
		form := url.Values{"id": {"1"}, "by": {"2"}, "by.unit": {"hours"}, "direction": {"earlier"}}
		preview := v.post("/campaigns/shift", form).says("Teams with less time: 1. Money paid in them: CN¥9.90.")
		form.Set("confirm", preview.find(`name="confirm" value="(.*?)"`))
		form.Set("opened", preview.form().Get("opened"))

		form.Set("by", "3")
		v.post("/campaigns/shift", form).says("Nothing was moved")
		form.Set("by", "2")
		v.post("/campaigns/shift", form).is(http.StatusSeeOther)
		v.post("/campaigns/shift", form).says("Nothing was moved")
		require.Equal(t, apptest.T(22*time.Hour), s.Promotion(1).EndsAt)
	})
}

func TestAnActionThatHasLapsedIsRefusedInTheUsersLanguage(t *testing.T) {
	s := oneSite(t)
	s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
	v := s.signedIn(auth.Ops)
	v.post("/campaigns/1/pause", nil).says("Cannot pause a campaign that is scheduled")
	v.with("Accept-Language", "zh").post("/campaigns/1/pause", nil).says("活动未开始，无法暂停")
	v.post("/campaigns/1/delete", nil).is(http.StatusSeeOther)
	v.get("/campaigns/1").is(http.StatusNotFound)
}

var rowPattern = regexp.MustCompile(`id="campaign-(\d+)"`)

// listed returns the ids of the campaigns in a list, through all its pages.
func listed(v visitor, path, query string) string {
	var ids []string
	for query = "?limit=2&" + query; ; {
		got := v.get(path + query).is(http.StatusOK)
		for _, m := range rowPattern.FindAllStringSubmatch(got.Body.String(), -1) {
			ids = append(ids, m[1])
		}
		if !strings.Contains(got.Body.String(), `rel="next"`) {
			return strings.Join(ids, " ")
		}
		query = got.find(`rel="next" href="(.*?)"`)
	}
}

func TestListsAreFilteredAndInTheOrderOfWhatHappensNext(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		for _, window := range [][2]time.Duration{{0, 9}, {0, 5}, {0, 5}, {4, 6}, {3, 8}, {3, 8}, {20, 21}, {0, 1}} {
			s.Create(apptest.Campaign(apptest.T(window[0]*day), apptest.T(window[1]*day)))
		}
		s.At(0)
		s.At(day)
		v := s.signedIn(auth.Ops)
		assert.Equal(t, s.IDs("{8} {7} {6} {5} {4} {3} {2} {1}"), listed(v, "/campaigns", ""))
		assert.Equal(t, s.IDs("{2} {3} {1}"), listed(v, "/campaigns", "state=selling"))
		assert.Equal(t, s.IDs("{5} {6} {4} {7}"), listed(v, "/campaigns", "state=scheduled"))
		assert.Equal(t, s.IDs("{8}"), listed(v, "/campaigns", "state=final"))
		assert.Equal(t, s.IDs("{1} {5} {6}"), listed(v, "/campaigns", "from=2040-11-17&to=2040-11-30&q=TEA"))
		assert.Equal(t, s.IDs("{2} {3} {1} {5} {6} {4}"), listed(v, "/calendar", ""))
		assert.Equal(t, s.IDs("{7}"), listed(v, "/calendar", "span=day&day=2040-12-01"))
		assert.Equal(t, s.IDs("{2} {3} {1}"), listed(v, "/campaigns", "state=selling&merchant_id=m-1"))

		s.Jump(3*day + time.Hour) // and their tasks are late
		assert.Equal(t, s.IDs("{5} {6} {4} {7}"), listed(v, "/campaigns", "state=scheduled"))
	})
}
