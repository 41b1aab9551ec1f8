package tabular

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"
)

// The limits of an xlsx file. They keep a small file from taking much memory.
const (
	maxUnpacked   = 128 << 20
	maxToken      = 1 << 20   // bytes of one tag or one text
	maxItems      = 2_000_000 // shared texts, or styles
	maxFormats    = 10_000
	maxWorksheets = 1000
)

// The days from which the two date systems count. The first is a day early, because spreadsheets count a 29 February 1900 that never was.
var (
	epoch1900 = time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	epoch1904 = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Workbook is an xlsx file, with the texts and styles that its worksheets share.
//
// excelize writes our workbooks, but cannot read them within an import's 512 MB. Its row reader does not report a cell's type, format
// or merge, and it stops silently at broken XML. Its other calls load the whole worksheet, which takes more than 512 MB at 50,000 rows.
// It also loads all styles on opening, so a file of a few kilobytes can take over a gigabyte.
type Workbook struct {
	parts    map[string]*zip.File // by path, in lower case
	unpacked int                  // bytes of the parts that have been opened
	progress Progress

	Worksheets []Worksheet
	// Epoch is the day from which the workbook counts dates.
	Epoch  time.Time
	texts  []string
	styles []*NumberFormat
	// uncalculated is set if a program wrote formulas without calculating them. Such programs save 0 as each result.
	uncalculated bool
}

// Worksheet is one sheet of a workbook.
type Worksheet struct {
	Name, part string
	Hidden     bool
}

// Damaged is the refusal of a workbook that no spreadsheet would save.
func Damaged() error {
	return unreadable("the file is not a whole xlsx workbook: save it again as xlsx or CSV")
}

func tooComplex() error {
	return tooLarge("the workbook holds too much besides its rows: copy them into a new one")
}

// OpenWorkbook reads everything in a file except the worksheets' cells.
func OpenWorkbook(file []byte, progress Progress) (*Workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
	if err != nil {
		return nil, Damaged()
	}
	b := &Workbook{parts: map[string]*zip.File{}, progress: progress, Epoch: epoch1900}
	for _, part := range archive.File {
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	root, err := b.related("")
	if err != nil {
		return nil, err
	}
	main := root["officeDocument"]
	parts, err := b.related(main)
	if err != nil {
		return nil, err
	}
	if err := b.readWorksheets(main, parts); err != nil {
		return nil, err
	}
	if err := b.readStyles(parts["styles"]); err != nil {
		return nil, err
	}
	return b, b.readTexts(parts["sharedStrings"])
}

// related returns the paths that a part refers to, by their ids and by their types.
func (b *Workbook) related(part string) (map[string]string, error) {
	folder, name := path.Split(part)
	paths := map[string]string{}
	return paths, b.walk(folder+"_rels/"+name+".rels", func(t tag) error {
		if t.opens("Relationship") {
			target, absolute := strings.CutPrefix(t.attr("Target"), "/")
			if !absolute {
				target = path.Join(folder, target)
			}
			paths[t.attr("Id")], paths[path.Base(t.attr("Type"))] = target, target
		}
		return within(len(paths), 10*maxWorksheets)
	})
}

func (b *Workbook) readWorksheets(part string, paths map[string]string) error {
	return b.walk(part, func(t tag) error {
		switch {
		case t.opens("workbookPr") && t.is("date1904"):
			b.Epoch = epoch1904
		case t.opens("calcPr"):
			b.uncalculated = t.is("fullCalcOnLoad")
		case t.opens("sheet"):
			hidden := slices.Contains([]string{"hidden", "veryHidden"}, t.attr("state"))
			b.Worksheets = append(b.Worksheets, Worksheet{t.attr("name"), paths[t.attr("id")], hidden})
		}
		return within(len(b.Worksheets), maxWorksheets)
	})
}

func (b *Workbook) readStyles(part string) error {
	if part == "" {
		return nil
	}
	formats, section := map[string]*NumberFormat{}, ""
	return b.walk(part, func(t tag) error {
		switch {
		case t.opens("numFmts"), t.opens("cellStyleXfs"), t.opens("cellXfs"), t.opens("dxfs"):
			section = t.name
		case t.opens("numFmt") && section == "numFmts":
			formats[t.attr("numFmtId")] = customFormat(t.attr("formatCode"))
		case t.opens("xf") && section == "cellXfs":
			id := t.attr("numFmtId")
			if _, known := formats[id]; !known {
				formats[id] = builtInFormat(atoi(id))
			}
			b.styles = append(b.styles, formats[id])
		}
		return cmp.Or(within(len(formats), maxFormats), within(len(b.styles), maxItems))
	})
}

func (b *Workbook) readTexts(part string) error {
	if part == "" {
		return nil
	}
	var text richText
	return b.walk(part, func(t tag) error {
		text.see(t)
		if t.closes("si") {
			b.texts = append(b.texts, text.take())
		}
		return within(len(b.texts), maxItems)
	})
}

func within(count, most int) error {
	if count > most {
		return tooComplex()
	}
	return nil
}

// richText gathers the runs of one text, without their phonetic guides.
type richText struct {
	runs     []byte
	phonetic bool
}

func (r *richText) see(t tag) {
	if t.name == "rPh" {
		r.phonetic = !t.closing
	} else if t.closes("t") && !r.phonetic {
		r.runs = append(r.runs, t.text...)
	}
}

func (r *richText) take() string {
	text := unescape(string(r.runs))
	r.runs = r.runs[:0]
	return text
}

// escapesPattern matches escapes such as _x000D_, which xlsx uses for characters that XML cannot hold.
var escapesPattern = regexp.MustCompile(`(?:_x[[:xdigit:]]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapesPattern.ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for ; escapes != ""; escapes = escapes[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(escapes[2:6], 16, 16) // the pattern matched four hex digits
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}

// tag is an XML element's start, with its attributes, or its end, with its text.
type tag struct {
	name    string
	closing bool
	attrs   []xml.Attr
	text    []byte // valid until the next tag
}

func (t tag) opens(name string) bool  { return t.name == name && !t.closing }
func (t tag) closes(name string) bool { return t.name == name && t.closing }

func (t tag) is(flag string) bool { return t.attr(flag) == "1" || t.attr(flag) == "true" }

func (t tag) attr(name string) string {
	for _, a := range t.attrs {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// walk calls visit for each tag of a part, without keeping the tags in memory.
func (b *Workbook) walk(name string, visit func(tag) error) error {
	part := b.parts[strings.ToLower(name)]
	if part == nil {
		return Damaged()
	}
	size := int(min(part.UncompressedSize64, maxUnpacked+1)) // archive/zip fails if the part is larger than it declares
	b.unpacked += size
	if b.unpacked > maxUnpacked {
		return tooLarge("the workbook unpacks to more than %d MB: split it", maxUnpacked>>20)
	}
	content, err := part.Open()
	if err != nil {
		return Damaged()
	}
	defer content.Close()

	allowance := &io.LimitedReader{R: content}
	decoder := xml.NewDecoder(bufio.NewReader(allowance))
	var text []byte
	for depth := 0; err == nil; {
		allowance.N = maxToken
		token, broken := decoder.RawToken() // Token would keep every open element
		switch token := token.(type) {
		case xml.StartElement:
			depth, text = depth+1, text[:0]
			err = visit(tag{name: token.Name.Local, attrs: token.Attr})
		case xml.CharData:
			text = append(text, token...)
		case xml.EndElement:
			depth--
			err = visit(tag{name: token.Name.Local, closing: true, text: text})
			if err == nil && depth <= 2 {
				err = b.progress(int(decoder.InputOffset()), size)
			}
			text = text[:0]
		}
		switch {
		case allowance.N == 0, len(text) > maxToken:
			return tooComplex()
		case errors.Is(broken, io.EOF) && depth == 0:
			return nil
		case broken != nil:
			return Damaged()
		}
	}
	return err
}
