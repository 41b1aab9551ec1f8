package sheet_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// priced returns a sheet with a campaign for each currency and price.
func priced(pairs ...string) string {
	file := "name,sku,price,currency,team_size,starts_at,ends_at\n"
	for i := 0; i < len(pairs); i += 2 {
		file += fmt.Sprintf("C%d,S%[1]d,\"%s\",%s,2,%s\n", i, pairs[i+1], pairs[i], window)
	}
	return file
}

func TestAnAmountIsReadInTheStyleOfItsOwnCurrency(t *testing.T) {
	n := reader(t)
	for file, want := range map[string]int64{
		priced("VND", "150.000 ₫", "USD", "$9.90"):                     150_000,
		priced("VND", "150.000đ", "KWD", "0.500"):                      150_000,
		priced("VND", "150,000", "USD", "9.90"):                        150_000,
		priced("CLP", "$15.000", "USD", "9.90"):                        15_000,
		priced("JPY", "1,500", "EUR", "9,90"):                          1500,
		priced("EUR", "1.500", "EUR", "9,90", "USD", "9.90"):           150_000,
		priced("IDR", "Rp 150.000", "IDR", "1.500.000", "USD", "9.90"): 15_000_000,
		priced("KWD", "1.500", "USD", "9.90"):                          1500,
		priced("TND", "1,500", "TND", "2,5", "USD", "9.90"):            1500,
		priced("KWD", "1,500", "EUR", "9,90"):                          1500,
		priced("CNY", "9.900", "CNY", "1299.500"):                      990,
	} {
		assert.Equal(t, want, items(n.Do(previewing, file))[0].Goods[0].Price, file)
	}
}

func TestOtherNumbersDoNotTurnThousandsIntoDecimals(t *testing.T) {
	n := reader(t)
	for _, file := range []string{
		priced("IDR", "Rp 150.000", "USD", "$9.90"),
		priced("EUR", "1.500 €", "EUR", "9.90"),
		priced("EUR", "1.500 €", "KWD", "0.500"),
		priced("JPY", "990.000", "USD", "9.90"),
		priced("VND", "150.000", "VND", "1,500,000"),
		priced("KWD", "1,500", "USD", "9.90"),
		priced("KWD", "1.500", "EUR", "9,90"),
	} {
		causes := refusedWith(t, n.Do(previewing, file), "row 2, column C: price is")
		assert.Contains(t, causes[0].Message, "could have decimals or thousands")
	}
	refusedWith(t, n.Do(previewing, teaHeader+strings.Replace(teaRow, "100", "1.000", 1)), `row 2, column D: quota is "1.000", which could have`)

	b := newBook(t, []any{"name", "sku", "price", "currency", "team_size", "ends_at"}, []any{"Pho", "P", nil, "JPY", 2, "2031-11-18 10:00"})
	b.set("C2", 150, "0.000")
	warnedWith(t, n.Do(previewing, b.bytes()), "row 2, column C: price is shown as 150.000, but holds 150")
}

func TestEveryPriceOfAnEditIsReadInTheStoredCurrency(t *testing.T) {
	n := reader(t)
	items(n.Do(importing, priced("VND", "1", "USD", "1")))
	edited := items(n.Do(previewing, "id,version,sku,price,list_price,leader_price,tier2_team_size,tier2_price,tier2_leader_price\n"+
		"1,1,S0,150.000,200.000,140.000,5,120.000,110.000\n2,1,S2,9.90,15.00,,,,"))[0]
	assert.Equal(t, "S0 2:150000/140000 5:120000/110000", tiersOf(edited.Promotion))
	assert.EqualValues(t, 200_000, edited.Goods[0].ListPrice)
}
