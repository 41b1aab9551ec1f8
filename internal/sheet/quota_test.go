package sheet_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// stocked imports a campaign whose SKU A has a quota of 100 and B none, and returns a function to try an edit of it.
func stocked(t *testing.T) (n *apptest.Node, try func(columns string, rows ...string) apptest.Reply) {
	n = reader(t)
	p := items(n.Do(importing, header+"Tea,A,5,,100,2,"+window+"\n,B,5"))[0]
	return n, func(columns string, rows ...string) apptest.Reply {
		prefix := fmt.Sprintf("\n%d,%d,", p.ID, p.Version)
		return n.Do(previewing, "id,version,"+columns+prefix+strings.Join(rows, prefix))
	}
}

func TestOnlyAWordLiftsALimit(t *testing.T) {
	_, try := stocked(t)
	for cell, want := range map[string]int64{"": 100, "7": 7, "Unlimited": 0, "不限": 0} {
		assert.Equal(t, want, items(warnedWith(t, try("sku,quota", "A,"+cell, "B,")))[0].Goods[0].Quota, cell)
	}
	for cell, want := range map[string]string{"0": "must not be 0", "0.00": "must not be 0", "-": "could mean", "无": "could mean"} {
		refusedWith(t, try("sku,quota", "A,"+cell, "B,").Is(http.StatusUnprocessableEntity), "row 2, column D: quota "+want)
	}
	warnedWith(t, try("sku,price,quota", "A2,5,", "A,5,", "B,5,"), `row 2, column E: quota is empty, so "A2" sells with no limit`)
}

func TestANewRowHasNoQuotaOfZeroAndNothingTaken(t *testing.T) {
	n, try := stocked(t)
	refusedWith(t, n.Do(previewing, testdata(t, "stock-of-0.csv")), "row 2, column D: quota must not be 0")
	refusedWith(t, try("sku,price,quota", "A,5,", "C,5,0"), "row 3, column E: quota must not be 0")
	refusedWith(t, n.Do(previewing, "taken,"+teaHeader+"40,"+teaRow), "row 2, column A: taken cannot be set")
	refusedWith(t, try("sku,price,taken", "A,5,0", "C,5,3"), "row 3, column E: taken cannot be set")
}

func TestAnEditCannotSetAStatusOrAReview(t *testing.T) {
	_, try := stocked(t)
	refusedWith(t, try("status,review,name", "END,REJECTED,Tea"), "row 2, column C: status is not the campaign's", "row 2, column D: review is not the campaign's")
	refusedWith(t, try("state,name", "paused,Tea"), "row 2, column C: state is not the campaign's")
	assert.Equal(t, []string{"unchanged"}, effects(try("state,status,review,name", "scheduled,WAIT,APPROVED,Tea")))
}

func TestAnEmptyGraceIsTheDefaultInANewRowAndNoChangeInAnEdit(t *testing.T) {
	n, try := stocked(t)
	graces := func(r apptest.Reply) (all []int64) {
		for _, p := range items(r) {
			all = append(all, p.PayGraceSeconds)
		}
		return all
	}
	assert.Equal(t, []int64{60}, graces(try("pay_grace_seconds", "")))
	assert.Equal(t, []int64{20, 0}, graces(n.Do(importing, "pay_timeout_seconds,pay_grace_seconds,"+header+"100,,Rice,R,5,,,2,"+window+"\n100,0,Oats,O,5,,,2,"+window)))
	for _, query := range downloads {
		assert.Equal(t, []int64{60, 20, 0}, graces(n.Do(previewing, export(n, query))), query)
	}

	template := n.Do("GET /promotions/template?kind=" + string(promotion.FlashSale)).Body.String()
	typedOver := strings.NewReplacer("Example: tea week", "Rush", "EXAMPLE-", "", ",300,", ",50,").Replace(template)
	assert.Equal(t, []int64{10}, graces(n.Do(previewing, typedOver)))
}

func TestOnlyAnOlderExportHasZeroForNoLimit(t *testing.T) {
	n, try := stocked(t)
	typedOver := strings.Replace(string(export(n, "format=csv")), "unlimited", "0", 1)
	refusedWith(t, n.Do(previewing, typedOver), "row 3, column I: quota must not be 0")
	refusedWith(t, try("sku,quota", "A,100", "B,0"), "row 3, column D: quota must not be 0")
	older := strings.Replace(typedOver, "pay_grace_seconds", "#", 1)
	assert.Equal(t, []string{"unchanged"}, effects(n.Do(previewing, older)))
}

func TestAWordForNothingIsNoQuota(t *testing.T) {
	n, try := stocked(t)
	for _, word := range []string{"无", "none", "-"} {
		refusedWith(t, n.Do(previewing, header+"Rice,R,5,,"+word+",2,"+window), "row 2, column E: quota could mean")
		refusedWith(t, try("sku,quota", "A,100", "B,"+word), "row 3, column D: quota could mean")
	}
}

func TestANewRowCannotSayThatItDoesNotSell(t *testing.T) {
	n := reader(t)
	for _, c := range [][2]string{{"state", "paused"}, {"state", "final"}, {"status", "END"}, {"status", "暂停"}, {"option_status", "CAN_OPEN"}, {"review", "PENDING"}, {"review", "rejected"}, {"taken", "30.5"}} {
		refusedWith(t, n.Do(previewing, c[0]+","+teaHeader+c[1]+","+teaRow), "row 2, column A: "+c[0])
	}
	assert.Equal(t, []string{"new"}, effects(n.Do(previewing, "state,status,option_status,review,taken,"+teaHeader+"selling,UNDERWAY,CAN_CLOSE,APPROVED,0,"+teaRow)))
}

func TestADeletedRowIsWarnedOf(t *testing.T) {
	_, try := stocked(t)
	warnedWith(t, try("sku", "B"), `row 2, column C: sku "A" has no row`)
	warnedWith(t, try("sku", "B", "A"))
	warnedWith(t, try("name", "Green tea"))
}
