package api

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// fieldMark parts a field from what is wrong with it, in an error of which huma
// passes on only the text.
const fieldMark = "\x00"

// strictJSON refuses what the standard decoder would mend in silence, and names
// the field whose number doesn't fit.
var strictJSON = huma.Format{
	Marshal: huma.DefaultJSONFormat.Marshal,
	Unmarshal: func(data []byte, into any) error {
		if !utf8.Valid(data) {
			return errors.New("it is not UTF-8")
		}
		err := json.Unmarshal(data, into)
		misfit, ok := errors.AsType[*json.UnmarshalTypeError](err)
		switch {
		case !ok:
			return err
		case misfit.Field == "": // huma's untyped first pass; the typed one will know the field
			return nil
		}
		var path []string
		for part := range strings.SplitSeq(misfit.Field, ".") {
			if part == strings.ToLower(part) { // the others are embedded structs
				path = append(path, part)
			}
		}
		return fmt.Errorf("%s%smust be a whole number within its bounds, in plain digits", strings.Join(path, "."), fieldMark)
	},
}

// timeParam is an instant in a query.
type timeParam struct{ instant.Time }

func (t *timeParam) UnmarshalText(text []byte) (err error) {
	t.Time, err = instant.Parse(strings.ReplaceAll(string(text), " ", "+")) // an offset's plus, left unescaped
	return err
}

type instantSchema struct{}

func (instantSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeString, Format: "date-time", Nullable: true}
}

func describeInstants(registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[instant.Time](), reflect.TypeFor[instantSchema]())
}

// Paging is the query of every list.
type Paging struct {
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" maxLength:"20" doc:"The next_cursor of the page before."`
}

func (p Paging) after() (int64, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	after, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || after < 0 {
		return 0, problem.Field("cursor", "must be a next_cursor from this list")
	}
	return after, nil
}

// list is one page.
type list[T any] struct {
	Items      []T    `json:"items"`
	NextCursor string `json:"next_cursor,omitempty"`
}

// listed reads a page, and one item more to learn whether it is the last.
func listed[T any](p Paging, id func(T) int64, read func(database.Page) ([]T, error)) (list[T], error) {
	after, err := p.after()
	if err != nil {
		return list[T]{}, err
	}
	items, err := read(database.Page{After: after, Limit: p.Limit + 1})
	if len(items) <= p.Limit {
		return list[T]{Items: append([]T{}, items...)}, err
	}
	return list[T]{items[:p.Limit], strconv.FormatInt(id(items[p.Limit-1]), 10)}, err
}

// ByID is the path of an object.
type ByID struct {
	ID int64 `path:"id"`
}

// Reasoned is the optional body of an action.
type Reasoned struct {
	Body *because
}

type because struct {
	Reason string `json:"reason,omitempty" maxLength:"500" doc:"It goes into the events."`
}

func (r Reasoned) reason() string {
	if r.Body == nil {
		return ""
	}
	return r.Body.Reason
}
