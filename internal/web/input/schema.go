package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// checker gathers the places where a JSON body does not fit its schema.
//
// huma validates each single value, but the checker walks the objects and the lists itself. huma would take "NAME" for
// "name" unless a global is set, and would not see a field that is given twice. It names a missing field only in the
// text of its error, and it gathers any number of errors.
type checker struct {
	schemas huma.Registry
	path    *huma.PathBuffer // It leads to the value in hand, as in goods[0].price.
	row     int              // This is the line of a cart that the value is in, counted from 1.
	result  huma.ValidateResult
	causes  problem.List
}

func (c *checker) refuse(format string, args ...any) {
	switch {
	case c.full():
	case c.path.Len() == 0:
		c.causes.Add(problem.Value("the body "+format, args...))
	default:
		cause := problem.Field(fmt.Sprintf("%.200s", c.path), format, args...)
		cause.Row = c.row
		c.causes.Add(cause)
	}
}

// full reports whether there is no room for another cause. Each line of a cart has room for one, so that a refusal names them all.
func (c *checker) full() bool {
	return len(c.causes) >= MaxCauses && (c.row == 0 || c.causes[len(c.causes)-1].Row == c.row)
}

func (c *checker) resolve(s *huma.Schema) *huma.Schema {
	if s.Ref != "" {
		return c.schemas.SchemaFromRef(s.Ref)
	}
	return s
}

func (c *checker) value(s *huma.Schema, v gjson.Result) {
	switch s = c.resolve(s); {
	case s.Type == "": // Any JSON fits.
	case s.Type == huma.TypeObject && v.IsObject() && s.AdditionalProperties == true && len(s.Properties) == 0: // Any object fits.
	case s.Type == huma.TypeObject && v.IsObject():
		c.object(s, v)
	case s.Type == huma.TypeArray && v.IsArray():
		c.array(s, v)
	case v.Type == gjson.JSON:
		c.refuse("is wrong: expected %s", s.Type)
	case v.Type == gjson.String && s.Format == "date-time":
		removesIt := v.Str == "" && (c.path.String() == "announce_at" || c.path.String() == "expires_at")
		if _, err := instant.Parse(v.Str); err != nil && !removesIt {
			c.refuse("%v", err)
		}
	default:
		c.scalar(s, v)
	}
}

func (c *checker) object(s *huma.Schema, object gjson.Result) {
	seen := make([]string, 0, 8) // It gets only known fields and refused ones, so it stays short.
	for key, v := range object.ForEach {
		if c.full() {
			return
		}
		name := key.Str
		c.path.Push(name)
		switch property := s.Properties[name]; {
		case property == nil:
			c.refuse("is not a known field")
		case slices.Contains(seen, name):
			c.refuse("is given more than once")
		case v.Type != gjson.Null || slices.Contains(s.Required, name): // A null is the same as leaving the field out.
			c.value(property, v)
		}
		c.path.Pop()
		seen = append(seen, name)
	}
	for _, name := range s.Required {
		if !slices.Contains(seen, name) && !s.Properties[name].ReadOnly {
			c.path.Push(name)
			c.refuse("is required")
			c.path.Pop()
		}
	}
}

func (c *checker) array(s *huma.Schema, array gjson.Result) {
	n := int(array.Get("#").Int())
	least, most := *cmp.Or(s.MinItems, new(0)), *cmp.Or(s.MaxItems, &n)
	if n < least || n > most {
		c.refuse("must have from %d to %d items", least, most)
		return
	}
	isCart := c.path.String() == "orders"
	each := c.resolve(s.Items)
	for i, item := range array.ForEach {
		if isCart {
			c.row = int(i.Int()) + 1
		}
		c.path.PushIndex(int(i.Int()))
		c.value(each, item)
		c.path.Pop()
	}
	if isCart {
		c.row = 0
	}
}

func (c *checker) scalar(s *huma.Schema, v gjson.Result) {
	result := &c.result
	result.Reset()
	huma.Validate(c.schemas, s, c.path, huma.ModeWriteToServer, v.Value(), result)
	if len(result.Errors) > 0 && !math.IsInf(v.Num, 0) {
		detail, _ := errors.AsType[*huma.ErrorDetail](result.Errors[0])
		c.refuse("is wrong: %s", detail.Message)
	} else if math.IsInf(v.Num, 0) || s.Type == huma.TypeInteger && !isInt64(v.Raw) { // huma takes 1e3 and 3.0, but the decoder does not.
		c.refuse("must be a whole number within its bounds, in plain digits")
	}
}

func isInt64(digits string) bool {
	_, err := strconv.ParseInt(digits, 10, 64)
	return err == nil
}
