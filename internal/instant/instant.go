// Package instant stores, parses and prints points in time, and loads time zones.
package instant

import (
	"cmp"
	"encoding/json"
	"errors"
	"time"
)

// Time is an instant in Unix milliseconds, which every database stores exactly, whatever its zone. Zero means no time, and
// is null in JSON.
type Time int64

// Lengths to add to a Time.
const (
	Second Time = 1000
	Minute      = 60 * Second
	Hour        = 60 * Minute
)

// Of returns the millisecond that t falls in.
func Of(t time.Time) Time {
	if t.IsZero() {
		return 0
	}
	return Time(t.UnixMilli())
}

// Parse reads RFC 3339. It rounds up, so that nothing happens before the time given.
func Parse(s string) (Time, error) {
	t, err := time.Parse(time.RFC3339Nano, s)
	if err != nil {
		return 0, errors.New("must be an RFC 3339 time with an offset, such as 2027-11-11T00:00:00+08:00")
	}
	return cmp.Or(Time(t.Add(time.Millisecond-1).UnixMilli()), 1), nil // The epoch becomes 1, since 0 means no time.
}

// Std returns t in UTC.
func (t Time) Std() time.Time { return time.UnixMilli(int64(t)).UTC() }

func (t Time) String() string { return string(t.appendTo(nil)) }

// appendTo writes t as in 2027-11-10T16:00:00.000Z. It adds the milliseconds itself, since package time formats plain RFC
// 3339 several times faster.
func (t Time) appendTo(text []byte) []byte {
	at := t.Std()
	text = at.AppendFormat(text, time.RFC3339)
	ms := at.Nanosecond() / 1e6
	return append(text[:len(text)-1], '.', byte('0'+ms/100), byte('0'+ms/10%10), byte('0'+ms%10), 'Z')
}

// MarshalJSON writes t in UTC with milliseconds.
func (t Time) MarshalJSON() ([]byte, error) { return t.AppendJSON(make([]byte, 0, 26)), nil }

// AppendJSON appends what [Time.MarshalJSON] returns.
func (t Time) AppendJSON(text []byte) []byte {
	if t == 0 {
		return append(text, "null"...)
	}
	return append(t.appendTo(append(text, '"')), '"')
}

// UnmarshalJSON accepts what [Parse] accepts, and reads the empty string as no time. It leaves t unchanged for null.
func (t *Time) UnmarshalJSON(data []byte) error {
	var s *string
	err := json.Unmarshal(data, &s)
	switch {
	case err != nil, s == nil:
	case *s == "":
		*t = 0
	default:
		*t, err = Parse(*s)
	}
	return err
}
