package tabular

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// A guard is an apostrophe before text that would not survive as it stands, and
// another after it if it ends in a space.

var (
	// convertedPattern is what a spreadsheet makes a number, a date or a truth value of.
	convertedPattern = regexp.MustCompile(`^(?i)(?:[$¥€£(]?\d[\d.,:/%e+ )年月日-]*|\.\d+|true|false|` +
		`(?:\d+[ /-]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ /-]?\d+|\d+[ /-]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))$`)
	// A spreadsheet saves a short whole number as it was.
	harmlessPattern = regexp.MustCompile(`^[1-9]\d{0,10}$`)
	roundedPattern  = regexp.MustCompile(`^\d(?:[.,]\d+)?[Ee]\+\d+$`)
	// textFormulaPattern is how other programs keep leading zeros from it.
	textFormulaPattern = regexp.MustCompile(`^="([^"]*)"$`)
)

// IsFormulaError reports whether text is what CSV holds for a formula that failed, such as a SKU's look-up.
func IsFormulaError(text string) bool {
	return slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}, text)
}

// IsRounded reports whether text is how a spreadsheet saves a long number.
func IsRounded(text string) bool { return roundedPattern.MatchString(text) }

// needsGuard reports whether an apostrophe before the text is a guard, unlike
// that of 'Tis. Apostrophes around the text make no difference, so that text
// which only looks guarded gets a guard of its own.
func needsGuard(text string) bool {
	core := strings.Trim(text, "'")
	return core != "" && (strings.ContainsAny(core[:1], "=+-@") || strings.TrimFunc(core, parse.Blank) != core ||
		convertedPattern.MatchString(core) || IsFormulaError(core))
}

func endsBlank(text string) bool {
	core := strings.TrimRight(text, "'")
	return strings.TrimRightFunc(core, parse.Blank) != core
}

func guard(text string) string {
	if endsBlank(text) {
		return "'" + text + "'"
	}
	return "'" + text
}

// forCSV guards text against both a spreadsheet and an import.
func forCSV(text string) string {
	if needsGuard(text) && !harmlessPattern.MatchString(text) {
		return guard(text)
	}
	return text
}

// forXLSX guards text only against an import, since a text cell stays text.
func forXLSX(text string) string {
	if Unguard(strings.TrimFunc(text, parse.Blank)) != text || IsRounded(text) || IsFormulaError(text) {
		return guard(text)
	}
	return text
}

// Unguard returns the text that a trimmed cell stands for.
func Unguard(cell string) string {
	if m := textFormulaPattern.FindStringSubmatch(cell); m != nil {
		return m[1]
	}
	text, guarded := strings.CutPrefix(cell, "'")
	switch {
	case !guarded || !needsGuard(text):
		return cell
	case endsBlank(text):
		return strings.TrimSuffix(text, "'")
	default:
		return text
	}
}
