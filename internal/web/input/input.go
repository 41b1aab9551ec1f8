// Package input checks the query and the body of a request to the API against the OpenAPI document, where huma is too lenient.
package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"unicode/utf8"

	"github.com/danielgtaylor/huma/v2"
	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
)

// MaxCauses keeps a small request from drawing a large reply.
const MaxCauses = 50

const maxJSON = 1 << 20

// maxCombinations limits the ways to choose one value of each filter, because each way costs a query.
// For example, two statuses and three merchants make six combinations.
const maxCombinations = 100

// Check refuses a request whose query or body does not fit its operation. It leaves the body for huma to read again.
func Check(w http.ResponseWriter, r *http.Request, op *huma.Operation, schemas huma.Registry) error {
	return cmp.Or(checkQuery(r.URL.RawQuery, op), checkBody(w, r, op, schemas))
}

// checkQuery refuses a parameter that has several values, unless it is a list's filter. huma would take the first value in silence.
func checkQuery(raw string, op *huma.Operation) error {
	if raw == "" {
		return nil
	}
	query, err := url.ParseQuery(raw)
	if err != nil {
		return problem.New(problem.Unreadable, "unreadable", "the URL is malformed: %v", err)
	}
	combinations := 1
	for _, name := range slices.Sorted(maps.Keys(query)) {
		values := slices.Compact(slices.Sorted(slices.Values(query[name])))
		combinations *= len(values)
		switch field := fmt.Sprintf("%.200s", name); {
		case len(values) == 1:
		case !slices.ContainsFunc(op.Parameters, func(p *huma.Param) bool { return p.Name == name && p.Schema.Type == huma.TypeArray }):
			return problem.Field(field, "is given more than once")
		case values[0] == "":
			return problem.Field(field, "is given both with and without a value")
		case combinations > maxCombinations:
			return problem.Field(field, "has too many values: the filters may have %d combinations in all", maxCombinations)
		}
	}
	return nil
}

// checkBody checks a JSON body against its operation's schema. An operation that takes no body accepts an empty object.
func checkBody(w http.ResponseWriter, r *http.Request, op *huma.Operation, schemas huma.Registry) error {
	schema := &huma.Schema{Type: huma.TypeObject}
	if op.RequestBody != nil {
		media := op.RequestBody.Content["application/json"]
		if media == nil { // The body is a file.
			web.AllowUpload(w)
			_, err := readBody(w, r, op.MaxBodyBytes)
			return err
		}
		schema = media.Schema
	}
	body, err := readBody(w, r, maxJSON)
	if err != nil || len(body) == 0 { // huma refuses an empty body where one is required.
		return err
	}
	if said := bytes.TrimSpace(body); (op.RequestBody == nil || !op.RequestBody.Required) && (len(said) == 0 || string(said) == "null") {
		r.Body = http.NoBody
		return nil
	}
	switch {
	case !utf8.Valid(body):
		err = errors.New("it is not UTF-8")
	case !json.Valid(body):
		err = json.Unmarshal(body, new(json.RawMessage))
	}
	if err != nil {
		return problem.New(problem.Unreadable, "unreadable", "the body is wrong: %.200v", err)
	}
	c := checker{schemas: schemas, path: huma.NewPathBuffer(make([]byte, 0, 64), 0)}
	c.value(schema, gjson.ParseBytes(body))
	return c.causes.Err()
}

// readBody reads the body before huma does, so that a slow sender holds none of the node's places.
func readBody(w http.ResponseWriter, r *http.Request, maxBytes int64) ([]byte, error) {
	if r.ContentLength == 0 {
		return nil, nil
	}
	const mostAhead = 16 << 10 // A caller who only claims a large body gets no more memory than this.
	body := bytes.NewBuffer(make([]byte, 0, min(r.ContentLength, mostAhead)+bytes.MinRead))
	_, err := body.ReadFrom(http.MaxBytesReader(w, r.Body, maxBytes))
	_, large := errors.AsType[*http.MaxBytesError](err)
	switch {
	case large:
		return nil, problem.New(problem.TooLarge, "too_large", "the body is over %d bytes", maxBytes)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, web.NewProblem(http.StatusRequestTimeout, problem.Cause{Code: "unreadable", Message: "the body did not arrive in time"})
	case problem.Causes(err) != nil: // The node has no room for the body.
		return nil, err
	case err != nil:
		return nil, problem.New(problem.Unreadable, "unreadable", "the body broke off")
	}
	r.Body = io.NopCloser(body)
	return body.Bytes(), nil
}
