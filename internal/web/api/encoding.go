package api

import (
	"cmp"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// marshal writes a reply. The only one that can be tens of megabytes is not gathered in memory first.
func marshal(w io.Writer, reply any) error {
	if large, ok := reply.(importReply); ok {
		return large.write(w)
	}
	return huma.DefaultJSONFormat.Marshal(w, reply)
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

type objectSchema struct{}

func (objectSchema) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
}

func describeTypes(registry huma.Registry) {
	registry.RegisterTypeAlias(reflect.TypeFor[promotion.Metadata](), reflect.TypeFor[objectSchema]())
	registry.RegisterTypeAlias(reflect.TypeFor[instant.Time](), reflect.TypeFor[instantSchema]())
}

// describeFields gives the schemas of a campaign's terms the bounds of their table.
func describeFields(registry huma.Registry) {
	for name, table := range map[string][]promotion.Field{
		"Fields": promotion.Table(), "PromotionEdit": promotion.Table(), "GoodsFields": promotion.GoodsTable(),
	} {
		for _, f := range table {
			s := registry.Map()[name].Properties[f.Name]
			switch s.Type {
			case huma.TypeInteger:
				s.Minimum, s.Maximum = new(float64(f.Least)), new(float64(f.Most))
				if slices.ContainsFunc(promotion.Kinds(), func(k promotion.Kind) bool { return !f.In(k) }) {
					s.Minimum = new(0.0)
				}
			case huma.TypeString:
				if f.Most > 0 {
					s.MaxLength = new(int(f.Most))
				}
			}
			s.PrecomputeMessages()
		}
	}
}

// PageSize is in the query of every list.
type PageSize struct {
	Limit int `query:"limit" default:"50" minimum:"1" maximum:"1000"`
}

// Paging is the query of a list whose items have ids.
type Paging struct {
	PageSize
	Cursor string `query:"cursor" maxLength:"20" doc:"The next_cursor of the page before."`
}

var errCursor error = problem.Field("cursor", "must be a next_cursor from this list")

func (p Paging) after() (int64, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	after, err := strconv.ParseInt(p.Cursor, 10, 64)
	if err != nil || after < 0 {
		return 0, errCursor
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
	return pageOf(items, p.Limit, func(item T) string { return strconv.FormatInt(id(item), 10) }), err
}

// either returns the filters that give each of some a field's each value. With no values, they stay as they are.
func either[F any, V cmp.Ordered](filters []F, values []V, field func(*F) *V) (all []F) {
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		for _, f := range filters {
			*field(&f) = value
			all = append(all, f)
		}
	}
	if all == nil {
		return filters
	}
	return all
}

// listedAny is listed for what matches any of some filters.
func listedAny[F, T any](p Paging, filters []F, id func(T) int64, read func(F, database.Page) ([]T, error)) (list[T], error) {
	return listed(p, id, func(page database.Page) ([]T, error) {
		return database.Union(filters, page.Limit, func(a, b T) int { return cmp.Compare(id(a), id(b)) }, func(f F) ([]T, error) { return read(f, page) })
	})
}

// pageOf takes a page's items, and one more if there is a next page.
func pageOf[T any](items []T, limit int, cursor func(T) string) list[T] {
	if len(items) <= limit {
		return list[T]{Items: append([]T{}, items...)}
	}
	return list[T]{items[:limit], cursor(items[limit-1])}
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
