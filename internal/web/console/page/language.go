package page

import (
	"cmp"
	"embed"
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
	"github.com/nicksnyder/go-i18n/v2/i18n"
	verbatim "github.com/nicksnyder/go-i18n/v2/i18n/template"
	"go.yaml.in/yaml/v3"
	tags "golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/pintuan/pintuan/internal/problem"
)

const (
	english = "en"
	chinese = "zh"
)

// Language is the console's pages and words in one language.
//
// The words are go-i18n's files in locales/. A text is written in English where
// it is used, and that is its id. A term's id is a code, such as a status or a field's name.
type Language struct {
	Tag       string
	localizer *i18n.Localizer
	numbers   *message.Printer
	amounts   *currency.Formatter
	now       func() time.Time
	// pages are parsed on first use, so that a node that shows none starts no later.
	pages map[string]func() (*template.Template, error)
}

//go:embed locales
var locales embed.FS

var messages = sync.OnceValue(func() *i18n.Bundle {
	bundle := i18n.NewBundle(tags.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	for _, tag := range []string{english, chinese} {
		if _, err := bundle.LoadMessageFileFS(locales, "locales/"+tag+".yaml"); err != nil {
			panic(err) // it is embedded
		}
	}
	return bundle
})

// Languages are the console's, by tag.
type Languages map[string]*Language

func newLanguages(now func() time.Time, files fs.FS, more template.FuncMap) Languages {
	return Languages{english: newLanguage(english, now, files, more), chinese: newLanguage(chinese, now, files, more)}
}

// translations are one text in each language, by tag, for a page whose language is not known yet.
type translations map[string]string

func (all Languages) each(say func(*Language) string) translations {
	texts := translations{}
	for tag, l := range all {
		texts[tag] = say(l)
	}
	return texts
}

// T is [language.t] in each language.
func (all Languages) T(format string, args ...any) translations {
	return all.each(func(l *Language) string { return l.T(format, args...) })
}

func newLanguage(tag string, now func() time.Time, files fs.FS, more template.FuncMap) *Language {
	l := &Language{
		Tag: tag, localizer: i18n.NewLocalizer(messages(), tag), now: now, pages: map[string]func() (*template.Template, error){},
		numbers: message.NewPrinter(tags.Make(tag)), amounts: currency.NewFormatter(currency.NewLocale(tag)),
	}
	names, _ := fs.Glob(files, "*/templates/*.html") // the pattern is sound
	for _, name := range names {
		l.pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("").Funcs(l.functions()).Funcs(more).ParseFS(files, "*/templates/parts/*.html", name)
		})
	}
	return l
}

// LanguageOf picks by the user's choice, or else the browser's.
func LanguageOf(chosen, accepted string) string {
	wanted, _, _ := tags.ParseAcceptLanguage(cmp.Or(chosen, accepted)) // nonsense wants nothing
	for _, tag := range wanted {
		if base, _ := tag.Base(); base.String() == english || base.String() == chinese {
			return base.String()
		}
	}
	return english
}

func (l *Language) execute(w io.Writer, page string, r *Request) error {
	t, err := l.pages[page]()
	if err != nil {
		return err
	}
	return t.ExecuteTemplate(w, "layout", r)
}

// lookUp returns a message, in the plural form for a count if there is one, or nothing.
func (l *Language) lookUp(id string, count any) string {
	text, _ := l.localizer.Localize(&i18n.LocalizeConfig{MessageID: id, PluralCount: count, TemplateParser: verbatim.IdentityParser{}}) // a test finds any that is missing
	return text
}

// T translates a text, which is a format. A first argument that is an int chooses its plural form.
func (l *Language) T(format string, args ...any) string {
	var count any
	if len(args) > 0 {
		if n, ok := args[0].(int); ok {
			count = n
		}
	}
	return fmt.Sprintf(cmp.Or(l.lookUp(format, count), format), args...)
}

// Term puts a code into words. It takes the code in parts, of any string type.
func (l *Language) Term(parts ...any) string {
	code := fmt.Sprintf(strings.Repeat("%v", len(parts)), parts...)
	return cmp.Or(l.lookUp(code, nil), fmt.Sprint(parts[len(parts)-1]))
}

// words says a cause, without its field.
func (l *Language) words(c problem.Cause) string {
	format, args := c.Words()
	args = slices.Clone(args)
	for i, arg := range args {
		if inner, ok := arg.(problem.Cause); ok {
			args[i] = l.words(inner)
		} else if c.Code == "invalid_transition" || c.Code == "not_editable" { // which name states and actions
			if word := l.lookUp(fmt.Sprintf("word.%v", arg), nil); word != "" {
				args[i] = word
			}
		}
	}
	return l.T(format, args...)
}
