package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// paged reads a list two items at a time, and returns a field of each.
func paged(n *apptest.Node, path, field string) (all []string) {
	for cursor := "0"; cursor != ""; {
		page := apptest.Read[apptest.Page[map[string]json.RawMessage]](n.Do("GET " + path + "&limit=2&cursor=" + cursor))
		for _, item := range page.Items {
			all = append(all, strings.Trim(string(item[field]), `"`))
		}
		if cursor = page.NextCursor; len(page.Items) == 0 {
			break
		}
	}
	return all
}

func TestAFilterGivenTwiceMeansEitherValueOnEveryList(t *testing.T) {
	testenv.EachStore(t, func(t *testing.T, store testenv.Store) {
		n := apptest.New(t, store)
		for i, merchant := range []string{"a", "b", "c", "a,b", "b", "a"} {
			f := apptest.Campaign(apptest.T(0), apptest.T(time.Hour))
			f.MerchantID, f.Name = &merchant, new(fmt.Sprint("tea ", i))
			n.Jump(time.Duration(i) * time.Second)
			p := n.Create(f)
			checkout := apptest.Checkout(p, 0)
			checkout.OrderNo = fmt.Sprint("O", i)
			n.Cancel(n.Pay(n.Place(checkout)).Order).Is(http.StatusOK)
		}
		n.Act(1, promotion.Pause).Is(http.StatusOK)
		n.CreateSale(apptest.Sale(promotion.Custom, apptest.T(time.Minute), apptest.T(time.Hour)))
		n.At(time.Minute)

		const ab, since = "merchant_id=b&merchant_id=a", "&from=2040-11-11T00:00:01Z"
		for _, c := range []struct{ path, field, want string }{
			{"/promotions?" + ab, "name", "tea 0,tea 1,tea 4,tea 5"},
			{"/promotions?merchant_id=a,b", "name", "tea 3"},
			{"/promotions?status=WAIT&status=UNDERWAY&" + ab, "name", "tea 1,tea 4,tea 5"},
			{"/promotions?q=tea&q=5&merchant_id=a", "name", "tea 0,tea 5"},
			{"/orders?" + ab, "order_no", "O0,O1,O4,O5"},
			{"/orders?newest=true&" + ab + since, "order_no", "O5,O4,O1"},
			{"/payments?" + ab, "order_no", "O0,O1,O4,O5"},
			{"/payments?newest=true&order_no=O2&order_no=O0&order_no=O3", "order_no", "O3,O2,O0"},
			{"/refunds?status=FAILED&status=PENDING&" + ab + since, "order_no", "O1,O4,O5"},
			{"/teams?promotion_id={3}&promotion_id=1&status=FAILED&status=FORMING", "merchant_id", "a,c"},
			{"/events?order_no=O4&order_no=O1&order_no=none&type=order.paid&type=refund.requested", "order_no", "O1,O1,O4,O4"},
			{"/tasks?executor=promotion.close&executor=order.timeout&state=SCHEDULED&state=DEAD", "executor", strings.Repeat(",promotion.close,order.timeout", 6)[1:]},
			{"/platform-sales?kind=flash_sale&kind=custom", "kind", "custom"},
		} {
			assert.Equal(t, n.IDs(c.want), strings.Join(paged(n, n.IDs(c.path), c.field), ","), c.path)
		}
		for _, export := range []string{"/promotions/export", "/exports/orders", "/exports/payments", "/exports/refunds"} {
			assert.Equal(t, 1+4, strings.Count(n.Do("GET "+export+"?"+ab).Is(http.StatusOK).Body.String(), "\n"), export)
		}

		var many string
		for i := range 51 {
			many += fmt.Sprint("&sku=", i)
		}
		for query, field := range map[string]string{
			"status=WAIT&status=open": "status", "status=&status=WAIT": "status", "series_id=1&series_id=0": "series_id", ab + many: "sku", since + since + "&from=2041-01-01T00:00:00Z": "from",
		} {
			assert.Equal(t, field, n.Do("GET /promotions?"+query).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		}
	})
}
