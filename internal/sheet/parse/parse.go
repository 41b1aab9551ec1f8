// Package parse reads times, zones, prices and counts as people write them. It never guesses: it refuses a text
// that could mean two things. Its errors name no field, so the caller must add that.
package parse

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// Blank reports whether r is a space, or one of the invisible marks that come
// along with pasted text.
func Blank(r rune) bool {
	return unicode.IsSpace(r) || r >= '\u200b' && strings.ContainsRune("\u200b\u200e\u200f\u202a\u202c\u202d\u2060\ufeff", r)
}

// Plain returns text in lower case and ordinary width, with single spaces.
func Plain(text string) string {
	return strings.ToLower(strings.Join(strings.FieldsFunc(width.Fold.String(text), Blank), " "))
}
