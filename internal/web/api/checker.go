package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// checker gathers what is wrong with valid JSON, which it therefore decodes without looking for errors.
type checker struct {
	schemas huma.Registry
	causes  problem.List
}

func (c *checker) refuse(path, format string, args ...any) {
	switch {
	case len(c.causes) == maxCauses:
	case path == "":
		c.causes.Add(problem.Value("the body "+format, args...))
	default:
		c.causes.Add(problem.Field(fmt.Sprintf("%.200s", path), format, args...))
	}
}

func (c *checker) value(s *huma.Schema, path string, raw json.RawMessage) {
	if s.Ref != "" {
		s = c.schemas.SchemaFromRef(s.Ref)
	}
	switch {
	case s.Type == "": // any JSON
	case s.Type == huma.TypeObject && raw[0] == '{':
		c.object(s, path, raw)
	case s.Type == huma.TypeArray && raw[0] == '[':
		c.array(s, path, raw)
	default:
		c.scalar(s, path, raw)
	}
}

func (c *checker) object(s *huma.Schema, path string, raw json.RawMessage) {
	at := func(name string) string { return strings.TrimPrefix(path+"."+name, ".") }
	seen, members := map[string]bool{}, json.NewDecoder(bytes.NewReader(raw))
	for _, _ = members.Token(); members.More() && len(c.causes) < maxCauses; {
		var value json.RawMessage
		key, _ := members.Token()
		_ = members.Decode(&value)
		name := key.(string)
		switch property := s.Properties[name]; {
		case property == nil:
			c.refuse(at(name), "is not a known field")
		case seen[name]:
			c.refuse(at(name), "is given more than once")
		case string(value) != "null" || slices.Contains(s.Required, name): // null reads as absent
			c.value(property, at(name), value)
		}
		seen[name] = true
	}
	for _, name := range s.Required {
		if !seen[name] && !s.Properties[name].ReadOnly {
			c.refuse(at(name), "is required")
		}
	}
}

func (c *checker) array(s *huma.Schema, path string, raw json.RawMessage) {
	var items []json.RawMessage
	_ = json.Unmarshal(raw, &items)
	least, most := *cmp.Or(s.MinItems, new(0)), *cmp.Or(s.MaxItems, new(len(items)))
	if len(items) < least || len(items) > most {
		c.refuse(path, "must have from %d to %d items", least, most)
		return
	}
	for i, item := range items {
		c.value(s.Items, fmt.Sprintf("%s[%d]", path, i), item)
	}
}

func (c *checker) scalar(s *huma.Schema, path string, raw json.RawMessage) {
	var value any
	tooLarge := json.Unmarshal(raw, &value) != nil
	if text, ok := value.(string); ok && s.Format == "date-time" {
		if _, err := instant.Parse(text); err != nil {
			c.refuse(path, "%v", err)
		}
		return
	}
	var result huma.ValidateResult
	huma.Validate(c.schemas, s, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, value, &result)
	_, notDigits := strconv.ParseInt(string(raw), 10, 64)
	switch {
	case len(result.Errors) > 0 && !tooLarge:
		detail, _ := errors.AsType[*huma.ErrorDetail](result.Errors[0])
		c.refuse(path, "is wrong: %s", detail.Message)
	case tooLarge, s.Type == huma.TypeInteger && notDigits != nil:
		c.refuse(path, "must be a whole number within its bounds, in plain digits")
	}
}
