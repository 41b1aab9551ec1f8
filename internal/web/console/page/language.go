package page

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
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
// The words are in go-i18n's files in locales/, and are of two kinds. A text is written in English in the
// source, and the English is its id. A term's id is a code, such as a status or a field's name.
type Language struct {
	Tag       string
	localizer *i18n.Localizer
	numbers   *message.Printer
	amounts   *currency.Formatter
	now       func() time.Time
	// pages are parsed on first use, so they do not slow a node's start.
	pages map[string]func() (*template.Template, error)
}

//go:embed locales
var locales embed.FS

var messages = sync.OnceValue(func() *i18n.Bundle {
	bundle := i18n.NewBundle(tags.English)
	bundle.RegisterUnmarshalFunc("yaml", yaml.Unmarshal)
	for _, tag := range []string{english, chinese} {
		if _, err := bundle.LoadMessageFileFS(locales, "locales/"+tag+".yaml"); err != nil {
			panic(err) // The files are embedded, so this is a fault of the build.
		}
	}
	return bundle
})

// languages holds the console's languages by tag.
type languages map[string]*Language

func newLanguages(now func() time.Time, files fs.FS, more template.FuncMap) languages {
	return languages{english: newLanguage(english, now, files, more), chinese: newLanguage(chinese, now, files, more)}
}

// translations holds one text in each language, by tag. It is for a page whose language is not known yet.
type translations map[string]string

func (all languages) each(say func(*Language) string) translations {
	texts := translations{}
	for tag, l := range all {
		texts[tag] = say(l)
	}
	return texts
}

// T is [Language.T] in each language.
func (all languages) T(format string, args ...any) translations {
	return all.each(func(l *Language) string { return l.T(format, args...) })
}

func newLanguage(tag string, now func() time.Time, files fs.FS, more template.FuncMap) *Language {
	l := &Language{
		Tag: tag, localizer: i18n.NewLocalizer(messages(), tag), now: now, pages: map[string]func() (*template.Template, error){},
		numbers: message.NewPrinter(tags.Make(tag)), amounts: currency.NewFormatter(currency.NewLocale(tag)),
	}
	names, _ := fs.Glob(files, "*/templates/*.html") // The pattern is valid.
	for _, name := range names {
		l.pages[strings.TrimSuffix(path.Base(name), ".html")] = sync.OnceValues(func() (*template.Template, error) {
			return template.New("").Funcs(l.functions()).Funcs(more).ParseFS(files, "*/templates/parts/*.html", name)
		})
	}
	return l
}

// LanguageOf returns the tag of the language that the user chose, or else of the one that the browser accepts.
func LanguageOf(chosen, accepted string) string {
	wanted, _, _ := tags.ParseAcceptLanguage(cmp.Or(chosen, accepted)) // An unreadable header gives English.
	for _, tag := range wanted {
		if base, _ := tag.Base(); base.String() == english || base.String() == chinese {
			return base.String()
		}
	}
	return english
}

// lookUp returns a message, or "" if there is none. A count that is not nil chooses the plural form.
func (l *Language) lookUp(id string, count any) string {
	text, _ := l.localizer.Localize(&i18n.LocalizeConfig{MessageID: id, PluralCount: count, TemplateParser: verbatim.IdentityParser{}}) // A test finds missing messages.
	return text
}

// T translates a format and fills it in. If the first argument is an int, it chooses the plural form.
func (l *Language) T(format string, args ...any) string {
	var count any
	if len(args) > 0 {
		if n, ok := args[0].(int); ok {
			count = n
		}
	}
	return fmt.Sprintf(cmp.Or(l.lookUp(format, count), format), args...)
}

// Term translates a code, which it takes in parts of any string type. An unknown code gives its last part.
func (l *Language) Term(parts ...any) string {
	code := fmt.Sprintf(strings.Repeat("%v", len(parts)), parts...)
	return cmp.Or(l.lookUp(code, nil), fmt.Sprint(parts[len(parts)-1]))
}

// worded is an error that gives its format apart from its arguments, as a cause and an error of the package cron do.
type worded interface {
	Words() (format string, args []any)
}

// words translates an error. It does not name a cause's field.
func (l *Language) words(err worded) string {
	c, _ := err.(problem.Cause)
	format, args := err.Words()
	args = slices.Clone(args)
	for i, arg := range args {
		if inner, ok := arg.(worded); ok {
			args[i] = l.words(inner)
		} else if c.Code == "invalid_transition" || c.Code == "not_editable" { // These name states and actions.
			if word := l.lookUp(fmt.Sprintf("word.%v", arg), nil); word != "" {
				args[i] = word
			}
		}
	}
	return l.T(format, args...)
}
