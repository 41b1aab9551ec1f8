package sheet_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

const kindsSheet = `活动类型,活动名称,商品编码,秒杀价,成团人数,开始时间,结束时间,预热时间,提前提醒秒数,元数据
拼团,Tea,T1,9.90,3,2031-11-11 00:00,2031-11-12 00:00,,,
Flash Sale,Cups,C1,5,,2031-11-11 00:00,2031-11-11 02:00,2031-11-10 20:00,600,
,,C2,6,,,,,,
custom,Coupon,,,,2031-11-11 00:00,2031-11-12 00:00,,,"{""save"": 40, ""spend"": 300}"
`

func TestEveryKindGoesThroughASheetAndBackUnchanged(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := newNode(t, store)
		var made []string
		for _, p := range items(warnedWith(t, n.Do(importing, kindsSheet))) {
			made = append(made, fmt.Sprint(p.Kind, " ", len(p.Goods), " ", int64((p.EndsAt-p.StartsAt)/instant.Hour), " ", p.AnnounceAt != 0, " ", p.RemindSeconds, " ", p.Metadata))
		}
		require.Equal(t, []string{"group_buy 1 24 false 0 ", "flash_sale 2 2 true 600 ", `custom 0 24 false 0 {"save":40,"spend":300}`}, made)
		sale := n.CreateSale(apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(time.Hour)))
		n.Reject(n.Create(apptest.Enrolment(sale.PlatformSale))).Is(http.StatusOK)
		for _, query := range downloads {
			exported := n.Do("GET /promotions/export?" + query).Body.Bytes()
			assert.Equal(t, slices.Repeat([]string{"unchanged"}, 4), effects(warnedWith(t, n.Do(importing, exported))), query)
		}

		cleared := items(n.Do(importing, n.IDs("id,version,announce_at,kind,platform_sale_id\n{2},1,,,")))[0]
		assert.Equal(t, []any{instant.Time(0), promotion.FlashSale}, []any{cleared.AnnounceAt, cleared.Kind})
	})
}

func TestAChineseExportHasNoEnglishWordsAndIsReadBack(t *testing.T) {
	n := reader(t)
	made := items(n.Do(importing, "kind,name,sku,price,team_size,starts_at,ends_at\n"+
		"group_buy,一,甲,1,2,"+window+"\nflash_sale,二,乙,1,,"+window+"\n,,丙,1\ncustom,三,,,,"+window+"\ncustom,四,,,,"+window))
	n.Act(made[1].ID, promotion.Start).Is(http.StatusOK)
	n.StopGoods(made[1].ID, promotion.Stop{SKU: "乙"}).Is(http.StatusOK)
	n.Act(made[2].ID, promotion.Start).Is(http.StatusOK)
	n.Act(made[2].ID, promotion.Pause).Is(http.StatusOK)
	n.Act(made[3].ID, promotion.Terminate).Is(http.StatusOK)

	file := string(export(n, "lang=zh"))
	codes := strings.NewReplacer("Asia/Shanghai", "", "CNY", "", "ID", "")
	assert.NotRegexp(t, `[A-Za-z]{2}`, codes.Replace(file))
	assert.NotRegexp(t, `[a-z]{2}`, n.Do("GET /promotions/template?lang=zh").Body.String())
	assert.Equal(t, []string{"活动"}, openBook(t, export(n, "lang=zh&format=xlsx")).GetSheetList())

	older := strings.NewReplacer(",已通过", ",APPROVED", ",已暂停", ",paused", ",可开启", ",CAN_OPEN").Replace(file)
	for _, file := range []string{file, older} {
		assert.Equal(t, slices.Repeat([]string{"unchanged"}, 4), effects(warnedWith(t, n.Do(previewing, file))))
	}
	refusedWith(t, n.Do(previewing, strings.Replace(file, "已暂停", "进行中", 1)), "row 5, column ")
	refusedWith(t, n.Do(previewing, "当前状态,"+teaHeader+"已暂停,"+teaRow), "row 2, column A: state cannot be set")
}

func TestWhatAKindCannotHaveIsRefusedAtItsCell(t *testing.T) {
	n := reader(t)
	for _, c := range [][3]string{
		{"Flash Sale,Cups,C1,5,,", "Flash Sale,Cups,C1,5,2,", "row 3, column E: team_size means nothing for the kind flash_sale"},
		{"Flash Sale", "auction", "row 3, column A: kind must be one of"},
		{"Coupon,,", "Coupon,X,1", "row 5, column C: goods means nothing for the kind custom"},
		{"9.90,3", "9.90,", "row 2, column E: team_size must be from 2"},
		{`""save"": 40`, `save: 40`, "row 5, column J: metadata must be a JSON object"},
		{"2031-11-10 20:00", "2031-11-11 01:00", "row 3, column H: announce_at must not be after the start"},
	} {
		refusedWith(t, n.Do(previewing, strings.Replace(kindsSheet, c[0], c[1], 1)), c[2])
	}
}

func TestASheetEnrolsByItsColumnOrByTheImportsParameter(t *testing.T) {
	n := reader(t)
	f := apptest.Sale(promotion.FlashSale, apptest.T(0), apptest.T(time.Hour))
	f.MaxPricePercent = new(int64(80))
	n.CreateSale(f)
	n.CreateSale(apptest.Sale(promotion.Custom, apptest.T(0), apptest.T(time.Hour)))

	enrolled := items(warnedWith(t, n.Do(previewing+"&platform_sale_id=1", "name,sku,price,list_price,平台活动ID\nTea,T1,0.01,8999,\nTea,,,,2"), "row 2, column C: price is under a tenth"))
	assert.Equal(t, []any{int64(1), promotion.FlashSale, apptest.T(0), int64(2), promotion.Custom},
		[]any{enrolled[0].PlatformSaleID, enrolled[0].Kind, enrolled[0].StartsAt, enrolled[1].PlatformSaleID, enrolled[1].Kind})
	refusedWith(t, n.Do(previewing+"&platform_sale_id=1", "name,sku,price,list_price\nTea,T1,9,10"), "row 2, column C: price must be at most 80% of the list price")
	n.Do(previewing+"&platform_sale_id=1", "name,sku,price,list_price,ends_at\nTea,T1,1,10,2040-12-01 10:00").Refused(http.StatusConflict, "not_editable")
	n.Do(previewing+"&platform_sale_id=9", "name,sku,price\nTea,T1,1").Refused(http.StatusNotFound, "not_found")

	for query, want := range map[string]promotion.Kind{"platform_sale_id=1": promotion.FlashSale, "platform_sale_id=2": promotion.Custom, "kind=custom": promotion.Custom, "kind=flash_sale": promotion.FlashSale} {
		template := n.Do("GET /promotions/template?" + query).Is(http.StatusOK).Body.String()
		assert.NotContains(t, template, "team_size")
		assert.Empty(t, items(n.Do(previewing, template)), "the example is skipped")
		assert.Equal(t, want, items(n.Do(previewing, strings.NewReplacer("Example: ", "", "EXAMPLE-", "").Replace(template)))[0].Kind, query)
	}
}
