package api

import (
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
)

// timeParam is an instant in a query.
type timeParam struct{ instant.Time }

func (t *timeParam) UnmarshalText(text []byte) (err error) {
	t.Time, err = instant.Parse(strings.ReplaceAll(string(text), " ", "+")) // The plus of an offset arrives as a space if it was not escaped.
	return err
}

// ByID is the path of an object.
type ByID struct {
	ID int64 `path:"id"`
}

// Reasoned is the optional body of an action, which gives the reason for it.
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

// action is the request to act on an object.
type action struct {
	ByID
	Reasoned
}
