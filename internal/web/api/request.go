package api

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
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

// ByName is the path of an executor or a schedule.
type ByName struct {
	Name string `path:"name" maxLength:"128"`
}

// byID makes a handler of a service's method that takes an object's id.
func byID[T any](method func(context.Context, int64) (T, error)) func(context.Context, *ByID) (T, error) {
	return func(ctx context.Context, in *ByID) (T, error) { return method(ctx, in.ID) }
}

// byName makes a handler of a service's method that takes an object's name.
func byName[T any](method func(context.Context, string) (T, error)) func(context.Context, *ByName) (T, error) {
	return func(ctx context.Context, in *ByName) (T, error) { return method(ctx, in.Name) }
}

// actorMethod is a service's method that takes the caller and an object's id.
type actorMethod[T any] = func(context.Context, promotion.Actor, int64) (T, error)

// readByID makes a handler of a method that reads an object.
func readByID[T any](method actorMethod[T]) func(context.Context, *ByID) (T, error) {
	return func(ctx context.Context, in *ByID) (T, error) { return method(ctx, actor(ctx, ""), in.ID) }
}

// actByID makes a handler of a method that acts on an object, for the reason that the request gives.
func actByID[T any](method actorMethod[T]) func(context.Context, *action) (T, error) {
	return func(ctx context.Context, in *action) (T, error) { return method(ctx, actor(ctx, in.reason()), in.ID) }
}

// written is a request's body, together with the offset from UTC of the times in it, such as +08:00.
// The OpenAPI document shows only the body's fields.
type written[T any] struct {
	fields T
	offset int
}

// MarshalJSON writes only the fields. They tell whether two requests with one idempotency key are the same.
func (w written[T]) MarshalJSON() ([]byte, error) { return json.Marshal(w.fields) }

func (w *written[T]) UnmarshalJSON(body []byte) error {
	for _, field := range gjson.GetManyBytes(body, "starts_at", "ends_at", "until") {
		at, _ := time.Parse(time.RFC3339Nano, field.Str) // The body has been checked, so only an absent time fails. Its offset is then 0.
		_, offset := at.Zone()
		w.offset = cmp.Or(w.offset, offset)
	}
	return json.Unmarshal(body, &w.fields)
}
