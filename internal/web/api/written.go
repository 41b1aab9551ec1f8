package api

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/tidwall/gjson"
)

// written is a body with the offset from UTC that its times are written with.
// The document shows it as its fields.
type written[T any] struct {
	fields T
	offset int
}

// MarshalJSON gives the fields, by which a request with an idempotency key is told from another.
func (w written[T]) MarshalJSON() ([]byte, error) { return json.Marshal(w.fields) }

func (w *written[T]) UnmarshalJSON(body []byte) error {
	for _, field := range gjson.GetManyBytes(body, "starts_at", "ends_at", "until") {
		at, _ := time.Parse(time.RFC3339Nano, field.Str) // the body has been checked, so only an absent time fails, and gives UTC
		_, offset := at.Zone()
		w.offset = cmp.Or(w.offset, offset)
	}
	return json.Unmarshal(body, &w.fields)
}
