package parse

import (
	"cmp"
	"regexp"
	"strings"
)

// Style is a set of facts about how some numbers are written.
type Style uint8

// Point and Comma are the decimal marks. ThreeDecimals is set by a number such as 0.500 or 1299.500.
const (
	Point Style = 1 << iota
	Comma
	ThreeDecimals
)

// Marks is what a file's other numbers show about 1.500 and 1,500, which could have decimals or thousands.
type Marks struct {
	// Own is the style of the amounts in the same currency or, for a count, of the counts. File is the style of all the numbers.
	Own, File Style
}

var ambiguousPattern = regexp.MustCompile(`^[1-9]\d{0,2}[.,]\d{3}$`)

func isAmbiguous(digits string) bool { return ambiguousPattern.MatchString(digits) }

// StyleIn returns the style of a cell's number, or 0 if the text alone does not show it.
func StyleIn(text string) Style {
	_, digits, _ := splitAmount(text)
	return styleOf(digits)
}

func styleOf(digits string) Style {
	last := strings.LastIndexAny(digits, ".,")
	if last < 0 || isAmbiguous(digits) {
		return 0
	}
	written, other := marksAt(digits, last)
	switch {
	case strings.IndexByte(digits, digits[last]) < last: // a number has only one decimal mark
		return other
	case len(digits[last+1:]) == 3:
		return written | ThreeDecimals
	}
	return written
}

// marksAt returns the mark at an index of a number, and the other mark.
func marksAt(digits string, i int) (written, other Style) {
	if digits[i] == '.' {
		return Point, Comma
	}
	return Comma, Point
}

// decimalMark returns the mark that comes before a number's decimals, or 0 if nothing shows it. decimals is how many its unit has.
//
// A price of $9.90 shows that 1,500 yuan has thousands. It does not show that 150.000 has decimals, because hardly anyone
// writes three in a unit that has fewer. Only the numbers of the same unit can show that, or that 1,500 dinars has thousands.
func (m Marks) decimalMark(digits string, decimals int) Style {
	if !isAmbiguous(digits) {
		return styleOf(digits) &^ ThreeDecimals
	}
	written, other := marksAt(digits, len(digits)-len(",000"))
	own := m.Own &^ ThreeDecimals
	likely := cmp.Or(own, m.File&^ThreeDecimals, Point)
	switch {
	case m.Own == written|ThreeDecimals, decimals >= 3 && likely == written:
		return written
	case own == other, decimals < 3 && likely == other:
		return other
	}
	return 0
}
