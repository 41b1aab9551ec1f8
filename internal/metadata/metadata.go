// Package metadata checks and normalises the JSON that a shop keeps on a campaign or an order.
package metadata

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/problem"
)

// The limits of an [Object].
const (
	maxBytes = 8 << 10
	maxDepth = 32
)

// Object is the text of a JSON object. The empty text is the empty object.
type Object string

// MarshalJSON writes the object as it is.
func (o Object) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(o, "{}")), nil }

// UnmarshalJSON keeps the [Object.Normal] text, and leaves o alone for null.
func (o *Object) UnmarshalJSON(data []byte) error {
	if string(data) != "null" {
		*o = Object(data).Normal()
	}
	return nil
}

// Normal returns the object with sorted keys and no spaces, and with each number as it was written. So an object that
// another program has decoded and encoded again does not count as an edit. An invalid object is returned unchanged.
func (o Object) Normal() Object {
	if o == "" || o.validate() != nil {
		return o
	}
	var fields map[string]any
	decoder := json.NewDecoder(strings.NewReader(string(o)))
	decoder.UseNumber()
	if decoder.Decode(&fields) != nil || len(fields) == 0 {
		return ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // it has just been decoded
	return Object(strings.TrimSpace(text.String()))
}

// Check validates a field's object, which must be in its [Object.Normal] form.
func Check(field string, o Object) problem.List {
	switch err := o.validate(); {
	case err != nil:
		return problem.List{problem.At(field, err)}
	case len(o) > maxBytes:
		return problem.List{problem.Field(field, "must have at most %d bytes", maxBytes)}
	}
	return nil
}

func (o Object) validate() error {
	if o == "" {
		return nil
	}
	value := gjson.Parse(string(o))
	if !value.IsObject() || !json.Valid([]byte(o)) {
		return problem.Value("must be a JSON object, in braces")
	}
	return checkValue(value, 1)
}

func checkValue(value gjson.Result, depth int) error {
	if value.Type != gjson.JSON {
		return nil
	}
	if depth > maxDepth {
		return problem.Value("must be nested at most %d deep", maxDepth)
	}
	seen := map[string]bool{}
	for key, inner := range value.ForEach {
		if seen[key.Str] {
			return problem.Value("has the key %.40q twice", key.Str)
		}
		seen[key.Str] = value.IsObject()
		if err := checkValue(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}
