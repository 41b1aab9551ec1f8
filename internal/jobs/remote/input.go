package remote

import (
	"bytes"
	"encoding/json"

	"github.com/pintuan/pintuan/internal/problem"
)

// The bounds on what callers choose, in bytes, which is how the engine counts.
const (
	MaxName   = 128
	MaxKey    = 255
	maxParams = 64 << 10
)

// maxDepth keeps params readable by the JSON parser of any language.
const maxDepth = 32

// CheckName says what is wrong with a field that holds a name or a key.
func CheckName(field, name string, longest int) (causes problem.List) {
	if len(name) > longest {
		return problem.List{problem.Field(field, "must have at most %d bytes", longest)}
	}
	causes.Required(field, name, longest)
	return causes
}

// CheckParams says what is wrong with a task's or a schedule's params.
func CheckParams(params json.RawMessage) problem.List {
	switch {
	case len(params) == 0:
		return nil
	case len(params) > maxParams:
		return problem.List{problem.Field("params", "must have at most %d bytes", maxParams)}
	case !json.Valid(params):
		return problem.List{problem.Field("params", "must be JSON")}
	case depth(params) > maxDepth:
		return problem.List{problem.Field("params", "must be nested at most %d deep", maxDepth)}
	}
	return nil
}

func depth(valid json.RawMessage) (deepest int) {
	tokens := json.NewDecoder(bytes.NewReader(valid))
	tokens.UseNumber()
	for level := 0; ; deepest = max(deepest, level) {
		switch token, err := tokens.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{') || token == json.Delim('['):
			level++
		case token == json.Delim('}') || token == json.Delim(']'):
			level--
		}
	}
}
