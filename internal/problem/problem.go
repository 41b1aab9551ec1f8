// Package problem defines the one kind of error that users see: a list of the causes for which a request was refused.
package problem

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Kind is the class of a refusal. If a refusal has several causes, the lowest kind decides its class.
type Kind int

// The kinds of refusal.
const (
	Unreadable Kind = iota + 1
	TooLarge
	Unauthorized
	Forbidden
	Missing
	Invalid
	Conflict // refused by the present state
	Unavailable
	Gone
	TooMany
)

// Cause is one reason for a refusal. It is an error by itself.
type Cause struct {
	Kind          Kind   `json:"-"`
	Code          string `json:"code"`
	Message       string `json:"message"`
	Field         string `json:"field,omitempty" doc:"A path, such as goods[0].price."`
	Row           int    `json:"row,omitempty"`
	PromotionID   int64  `json:"promotion_id,omitempty"`
	ConflictsWith int64  `json:"conflicts_with,omitempty"`

	format string
	args   []any
	bounds *[2]int64
}

// New returns a cause with a stable code and a message for people.
func New(kind Kind, code, format string, args ...any) Cause {
	return Cause{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...), format: format, args: args}
}

// Field says what is wrong with a field's value, in words that follow its name.
func Field(field, format string, args ...any) Cause {
	return Value(format, args...).At(field)
}

// Value is like [Field], for a caller that names the field later with [Cause.At].
func Value(format string, args ...any) Cause { return New(Invalid, "invalid", format, args...) }

// Refuse returns a cause for a request that the present state does not allow.
func Refuse(code, format string, args ...any) Cause { return New(Conflict, code, format, args...) }

// NotFound returns a cause for something that does not exist, or that the caller may not see.
func NotFound(format string, args ...any) Cause { return New(Missing, "not_found", format, args...) }

// At sets the cause's field, and starts the message with the field's name.
func (c Cause) At(field string) Cause {
	c.Field, c.Message = field, field+" "+fmt.Sprintf(c.format, c.args...)
	return c
}

// Words returns the message's format, without the field, and its arguments, for translation.
func (c Cause) Words() (format string, args []any) { return c.format, c.args }

// WithBounds rewrites the bounds in a refusal from [List.Range], as to show them in other units. It leaves any other cause
// unchanged.
func (c Cause) WithBounds(write func(int64) string) Cause {
	if c.bounds != nil {
		restated := Value("must be from %s to %s", write(c.bounds[0]), write(c.bounds[1]))
		c.format, c.args = restated.format, restated.args
		return c.At(c.Field)
	}
	return c
}

func (c Cause) Error() string { return c.Message }

// List is every cause of one refusal.
type List []Cause

// Causes returns the causes in err, or none if it is not a refusal.
func Causes(err error) List {
	if l, ok := errors.AsType[List](err); ok {
		return l
	}
	if c, ok := errors.AsType[Cause](err); ok {
		return List{c}
	}
	return nil
}

// At sets the field of an error that [Value] has made.
func At(field string, refusal error) Cause { return Causes(refusal)[0].At(field) }

// Err returns the list as an error, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	return l
}

// Main returns the first cause of the lowest kind, which represents the list.
func (l List) Main() Cause {
	return slices.MinFunc(l, func(a, b Cause) int { return cmp.Compare(a.Kind, b.Kind) })
}

// Unwrap returns the main cause.
func (l List) Unwrap() error { return l.Main() }

func (l List) Error() string {
	if len(l) == 1 {
		return l[0].Message
	}
	return fmt.Sprintf("%s (and %d more)", l.Main().Message, len(l)-1)
}

// Has reports whether any of the causes has a code.
func (l List) Has(code string) bool {
	return slices.ContainsFunc(l, func(c Cause) bool { return c.Code == code })
}

// Add appends causes to the list.
func (l *List) Add(causes ...Cause) { *l = append(*l, causes...) }

// Text checks that a field is text of at most a number of characters.
func (l *List) Text(field, value string, longest int) {
	if !utf8.ValidString(value) || strings.ContainsRune(value, 0) {
		l.Add(Field(field, "must be UTF-8 text with no NUL character"))
	} else if utf8.RuneCountInString(value) > longest {
		l.Add(Field(field, "must have at most %d characters", longest))
	}
}

// Required is like [List.Text], and also refuses a blank value.
func (l *List) Required(field, value string, longest int) {
	if strings.TrimSpace(value) == "" {
		l.Add(Field(field, "is required"))
	}
	l.Text(field, value, longest)
}

// Items checks that a field has from 1 to most items.
func Items(field string, n, most int) List {
	if n == 0 || n > most {
		return List{Field(field, "must have from 1 to %d items", most)}
	}
	return nil
}

// Range checks that a number is within bounds, both included.
func (l *List) Range(field string, value, least, most int64) {
	if value < least || value > most {
		cause := Field(field, "must be from %d to %d", least, most)
		cause.bounds = &[2]int64{least, most}
		l.Add(cause)
	}
}

// OneOf checks that a field has one of the allowed values.
func OneOf[V ~string](field string, value V, allowed ...V) List {
	if slices.Contains(allowed, value) {
		return nil
	}
	return List{Field(field, "must be one of %v", allowed)}
}
