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

// Page selects part of a list: up to Limit items that come after the id After. Newest puts the highest ids first.
type Page = database.Page

// Origin is who or what made a change, as its event records it.
type Origin = events.Origin

// Error is one cause of a refusal, with the Code, Message and Field that the HTTP API shows. [errors.As] finds the main cause.
type Error = problem.Cause

// ErrorKind is the class of an [Error]. It decides which cause of a refusal is the main one.
type ErrorKind = problem.Kind

// Causes returns every cause of a refusal, or none for any other error.
func Causes(err error) []Error { return problem.Causes(err) }

// Metadata is a JSON object of up to 8 KiB that the shop attaches for its own use. An empty string stands for {}.
type Metadata = metadata.Object
