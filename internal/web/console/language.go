package console

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bojanz/currency"
	tags "golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pintuan/pintuan/internal/problem"
)

const (
	english = "en"
	chinese = "zh"
)

// language is the console's pages and words in one language.
//
// A text is written in English where it is used, and words/texts.tsv and
// words/refusals.tsv give its Chinese. A term is a code, such as a status or a
// field's name, and words/terms.tsv gives it in both.
type language struct {
	Tag          string
	texts, terms map[string]string
	numbers      *message.Printer
	amounts      *currency.Formatter
	now          func() time.Time
	// pages are parsed on first use, so that a node that shows none starts no later.
	pages map[string]func() (*template.Template, error)
}

func newLanguages(now func() time.Time) map[string]*language {
	return map[string]*language{
		english: newLanguage(english, now, nil, glossary(1, "terms")),
		chinese: newLanguage(chinese, now, glossary(1, "texts", "refusals"), glossary(2, "terms")),
	}
}

func newLanguage(tag string, now func() time.Time, texts, terms map[string]string) *language {
	l := &language{
		Tag: tag, texts: texts, terms: terms, now: now, pages: map[string]func() (*template.Template, error){},
		numbers: message.NewPrinter(tags.Make(tag)), amounts: currency.NewFormatter(currency.NewLocale(tag)),
	}
	names, _ := fs.Glob(files, "templates/*.html") // the pattern is sound
	for _, name := range names {
		l.pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("").Funcs(l.functions()).ParseFS(files, "templates/parts/*.html", name)
		})
	}
	return l
}

// glossary maps the first column of some tables to another.
func glossary(column int, tables ...string) map[string]string {
	words := map[string]string{}
	for _, table := range tables {
		data, _ := files.ReadFile("words/" + table + ".tsv") // it is embedded
		for line := range strings.Lines(string(data)) {
			if cells := strings.Split(strings.TrimRight(line, "\r\n"), "\t"); len(cells) > column {
				words[cells[0]] = cells[column]
			}
		}
	}
	return words
}

// languageOf picks by the user's choice, or else the browser's.
func languageOf(chosen, accepted string) string {
	wanted, _, _ := tags.ParseAcceptLanguage(cmp.Or(chosen, accepted)) // nonsense wants nothing
	for _, tag := range wanted {
		if base, _ := tag.Base(); base.String() == english || base.String() == chinese {
			return base.String()
		}
	}
	return english
}

func (l *language) execute(w io.Writer, page string, v *visit) error {
	t, err := l.pages[page]()
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "layout", v)
}

// t translates a text, which is a format.
func (l *language) t(format string, args ...any) string {
	return fmt.Sprintf(cmp.Or(l.texts[format], format), args...)
}

// term puts a code into words. It takes the code in parts, of any string type.
func (l *language) term(parts ...any) string {
	code := fmt.Sprintf(strings.Repeat("%v", len(parts)), parts...)
	return cmp.Or(l.terms[code], fmt.Sprint(parts[len(parts)-1]))
}

// words says a cause, without its field.
func (l *language) words(c problem.Cause) string {
	format, args := c.Words()
	args = slices.Clone(args)
	for i, arg := range args {
		if inner, ok := arg.(problem.Cause); ok {
			args[i] = l.words(inner)
		} else if c.Code == "invalid_transition" || c.Code == "not_editable" { // which name states and actions
			if word := l.terms[fmt.Sprintf("word.%v", arg)]; word != "" {
				args[i] = word
			}
		}
	}
	return l.t(format, args...)
}
