package api

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// An edit takes an object's read-only fields, so that a client can send back what it read.
// A client that sends another value means a change that the edit would not make, so that is refused.

// unchanged refuses a read-only field that is sent with another value than it has. instead says what to do.
func unchanged[T comparable](field string, sent, stored T, instead string) problem.List {
	var absent T
	if sent == absent || sent == stored {
		return nil
	}
	return problem.List{problem.Field(field, "is read-only, and was sent with another value than it has: %s", instead)}
}

const leaveOut = "leave it out"

// unchangedTime is unchanged for a time, which a client may write back in another zone, or without its milliseconds.
func unchangedTime(field, sent string, stored instant.Time, instead string) problem.List {
	if at, err := instant.Parse(sent); err == nil && max(at-stored, stored-at) < instant.Second {
		return nil
	}
	return unchanged(field, sent, "", instead)
}
