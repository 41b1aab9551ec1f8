package tabular

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// A spreadsheet would change some texts, such as 00123 or =1+1. An export protects them with a guard, which is an
// apostrophe before the text. If the text ends in a space, another apostrophe follows it.

var (
	// convertedPattern matches the texts that a spreadsheet converts to a number, a date or a truth value.
	convertedPattern = regexp.MustCompile(`^(?i)(?:[$¥€£(]?\d[\d.,:/%e+ )年月日-]*|\.\d+|true|false|` +
		`(?:\d+[ /-]?)?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ /-]?\d+|\d+[ /-]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec))$`)
	// A spreadsheet saves a short whole number as it was.
	harmlessPattern = regexp.MustCompile(`^[1-9]\d{0,10}$`)
	roundedPattern  = regexp.MustCompile(`^\d(?:[.,]\d+)?[Ee]\+\d+$`)
	// textFormulaPattern matches ="00123", which other programs write to keep leading zeros.
	textFormulaPattern = regexp.MustCompile(`^="([^"]*)"$`)
)

// IsFormulaError reports whether text is what a failed formula leaves in a CSV file, such as #N/A.
func IsFormulaError(text string) bool {
	return slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"}, text)
}

// IsRounded reports whether text is a long number that a spreadsheet has rounded, such as 6.90123E+12.
func IsRounded(text string) bool { return roundedPattern.MatchString(text) }

// needsGuard reports whether a text needs a guard. 'Tis needs none, so its apostrophe is read as part of the text. Apostrophes
// around the text are ignored here, so that a text which only looks guarded gets a real guard too.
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

// forCSV adds a guard if a spreadsheet or an import would change the text.
func forCSV(text string) string {
	if needsGuard(text) && !harmlessPattern.MatchString(text) {
		return guard(text)
	}
	return text
}

// forXLSX adds a guard only if an import would change the text. A spreadsheet leaves a text cell alone.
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
