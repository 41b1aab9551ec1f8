package parse_test

import (
	"testing"

	"github.com/bojanz/currency"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/sheet/parse"
)

func TestPricesAreReadAsPeopleWriteThem(t *testing.T) {
	for code, prices := range map[string]map[string]int64{
		"CNY": {
			"9.9": 990, "19.99": 1999, "9,90": 990, ".5": 50, "0.500": 50, "15": 1500, "1299.500": 129950, "1,500": 150000,
			"1,299.50": 129950, "1.299,50": 129950, "1 299,50": 129950, "1\u202f299,50": 129950, "1’299.50": 129950,
			"1.234.567": 123456700, "¥9.9": 990, "￥９．９０": 990, "9.9元": 990, "RMB 9.90": 990, "9.90 cny": 990, "CN¥ 9.90": 990,
		},
		"EUR": {"9,90 €": 990, "€9.90": 990, "15,- €": 1500},
		"USD": {"$9.90": 990, "US$9.90": 990},
		"HKD": {"$9.90": 990, "HK$9.90": 990},
		"PLN": {"9,90 zł": 990},
		"INR": {"₹1,29,900.50": 12990050, "Rs. 99": 9900},
		"JPY": {"1,500": 1500, "¥990": 990, "990円": 990, "990.00": 990},
		"KWD": {"1.500": 1500, "1,5": 1500, "1,234.567": 1234567},
	} {
		for text, want := range prices {
			got, err := parse.Price(text, code)
			assert.NoError(t, err, "%s %s", text, code)
			assert.Equal(t, want, got, "%s %s", text, code)
		}
	}
}

func TestADoubtfulPriceIsRefusedWithItsCause(t *testing.T) {
	for _, c := range [][3]string{
		{"1.500", "CNY", "decimals or thousands"}, {"1,500", "KWD", "decimals or thousands"},
		{"9.9999", "CNY", "at most 2 decimals"}, {"9.5", "JPY", "whole number"},
		{"$9.90", "CNY", "currency is CNY"}, {"HK$9", "USD", "currency is USD"}, {"1.5万", "CNY", "万"}, {"80%", "CNY", "%"},
		{"1,2,3", "CNY", "out of place"}, {"9 90", "CNY", "out of place"}, {"1.299.50", "CNY", "out of place"},
		{"about 9.90", "CNY", "an amount"}, {"-5", "CNY", "an amount"}, {"", "CNY", "an amount"}, {"1e3", "CNY", "an amount"}, {"9-10", "CNY", "an amount"},
		{"99999999999999999999", "CNY", "too large"}, {"9", "", "unknown currency"},
	} {
		_, err := parse.Price(c[0], c[1])
		assert.ErrorContains(t, err, c[2], c[0])
	}
}

func TestAFormattedPriceIsReadBackInEveryCurrency(t *testing.T) {
	require.Equal(t, "0.05", parse.FormatPrice(5, "CNY"))
	for _, code := range currency.GetCurrencyCodes() {
		for _, minor := range []int64{1, 990, 1500, 123456, 1_000_000_000_000} {
			got, err := parse.Price(parse.FormatPrice(minor, code), code)
			require.NoError(t, err, code)
			require.Equal(t, minor, got, code)
		}
	}
}

func TestCountsAreWholeNumbers(t *testing.T) {
	for text, want := range map[string]int64{"3": 3, "３人": 3, "1,000": 1000, "1 000": 1000, "100.0": 100} {
		got, err := parse.Count(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"2.5", "1.000", "-1", "30 min", "1万", "$3", ""} {
		_, err := parse.Count(text)
		assert.Error(t, err, text)
	}
}
