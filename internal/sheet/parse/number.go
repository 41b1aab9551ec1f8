package parse

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	"github.com/pintuan/pintuan/internal/problem"
)

// Price reads an amount in a currency's major units, such as ¥1,299.50 or
// 1 299,50 €, and returns it in minor units.
func Price(text, currencyCode string) (int64, error) { return Marks{}.Price(text, currencyCode) }

// Count reads a whole number, such as 1,000.
func Count(text string) (int64, error) { return Marks{}.Count(text) }

// FormatPrice writes minor units as major ones, with all the currency's decimals.
func FormatPrice(minor int64, currencyCode string) string {
	decimals, _ := currency.GetDigits(currencyCode)
	text := fmt.Sprintf("%.*d", int(decimals)+1, minor)
	if decimals == 0 {
		return text
	}
	return text[:len(text)-int(decimals)] + "." + text[len(text)-int(decimals):]
}

var (
	// A number may have a sign or a unit on either side.
	amountPattern = regexp.MustCompile(`^(?:([^\d.,\- ]+)(?:\. | )?)?([\d.,' ]*\d)(?:[.,]-)? ?([^\d.,\- ]*)\.?$`)
	signPattern   = regexp.MustCompile(`[a-z]{0,2}\p{Sc}|%|[a-z]+|\pL+`)
	// The groups are the first digit, the other digits, and the exponent.
	scientificPattern = regexp.MustCompile(`^(\d)(?:[.,](\d+))?[Ee]([+-]\d\d?)$`)
	// Digits are grouped in threes, or as in India, in twos before the last three.
	groupsPattern = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{2,3})*,\d{3}|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+)$`)

	countUnits    = []string{"", "人", "人团", "件", "个", "份", "秒", "s", "sec", "seconds", "pcs", "units", "people"}
	currencyWords = map[string][]string{
		"CNY": {"元", "块", "rmb", "人民币", "yuan"}, "JPY": {"円", "日元"}, "KRW": {"원"}, "TWD": {"元"},
		"HKD": {"港元", "港币"}, "USD": {"美元"}, "EUR": {"欧元", "euro"}, "INR": {"rs"}, "CHF": {"fr"},
		"VND": {"đ", "vnđ", "đồng"},
	}
)

// splitAmount splits a number from the signs or units around it. digits is empty if there is no number.
func splitAmount(text string) (before, digits, after string) {
	if m := amountPattern.FindStringSubmatch(strings.ReplaceAll(Plain(text), "’", "'")); m != nil {
		return m[1], m[2], m[3]
	}
	return "", "", ""
}

// IsCountUnit reports whether a word, such as "pcs", can follow a count without changing its value.
func IsCountUnit(word string) bool { return slices.Contains(countUnits, word) }

// Price is the function [Price], in a file that uses the marks.
func (m Marks) Price(text, code string) (int64, error) {
	decimals, err := Decimals(code)
	if err != nil {
		return 0, err
	}
	if n, exact := scientific(text, decimals); exact {
		return n, nil
	}
	before, digits, after := splitAmount(text)
	wrongSign := cmp.Or(CheckSign(before, code), CheckSign(after, code))
	if wrongSign != nil && HasOtherUnit(text, code) {
		return 0, wrongSign
	}
	if wrongSign != nil || digits == "" {
		return 0, problem.Value("must be an amount such as 9.90, not %.40q", text)
	}
	if decimals == 0 && m.Own == 0 && isAmbiguous(digits) && isGroupedAtHome(digits, code) {
		digits = withoutGroups(digits)
	}
	return m.scale(digits, decimals)
}

// Count is the function [Count], in a file that uses the marks.
func (m Marks) Count(text string) (int64, error) {
	if n, exact := scientific(text, 0); exact {
		return n, nil
	}
	before, digits, after := splitAmount(text)
	if digits == "" || before != "" || !IsCountUnit(after) {
		return 0, problem.Value("must be a whole number, not %.40q", text)
	}
	return m.scale(digits, 0)
}

// scientific is like scale, for a number such as 1.999E+01. A spreadsheet saves only the digits that it shows. So if
// the digits stop before the last decimal, the number may have been rounded, and is not exact.
func scientific(text string, decimals int) (n int64, exact bool) {
	m := scientificPattern.FindStringSubmatch(text)
	if m == nil {
		return 0, false
	}
	digits := m[1] + m[2]
	end := 1 + atoi(m[3]) + decimals
	if end < 1 || end > len(digits) || strings.Trim(digits[end:], "0") != "" {
		return 0, false
	}
	n, err := strconv.ParseInt(digits[:end], 10, 64)
	return n, err == nil
}

// scale multiplies a number by ten to the power of decimals. It refuses a result that is not whole.
func (m Marks) scale(digits string, decimals int) (int64, error) {
	mark := m.decimalMark(digits, decimals)
	if mark == 0 && isAmbiguous(digits) {
		return 0, problem.Value("is %q, which could have decimals or thousands: write it with no thousands separator, and not with three decimals", digits)
	}
	separator := "."
	if mark == Comma {
		separator = ","
	}
	whole, fraction, _ := strings.Cut(digits, separator)
	if groupsPattern.MatchString(whole) {
		whole = withoutGroups(whole)
	}
	fraction = strings.TrimRight(fraction, "0")
	switch {
	case strings.ContainsAny(whole+fraction, ".,' "):
		return 0, problem.Value("has a separator out of place in %.40q", digits)
	case len(fraction) > decimals && decimals == 0:
		return 0, problem.Value("must be a whole number, not %.40q", digits)
	case len(fraction) > decimals:
		return 0, problem.Value("must have at most %d decimals, not %.40q", decimals, digits)
	}
	n, err := strconv.ParseInt("0"+whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
	if err != nil {
		return 0, problem.Value("is too large")
	}
	return n, nil
}

func withoutGroups(digits string) string {
	return strings.Join(strings.FieldsFunc(digits, func(r rune) bool { return !unicode.IsDigit(r) }), "")
}

// homeOf returns the locale of a currency's country, whose code is the start of the currency's.
func homeOf(code string) currency.Locale {
	spoken, _ := language.Make("und-" + code[:2]).Base()
	return currency.Locale{Language: spoken.String(), Territory: code[:2]}
}

// isGroupedAtHome reports whether the currency's own country separates thousands as the digits do: 150.000 in Vietnam, or 1,500 in Japan.
func isGroupedAtHome(digits, code string) bool {
	amount, _ := currency.NewAmount(withoutGroups(digits), code) // the caller has checked both
	return strings.Contains(currency.NewFormatter(homeOf(code)).Format(amount), digits)
}

// Decimals returns the number of decimals in a currency's amounts.
func Decimals(code string) (int, error) {
	decimals, known := currency.GetDigits(code)
	if !known || code == "" {
		return 0, problem.Value("cannot be read in the unknown currency %.40q", code)
	}
	return int(decimals), nil
}

// CheckSign refuses a sign that is not the currency's: $9.90 is not 9.90 yuan.
func CheckSign(sign, code string) error {
	if sign == "" || strings.EqualFold(sign, code) || slices.Contains(currencyWords[code], sign) {
		return nil
	}
	for _, locale := range []currency.Locale{{Language: "en"}, homeOf(code)} {
		symbol, _ := currency.GetSymbol(code, locale)
		symbol = strings.TrimSuffix(Plain(symbol), ".")
		bare := strings.TrimLeft(symbol, "abcdefghijklmnopqrstuvwxyz") // the $ of HK$
		if sign == symbol || sign == bare || bare != "" && sign == strings.ToLower(code[:2])+bare {
			return nil
		}
	}
	return problem.Value("is marked %.40q, but the campaign's currency is %s", sign, code)
}

// HasOtherUnit reports whether a price is marked with a per cent sign, or with the sign of another currency.
func HasOtherUnit(text, code string) bool {
	return slices.ContainsFunc(signPattern.FindAllString(Plain(text), -1), func(sign string) bool {
		known := currency.IsValid(strings.ToUpper(sign)) || strings.ContainsFunc(sign, func(r rune) bool { return r == '%' || unicode.Is(unicode.Sc, r) })
		for _, words := range currencyWords {
			known = known || slices.Contains(words, sign)
		}
		return known && CheckSign(sign, code) != nil
	})
}

// InMajorUnits rewrites the bounds in a price's refusal in major units, such as 0.01 for 1. Other causes are unchanged.
func InMajorUnits(cause problem.Cause, currencyCode string) problem.Cause {
	return cause.WithBounds(func(minor int64) string { return FormatPrice(minor, currencyCode) })
}
