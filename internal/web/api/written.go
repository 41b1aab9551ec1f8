package api

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"
)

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
