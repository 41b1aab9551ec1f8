package api

import (
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// An edit accepts an object's read-only fields, so that a client can send back what it has read.
// A client that sends a different value expects a change that the edit would not make, so the edit is refused.

// unchanged refuses a read-only field whose value differs from the stored one. instead tells the client what to do.
func unchanged[T comparable](field string, sent, stored T, instead string) problem.List {
	var absent T
	if sent == absent || sent == stored {
		return nil
	}
	return problem.List{problem.Field(field, "is read-only, and was sent with another value than it has: %s", instead)}
}

const leaveOut = "leave it out"

// unchangedTime does the same for a time. A client may send a time back in another zone, or without its milliseconds.
func unchangedTime(field, sent string, stored instant.Time, instead string) problem.List {
	if at, err := instant.Parse(sent); err == nil && max(at-stored, stored-at) < instant.Second {
		return nil
	}
	return unchanged(field, sent, "", instead)
}
