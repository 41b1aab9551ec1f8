package tabular

import (
	"cmp"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// sepPattern matches a first line such as "sep=;", which tells Excel the separator. That line does not count as a row.
var sepPattern = regexp.MustCompile(`^(?i)"?sep=([^"\r\n])"?[,;\t]*(?:\r\n?|\n)`)

// CSVFile is a file whose encoding and separator are known.
type CSVFile struct {
	text      string
	Separator string
}

// OpenCSV decodes a file and finds its separator. For each possible separator, it scores the first header among the given
// number of rows, and the best score wins. score must return 0 for a row that is not a header.
func OpenCSV(file []byte, encodingName string, rows int, score func([]Cell) int) (CSVFile, error) {
	text, err := decode(file, cmp.Or(encodingName, "UTF-8"))
	if err != nil {
		return CSVFile{}, err
	}
	if first, _, _ := strings.Cut(text, "\n"); strings.HasSuffix(first, "\r") { // the file uses CRLF, so line breaks inside cells do too
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}
	if m := sepPattern.FindStringSubmatch(text); m != nil {
		return CSVFile{text[len(m[0]):], m[1]}, nil
	}
	separator, first := findHeader(text, rows, score)
	return CSVFile{unwrap(text, first), separator}, nil
}

// HasHeader reports whether [OpenCSV] would find a header in a text.
func HasHeader(text string, rows int, score func([]Cell) int) bool {
	_, first := findHeader(text, rows, score)
	return first != ""
}

// linePrefixPattern matches what a reply to a mail, or a list, puts before each line.
var linePrefixPattern = regexp.MustCompile(`(?m)^(?:(?:> ?)+|[-•] )`)

// unwrap removes the marks that come with pasted text, if the header's first cell has them. They would become part of the values.
func unwrap(text, firstHeading string) string {
	switch {
	case strings.HasPrefix(firstHeading, "`"): // a chat's code marks, which close at the end of the last row
		return strings.TrimRight(text, "` \r\n")
	case linePrefixPattern.MatchString(firstHeading + " "):
		return linePrefixPattern.ReplaceAllString(text, "")
	}
	return text
}

// Read calls row for each row that is not empty.
func (f CSVFile) Read(row RowFunc, progress Progress) error {
	rows := splitter{rest: f.text, separator: f.Separator}
	for rows.next() {
		if err := row(rows.number, rows.cells); err != nil {
			return err
		}
		if err := progress(len(f.text)-len(rows.rest), len(f.text)); err != nil {
			return err
		}
	}
	return rows.err
}

// decode converts a file from the named encoding. A byte-order mark overrides the name.
func decode(file []byte, name string) (string, error) {
	named, err := htmlindex.Get(name)
	if err != nil {
		return "", problem.Field("encoding", "must name an encoding, such as utf-8, gbk or windows-1252")
	}
	text, _, err := transform.String(unicode.BOMOverride(named.NewDecoder()), string(file))
	if err != nil {
		return "", err
	}
	// A decoder does not fail on bad bytes, but writes U+FFFD for them. Valid UTF-8 may contain that character itself.
	if bad := strings.IndexAny(text, "\x00\ufffd"); bad >= 0 && (text[bad] == 0 || named != unicode.UTF8 || !utf8.Valid(file)) {
		cause := problem.Value("the file is not %.40s text: choose its encoding, such as gbk, or upload it as xlsx", name)
		cause.Field = "encoding"
		if bad > 1 && text[bad] == 0 && utf8.Valid(file) { // UTF-16 has one in its first letter
			cause = problem.Value("the text has a NUL character, which cannot be stored: remove it")
		}
		return "", InRow(strings.Count(text[:bad], "\n")+1, cause)
	}
	return text, nil
}

// findHeader returns the separator that makes the best header of the text's first rows, and that header's first cell.
func findHeader(text string, most int, headerScore func([]Cell) int) (best, first string) {
	best, bestScore := ",", 0
	for _, separator := range []string{",", ";", "\t", "|", "，"} {
		rows := splitter{rest: text, separator: separator}
		for tried := 0; tried < most && rows.next(); tried++ {
			score := headerScore(rows.cells)
			if score > bestScore {
				best, bestScore, first = separator, score, rows.cells[0].Text
			}
			if score > 0 {
				break
			}
		}
	}
	return best, first
}

// splitter cuts text into rows and cells. encoding/csv does not suit files that people type. It accepts the quote in 27" only in a mode in
// which an unclosed quote silently swallows the rest of the file. It also keeps all of a row's empty cells in memory.
type splitter struct {
	rest, separator string

	number int
	cells  []Cell
	err    error
}

// next moves on to the next filled row, and reports whether there is one.
func (s *splitter) next() bool {
	for s.cells = s.cells[:0]; len(s.cells) == 0 && s.rest != ""; {
		s.number++
		for position, more := int32(0), true; more; position++ {
			text, closed := s.field()
			if !closed {
				s.err = InCell(s.number, position, problem.Value("a quote opens here and never closes"))
				return false
			}
			text = strings.TrimFunc(text, parse.Blank)
			if text != "" {
				s.cells = append(s.cells, Cell{Text: text, Position: position})
			}
			if len(s.cells) > maxCells {
				s.err = tooWide(s.number)
				return false
			}
			s.rest, more = strings.CutPrefix(s.rest, s.separator)
		}
		s.rest = strings.TrimPrefix(strings.TrimPrefix(s.rest, "\r"), "\n")
	}
	return len(s.cells) > 0
}

// field takes the text up to the next separator or line break that is not in quotes.
func (s *splitter) field() (text string, closed bool) {
	if inside, quoted := strings.CutPrefix(strings.TrimLeft(s.rest, " "), `"`); quoted {
		end := closingQuote(inside)
		if end < 0 {
			return "", false
		}
		// If more text follows the closing quote, as in "Best" tea, the quotes are part of the text.
		if after := strings.TrimLeft(inside[end+1:], " "); s.atBreak(after) {
			s.rest = after
			return strings.ReplaceAll(inside[:end], `""`, `"`), true
		}
	}
	end := 0
	for !s.atBreak(s.rest[end:]) {
		end++
	}
	text, s.rest = s.rest[:end], s.rest[end:]
	return text, true
}

func (s *splitter) atBreak(text string) bool {
	return text == "" || text[0] == '\n' || text[0] == '\r' || strings.HasPrefix(text, s.separator)
}

// closingQuote returns the index of the first quote that is not doubled, or -1.
func closingQuote(text string) int {
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], `""`) {
			i++
		} else if text[i] == '"' {
			return i
		}
	}
	return -1
}
