package sheet_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

const (
	tiersSheet = `name,sku,team_size,price,leader_price,tier2_team_size,tier2_price,tier2_leader_price,tier3_team_size,tier3_price,new_buyers_only,starts_at,ends_at
Tea,T1,2,9.90,7.90,5,¥7.9,0,10,5.90元,是,` + window + `
,T2,,5,,,4,,,3,,,
`
	tiersMade = "T1 2:990/790 5:790/0 10:590 T2 2:500 5:400 10:300"
)

// tiersOf writes each SKU's tiers, as size:price/leader's price.
func tiersOf(p promotion.Promotion) string {
	var words []string
	for _, g := range p.Goods {
		words = append(words, g.SKU)
		for _, tier := range g.AllTiers(p.TeamSize) {
			words = append(words, fmt.Sprint(tier.TeamSize, ":", tier.Price))
			if tier.LeaderPrice != nil {
				words[len(words)-1] += fmt.Sprint("/", *tier.LeaderPrice)
			}
		}
	}
	return strings.Join(words, " ")
}

func TestTiersGoThroughASheetAndBackUnchanged(t *testing.T) {
	n := reader(t)
	made := items(warnedWith(t, n.Do(importing, tiersSheet), "row 2, column H: tier2_leader_price is 0, so a leader gets one unit free"))[0]
	require.Equal(t, tiersMade, tiersOf(made.Promotion))
	require.True(t, made.NewBuyersOnly)
	items(n.Do(importing, header+"Plain,P,5,,,2,"+window))
	for _, query := range downloads {
		assert.Equal(t, []string{"unchanged", "unchanged"}, effects(warnedWith(t, n.Do(importing, export(n, query)))), query)
	}
	copies := items(newNode(t, testenv.SQLite(t)).Do(previewing, strings.Replace(string(export(n, "")), "id,", "#id,", 1)))
	assert.Equal(t, []string{tiersMade, "P 2:500"}, []string{tiersOf(copies[0].Promotion), tiersOf(copies[1].Promotion)})
}

func TestASheetChangesOnlyTheTiersColumnsThatItHas(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, tiersSheet))
	for sheet, want := range map[string]string{
		"price\n1,1,T1,9\n1,1,T2,5":                    "T1 2:900/790 5:790/0 10:590 T2 2:500 5:400 10:300",
		"tier3_price\n1,1,T1,5\n1,1,T2,2":              "T1 2:990/790 5:790/0 10:500 T2 2:500 5:400 10:200",
		"第二档人数\n1,1,T1,6\n1,1,T2,":                     "T1 2:990/790 6:790/0 10:590 T2 2:500 6:400 10:300",
		"tier2_team_size\n1,1,T1,\n1,1,T2,":            "T1 2:990/790 10:590 T2 2:500 10:300",
		"团长价,tier2_leader_price\n1,1,T1,,无\n1,1,T2,免单": "T1 2:990 5:790 10:590 T2 2:500/0 5:400 10:300",
	} {
		assert.Equal(t, want, tiersOf(items(n.Do(previewing, "id,version,sku,"+sheet))[0].Promotion), sheet)
	}
	refusedWith(t, n.Do(previewing, "id,version,sku,price\n1,1,T1,9\n1,1,T3,5"), "row 3: tier2_price is required", "row 3: tier3_price is required")
	refusedWith(t, n.Do(previewing, "id,version,sku,tier2_team_size,tier3_price\n1,1,T1,,10"), "row 2, column E: tier3_price must not be above")

	n.Act(1, promotion.Start).Is(http.StatusOK)
	refusedWith(t, n.Do(previewing, fmt.Sprintf("id,version,sku,tier3_price\n1,%d,T1,5.90\n,,T2,2", n.Promotion(1).Version)), "row 3: tiers cannot change")
}

func TestTheExportsOfEarlierReleasesKeepTheirMeaning(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, tiersSheet))
	n.Edit(n.Promotion(1), promotion.Fields{TeamTTLSeconds: new(int64(0))}).Is(http.StatusOK)
	const (
		names = "id,version,merchant_id,name,sku,goods_name,price,list_price,quota,currency,team_size,starts_at,ends_at,time_zone,title,description," +
			"team_ttl_seconds,pay_timeout_seconds,virtual_fill_min,limit_per_order,limit_per_buyer,status,option_status,taken"
		row = "1,2,m-1,Tea,%s,,%s,%[2]s,0,CNY,2,2031-11-11T00:00:00+08:00,2031-11-12T00:00:00+08:00,Asia/Shanghai,,,0,1800,0,0,0,WAIT,NOTHING,0%s\n"
	)
	for moreNames, more := range map[string]string{
		"": "", ",kind,platform_sale_id,announce_at,remind_seconds,team_remind_seconds,metadata,series_id,review,review_reason": ",group_buy,,,0,0,,,APPROVED,",
	} {
		sheet := names + moreNames + "\n" + fmt.Sprintf(row, "T1", "9.90", more) + fmt.Sprintf(row, "T2", "5.00", more)
		assert.Equal(t, []string{"unchanged"}, effects(warnedWith(t, n.Do(importing, sheet))))
	}
}

func TestAnEmptyTimeToFillIsADayOrNoChangeAndZeroIsUntilTheEnd(t *testing.T) {
	n := reader(t)
	made := items(n.Do(importing, "team_ttl_seconds,"+header+",Tea,A,5,,,2,"+window+"\n0,Rice,B,5,,,2,"+window))
	assert.Equal(t, []int64{86_400, 0}, []int64{made[0].TeamTTLSeconds, made[1].TeamTTLSeconds})
	assert.Equal(t, []string{"unchanged", "unchanged"}, effects(n.Do(previewing, "id,version,team_ttl_seconds\n1,1,\n2,1,")))
	assert.Zero(t, items(n.Do(previewing, "id,version,team_ttl_seconds\n1,1,0"))[0].TeamTTLSeconds)
}

func TestAMistakeInATierIsToldOnceAndAtItsCell(t *testing.T) {
	n := reader(t)
	for _, c := range [][3]string{
		{"7.90,5,", "7.90,2,", "row 2, column F: tier2_team_size must be larger than the 2"},
		{"7.90,5,", "7.90,,", "row 2, column F: tier2_team_size is required, since the tier has a price"},
		{",5,,,4", ",5,,6,4", "row 3, column F: tier2_team_size differs from row 2"},
		{",4,", ",,", "row 3, column G: tier2_price is required"},
		{"¥7.9", "$7.9", `row 2, column G: tier2_price is marked "$"`},
		{"¥7.9,0", "¥7.9,8", "row 2, column H: tier2_leader_price must be from 0.00 to 7.90"},
		{"9.90,7.90", "9.90,-", "row 2, column E: leader_price could mean free or no leader's price"},
		{"是", "x", `row 2, column K: new_buyers_only is "x", which could be a tick or a cross`},
		{"是", "maybe", "row 2, column K: new_buyers_only must be yes or no"},
	} {
		refusedWith(t, n.Do(previewing, strings.Replace(tiersSheet, c[0], c[1], 1)), c[2])
	}
	warnedWith(t, n.Do(previewing, strings.NewReplacer("5.90元", "0.59", ",0,", ",,").Replace(tiersSheet)), "row 2, column J: tier3_price is under a tenth")
}

func TestYesAndNoAreReadAsPeopleTypeThem(t *testing.T) {
	n := reader(t)
	for want, words := range map[bool]string{true: "TRUE|Yes|Ｙ|1|是|√|✔️", false: "FALSE|no|N|0|否|×|-|"} {
		sheet := "老带新," + header
		for i, word := range strings.Split(words, "|") {
			sheet += fmt.Sprintf("%s,Tea %d,%[2]d,5,,,2,%s\n", word, i, window)
		}
		for _, p := range items(n.Do(previewing, sheet)) {
			assert.Equal(t, want, p.NewBuyersOnly, "row %d", p.Row)
		}
	}
}

func TestAnExportOfOrdersHasTheTierAndItsPrices(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, tiersSheet))
	n.Act(1, promotion.Start).Is(http.StatusOK)
	n.Buy(n.Promotion(1), 0)
	records, err := csv.NewReader(n.Do("GET /exports/orders").Body).ReadAll()
	require.NoError(t, err)
	at := slices.Index(records[0], "team_size")
	require.Greater(t, at, slices.Index(records[0], "metadata"), "the older columns keep their places")
	assert.Equal(t, []string{"team_size", "unit_price", "leader_discount"}, records[0][at:at+3])
	assert.Equal(t, []string{"2", "9.90", "2.00"}, records[1][at:at+3])
}
