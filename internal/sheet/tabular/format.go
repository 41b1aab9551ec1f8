package tabular

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// NumberFormat is how a workbook shows a cell's number.
type NumberFormat struct {
	form Form
	// Step is the finest part of a date that is shown.
	Step time.Duration
	// Offset is the zone that a time is shown with, if any.
	Offset string
	// ReadersSign is set for a money format that shows the currency sign of the country where the file is opened.
	ReadersSign bool

	// whole lists the parts of the format before the decimals. Each is a text, or a place for a digit.
	whole           []part
	after           string
	fewest, most    int // decimals
	power           int // of ten, by which the number is scaled
	grouped, worded bool
}

type part struct {
	text  string // for a digit's place, the text to show when there is no digit
	place bool
}

// builtInFormat returns the format that ECMA-376 gives a number, including the East Asian formats.
func builtInFormat(id int) (f *NumberFormat) {
	switch {
	case id == 18, id == 20, id == 22, id == 32, id == 34, id == 55:
		return &NumberFormat{form: Moment, Step: time.Minute}
	case id >= 18 && id <= 22, id >= 32 && id <= 35, id >= 45 && id <= 47, id == 56:
		return &NumberFormat{form: Moment, Step: time.Second}
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return &NumberFormat{form: Day, Step: 24 * time.Hour}
	case id == 9:
		return customFormat("0%")
	case id == 10:
		return customFormat("0.00%")
	case id == 1:
		return customFormat("0")
	case id == 2:
		return customFormat("0.00")
	case slices.Contains([]int{3, 5, 6, 37, 38, 41, 42}, id):
		f = customFormat("#,##0")
	case slices.Contains([]int{4, 7, 8, 39, 40, 43, 44}, id):
		f = customFormat("#,##0.00")
	default:
		return nil
	}
	f.ReadersSign = id >= 5 && id <= 8 || id == 42 || id == 44
	return f
}

var (
	tokenPattern   = regexp.MustCompile(`(?is)"[^"]*"|\[[^\]]*\]|[\\_*].|;.*|general|g/通用格式|standard|.`)
	literalPattern = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|;.*|general|standard`)
	// unreadPattern matches formats for exponents, fractions and text. Those formats are ignored.
	unreadPattern    = regexp.MustCompile(`e[+-]|\?/|@`)
	conditionPattern = regexp.MustCompile(`\[[<>=]`)
	offsetPattern    = regexp.MustCompile(`(?i)(?:z|utc|gmt|(?:utc|gmt)?\+\d\d?(?::\d\d)?)$`)
)

// customFormat reads the part of a format's code that applies to positive numbers. It returns nil if the format changes nothing.
func customFormat(code string) *NumberFormat {
	const longest = 255 // a spreadsheet accepts no longer code
	code = code[:min(len(code), longest)]
	offset := offsetPattern.FindString(strings.NewReplacer(`"`, "", `\`, "", ";@", "").Replace(code))
	switch bare := literalPattern.ReplaceAllString(strings.ToLower(code), ""); {
	case strings.Contains(bare, "s.000"):
		return &NumberFormat{form: Moment, Step: time.Millisecond, Offset: offset}
	case strings.Contains(bare, "s.00"):
		return &NumberFormat{form: Moment, Step: time.Second / 100, Offset: offset}
	case strings.Contains(bare, "s.0"):
		return &NumberFormat{form: Moment, Step: time.Second / 10, Offset: offset}
	case unreadPattern.MatchString(bare):
		return nil
	case strings.ContainsAny(bare, "0#"):
	case strings.Contains(bare, "s"):
		return &NumberFormat{form: Moment, Step: time.Second, Offset: offset}
	case strings.Contains(bare, "h"):
		return &NumberFormat{form: Moment, Step: time.Minute, Offset: offset}
	case strings.ContainsAny(bare, "ymd"):
		return &NumberFormat{form: Day, Step: 24 * time.Hour}
	}
	if conditionPattern.MatchString(code) { // the format depends on the value
		return nil
	}
	return digitsFormat(code)
}

func digitsFormat(code string) *NumberFormat {
	f, fraction, commas := &NumberFormat{form: Number}, false, 0
	for _, token := range tokenPattern.FindAllString(code, -1) {
		switch place := strings.Contains("0#?", token); {
		case place && fraction:
			f.most++
			f.fewest += strings.Count(token, "0")
			commas = 0
		case place:
			f.whole = append(f.whole, part{strings.Trim(token, "#?"), true})
			f.grouped, commas = f.grouped || commas > 0, 0
		case token == ".":
			fraction = true
		case token == ",":
			commas++
		case slices.Contains([]string{"general", "g/通用格式", "standard"}, strings.ToLower(token)):
			f.whole, f.most, fraction = append(f.whole, part{"0", true}), Significant, true
		default:
			f.addText(token, fraction)
		}
	}
	f.power -= 3 * commas // each trailing comma divides the number by a thousand
	if !slices.ContainsFunc(f.whole, func(p part) bool { return p.place }) || f.most == Significant && !f.worded {
		return nil
	}
	return f
}

func (f *NumberFormat) addText(token string, afterDecimals bool) {
	text := token
	switch token[0] {
	case '%':
		f.power += 2
	case '"':
		text = strings.Trim(token, `"`)
	case '\\':
		text = token[1:]
	case '[': // a colour or a condition, unless it is a currency, as in [$€-407]
		text = ""
		if currency, is := strings.CutPrefix(token, "[$"); is {
			text, _, _ = strings.Cut(strings.TrimSuffix(currency, "]"), "-")
		}
	case '_', '*', ';': // padding, or the formats for other numbers
		text = ""
	}
	f.worded = f.worded || strings.TrimSpace(text) != ""
	if afterDecimals {
		f.after += text
	} else {
		f.whole = append(f.whole, part{text: text})
	}
}

// Precision returns what a spreadsheet rounds a time to before it shows it: a second, unless the format shows parts of one.
func (f *NumberFormat) Precision() time.Duration {
	if f == nil || f.form != Moment {
		return time.Second
	}
	return min(f.Step, time.Second)
}

// IsMask reports whether the format only adds zeros and text to a whole number, as "TEA-"000 does.
func (f *NumberFormat) IsMask() bool {
	return f != nil && f.form == Number && f.most == 0 && f.power == 0 && !f.grouped
}

// Show returns a number as a spreadsheet shows it, which is also what the spreadsheet saves in CSV.
func (f *NumberFormat) Show(digits string) string {
	n, _ := strconv.ParseFloat(digits, 64) // the worksheet's reader has checked the number
	if f == nil || n < 0 {
		return digits
	}
	scaled := math.Round(significant(n*math.Pow10(f.power+f.most))) / math.Pow10(f.most)
	whole, fraction, _ := strings.Cut(digitsOf(scaled), ".")
	fraction += strings.Repeat("0", max(f.fewest-len(fraction), 0))
	if fraction != "" {
		fraction = "." + fraction
	}
	return strings.TrimSpace(f.showWhole(whole) + fraction + f.after)
}

// showWhole sets digits in their places, from the right. The first place takes all that are left.
func (f *NumberFormat) showWhole(digits string) (shown string) {
	for end := len(digits) - 3; f.grouped && end > 0; end -= 3 {
		digits = digits[:end] + "," + digits[end:]
	}
	first := slices.IndexFunc(f.whole, func(p part) bool { return p.place })
	for i, p := range slices.Backward(f.whole) {
		switch last := len(digits) - 1; {
		case !p.place, digits == "":
			shown = p.text + shown
		case i == first:
			shown, digits = digits+shown, ""
		default:
			shown, digits = digits[last:]+shown, digits[:last]
		}
	}
	return shown
}

// Significant is how many digits of a number a spreadsheet keeps. The rest are
// the noise of binary fractions, as in 19.989999999999998.
const Significant = 15

func significant(n float64) float64 {
	n, _ = strconv.ParseFloat(strconv.FormatFloat(n, 'e', Significant-1, 64), 64)
	return n
}

func digitsOf(n float64) string { return strconv.FormatFloat(significant(n), 'f', -1, 64) }
