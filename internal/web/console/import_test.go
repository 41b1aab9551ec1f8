package console_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/sheet"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

func TestTheTemplateIsInTheUsersZoneAndItsExampleIsNotImported(t *testing.T) {
	v := oneSite(t).signedIn(auth.Merchant, "m-1")
	v = v.with("Cookie", v.header.Get("Cookie")+"; pintuan_zone=Asia/Tokyo")
	require.Contains(t, v.get("/import/template").Body.String(), "Asia/Tokyo")
	for _, format := range []string{"csv", "xlsx"} {
		for _, language := range []string{"en", "zh"} {
			template := v.with("Accept-Language", language).get("/import/template?format=" + format).is(http.StatusOK)
			require.Contains(t, template.Header().Get("Content-Disposition"), "template."+format)
			v.upload(template.Body.String(), nil).says("2 things are allowed", "the template's example", "The sheet changes nothing")
		}
	}
	require.Empty(t, v.Events(""))
}

func TestAnExportFollowsTheFilterAndCanBeEditedAndImported(t *testing.T) {
	eachSite(t, func(t *testing.T, s site) {
		s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
		s.Create(apptest.Campaign(apptest.T(time.Hour), apptest.T(day)))
		s.At(0)
		v := s.signedIn(auth.Ops)
		v.upload(v.get("/export?format=xlsx").Body.String(), nil).says("The sheet changes nothing", "Unchanged 2")

		edited := strings.Replace(v.get("/export?state=scheduled").Body.String(), "9.90", "8.80", 1)
		v.upload(edited, nil).says("Changed 1 Unchanged 0", "CN¥9.90 → CN¥8.80")
		v.upload(edited, url.Values{"confirm": {""}, "reason": {"Autumn prices"}}).says("has been imported")
		require.EqualValues(t, 880, s.Promotion(s.ID(2)).Goods[0].Price)
		v.get(s.IDs("/campaigns/{2}")).says("by ops", "Autumn prices")
		v.get("/export?from=someday").is(http.StatusBadRequest).says("From: Must be a date")
	})
}

func TestThePreviewWarnsOfTeamsCutShortAndLinksToATwin(t *testing.T) {
	s := oneSite(t)
	p := s.Create(apptest.Campaign(apptest.T(0), apptest.T(day)))
	s.Buy(p, 0)
	v := s.signedIn(auth.Merchant, "m-1")
	v.upload(fmt.Sprintf("id,version,ends_at\n%d,%d,%s", p.ID, s.Promotion(p.ID).Version, apptest.T(time.Hour)), nil).
		says("any that fails is refunded", "unfinished teams: 1", "money paid: 9.90 CNY", "Nothing has been saved yet")

	coupons := fmt.Sprintf("name,kind,ends_at\nCoupon,custom,%s", apptest.T(day))
	v.upload(coupons, url.Values{"confirm": {""}}).says("has been imported")
	v.upload(coupons, nil).says(s.IDs("this row makes a second copy · See campaign {2}"))
}

func TestALongImportReportsProgressAndIsAllOrNothing(t *testing.T) {
	s := slowSite(t)
	v, confirm := s.signedIn(auth.Merchant, "m-1"), url.Values{"confirm": {""}, "time_zone": {"UTC"}}
	var rows strings.Builder
	rows.WriteString("name,sku,price,team_size,ends_at\n")
	for i := range 300 {
		fmt.Fprintf(&rows, "Tea %d,TEA-%d,9.90,2,2041-01-01 10:00\n", i, i)
	}
	v.upload(rows.String()+"Last,TEA,9.90,1,2041-01-01 10:00\n", confirm).says("Nothing has been imported", "302 D team_size Must be from 2")
	require.Empty(t, s.Events(""))

	got := v.upload(rows.String(), confirm).says("New 300", "Only the first 200")
	require.True(t, got.Flushed)
	require.Regexp(t, `^(<!--[^>]*-->)*<!--150/300 Checking the rows…-->(<!--[^>]*-->)*<!doctype`, got.Body.String())
	require.Len(t, apptest.All[promotion.Promotion](s.Client, "/promotions"), 300)
}

func TestAFileThatCannotBeReadSaysWhy(t *testing.T) {
	v := slowSite(t).signedIn(auth.Merchant, "m-1")
	v.upload(strings.Repeat("x", sheet.MaxBytes+3<<20), nil).says("larger than 20 MB")
	v.upload("", nil).says("No header row")

	gbk, err := simplifiedchinese.GBK.NewEncoder().String("活动名称,商品编码,拼团价,成团人数,结束时间\n茶叶,TEA,9.90,2,2041-01-01 10:00\n")
	require.NoError(t, err)
	v = v.with("Accept-Language", "zh")
	v.upload(gbk, nil).says("CSV 文件编码 文件不是")
	v.upload(gbk, url.Values{"encoding": {"gb18030"}}).says("2 E 结束时间 缺少时区")
	v.upload(gbk, url.Values{"encoding": {"gb18030"}, "time_zone": {"Asia/Shanghai"}}).says("新建 1", "茶叶")
}

func TestABrowserRefusesAFileThatIsTooLargeBeforeSendingIt(t *testing.T) {
	s := slowSite(t)
	b := s.browseAs(s.user("night-shift", auth.Ops))
	b.open("/import")
	b.choose(strings.Repeat("x", sheet.MaxBytes+1))
	b.until(`document.getElementById("input-file").validationMessage.includes("up to 20 MB")`)
	b.preview("small")
	b.sees("#outcome", "No header row")
}
