package input

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// checker gathers what is wrong with valid JSON.
type checker struct {
	schemas huma.Registry
	causes  problem.List
}

func (c *checker) refuse(path, format string, args ...any) {
	switch {
	case len(c.causes) == MaxCauses:
	case path == "":
		c.causes.Add(problem.Value("the body "+format, args...))
	default:
		c.causes.Add(problem.Field(fmt.Sprintf("%.200s", path), format, args...))
	}
}

func (c *checker) value(s *huma.Schema, path string, v gjson.Result) {
	if s.Ref != "" {
		s = c.schemas.SchemaFromRef(s.Ref)
	}
	switch {
	case s.Type == "": // any JSON
	case s.Type == huma.TypeObject && v.IsObject() && s.AdditionalProperties == true && len(s.Properties) == 0: // any object
	case s.Type == huma.TypeObject && v.IsObject():
		c.object(s, path, v)
	case s.Type == huma.TypeArray && v.IsArray():
		c.array(s, path, v)
	case v.Type == gjson.JSON:
		c.refuse(path, "is wrong: expected %s", s.Type)
	default:
		c.scalar(s, path, v)
	}
}

func (c *checker) object(s *huma.Schema, path string, object gjson.Result) {
	at := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	seen := map[string]bool{}
	for key, v := range object.ForEach {
		if len(c.causes) == MaxCauses {
			return
		}
		name := key.Str
		switch property := s.Properties[name]; {
		case property == nil:
			c.refuse(at(name), "is not a known field")
		case seen[name]:
			c.refuse(at(name), "is given more than once")
		case v.Type != gjson.Null || slices.Contains(s.Required, name): // null reads as absent
			c.value(property, at(name), v)
		}
		seen[name] = true
	}
	for _, name := range s.Required {
		if !seen[name] && !s.Properties[name].ReadOnly {
			c.refuse(at(name), "is required")
		}
	}
}

func (c *checker) array(s *huma.Schema, path string, array gjson.Result) {
	n := int(array.Get("#").Int())
	least, most := *cmp.Or(s.MinItems, new(0)), *cmp.Or(s.MaxItems, &n)
	if n < least || n > most {
		c.refuse(path, "must have from %d to %d items", least, most)
		return
	}
	for i, item := range array.ForEach {
		c.value(s.Items, fmt.Sprintf("%s[%d]", path, i.Int()), item)
	}
}

func (c *checker) scalar(s *huma.Schema, path string, v gjson.Result) {
	if v.Type == gjson.String && s.Format == "date-time" {
		if _, err := instant.Parse(v.Str); err != nil && (v.Str != "" || path != "announce_at" && path != "expires_at") { // which is how those are removed
			c.refuse(path, "%v", err)
		}
		return
	}
	var result huma.ValidateResult
	huma.Validate(c.schemas, s, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, v.Value(), &result)
	tooLarge := math.IsInf(v.Num, 0)
	switch {
	case len(result.Errors) > 0 && !tooLarge:
		detail, _ := errors.AsType[*huma.ErrorDetail](result.Errors[0])
		c.refuse(path, "is wrong: %s", detail.Message)
	case tooLarge, s.Type == huma.TypeInteger && !isInt64(v.Raw):
		c.refuse(path, "must be a whole number within its bounds, in plain digits")
	}
}

func isInt64(digits string) bool {
	_, err := strconv.ParseInt(digits, 10, 64)
	return err == nil
}
