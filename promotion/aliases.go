package promotion

import (
	"time"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/metadata"
	"github.com/pintuan/pintuan/internal/problem"
)

// Time is an instant in Unix milliseconds. Zero is no time, and null in JSON.
// Its method Std gives a [time.Time].
type Time = instant.Time

// TimeOf returns the millisecond that t falls in.
func TimeOf(t time.Time) Time { return instant.Of(t) }

// Page is a stretch of a list: up to Limit items past the id After, with the
// highest ids first if Newest is set.
type Page = database.Page

// Origin is who or what made a change, as its event records it.
type Origin = events.Origin

// Error is a cause for which a change was refused, with the Code, Message and
// Field that the HTTP API shows. [errors.As] finds a refusal's main one.
type Error = problem.Cause

// ErrorKind is the class of an [Error], which orders the causes of one refusal.
type ErrorKind = problem.Kind

// Causes returns every cause of a refusal, or none for any other error.
func Causes(err error) []Error { return problem.Causes(err) }

// Metadata is the text of a JSON object of up to 8 KiB, which is the shop's own. The empty text is the empty object.
type Metadata = metadata.Object
