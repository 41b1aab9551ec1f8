// Package sheet owns campaigns as spreadsheets: reading the CSV and xlsx files
// that people save, writing ones that they can edit, and prices and times as
// people write them. It never guesses: what could mean two things is refused.
package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/pintuan/pintuan/internal/problem"
)

// invalid says what is wrong with a value, in words that follow its field's name.
func invalid(format string, args ...any) problem.Cause {
	return problem.New(problem.Invalid, "invalid", format, args...)
}

// blank reports whether r is a space, or one of the invisible marks that come
// along with pasted text.
func blank(r rune) bool {
	return unicode.IsSpace(r) || r >= '\u200b' && strings.ContainsRune("\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff", r)
}

// plain returns text in lower case and ordinary width, with single spaces.
func plain(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(width.Fold.String(text), blank), " "))
}
