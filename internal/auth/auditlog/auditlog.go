// Package auditlog records who has changed keys, users, webhooks, executors and schedules, who has erased a buyer, and who has signed in or failed to.
package auditlog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
)

// Kind is what an entry is about.
type Kind string

// The kinds.
const (
	Key      Kind = "key"
	User     Kind = "user"
	Webhook  Kind = "webhook"
	Executor Kind = "executor"
	Schedule Kind = "schedule"
	Buyer    Kind = "buyer"

	SignInLink   Kind = "sign_in_link"
	SignIn       Kind = "sign_in"
	FailedSignIn Kind = "failed_sign_in"
)

// Action is what was done.
type Action string

// These are the actions. Rotated means that a secret or a password was replaced.
const (
	Created Action = "created"
	Updated Action = "updated"
	Deleted Action = "deleted"
	Rotated Action = "rotated"
	Ran     Action = "ran"
	Killed  Action = "killed"
	Erased  Action = "erased"

	SignedIn Action = "signed_in"
	Failed   Action = "failed"
)

// Author is who makes a change.
type Author struct {
	Actor     string `json:"actor"`
	KeyID     int64  `json:"key_id,omitempty" gorm:"column:api_key_id" doc:"If it was made with a stored key, since several may have one name."`
	RequestID string `json:"request_id,omitempty"`
}

type authorKey struct{}

// By returns a context whose changes are recorded as an author's. Changes made with any other context are recorded as the
// system's.
func By(ctx context.Context, a Author) context.Context { return context.WithValue(ctx, authorKey{}, a) }

func authorOf(ctx context.Context) Author {
	author, _ := ctx.Value(authorKey{}).(Author)
	return author
}

// Entry records one change, or one attempt to sign in.
type Entry struct {
	ID         int64        `json:"id"`
	OccurredAt instant.Time `json:"occurred_at"`
	Author
	Kind    Kind                     `json:"kind" enum:"key,user,webhook,executor,schedule,buyer,sign_in_link,sign_in,failed_sign_in"`
	Name    string                   `json:"name"`
	Action  Action                   `json:"action" enum:"created,updated,deleted,rotated,ran,killed,erased,signed_in,failed"`
	Changes map[string]events.Change `json:"changes,omitempty" gorm:"serializer:json" doc:"By field. The value of one that may hold a secret is (hidden)."`
}

// TableName is for gorm.
func (Entry) TableName() string { return "audit_log" }

// Subject names what was changed, and when.
type Subject struct {
	Kind Kind
	Name string
	At   instant.Time
}

// RecordAction records an action that changes no field, in the transaction that takes it.
func RecordAction(tx *gorm.DB, s Subject, action Action) error { return s.write(tx, action, nil) }

// Record records the fields in which the JSON of old and next differs, in the transaction that makes the change. It records
// nothing if they are equal. old is nil for a creation, and next is nil for a deletion.
func Record[T any](tx *gorm.DB, s Subject, old, next *T) error {
	switch changes := changesOf(old, next); {
	case old == nil:
		return s.write(tx, Created, changes)
	case next == nil:
		return s.write(tx, Deleted, changes)
	case len(changes) > 0:
		return s.write(tx, Updated, changes)
	}
	return nil
}

func changesOf[T any](old, next *T) map[string]events.Change {
	before, after := fieldsOf(old), fieldsOf(next)
	changes := map[string]events.Change{}
	for _, name := range slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after))) {
		if !bytes.Equal(before[name], after[name]) {
			changes[name] = events.Change{Old: shown(name, before[name]), New: shown(name, after[name])}
		}
	}
	return changes
}

func fieldsOf[T any](thing *T) (fields map[string]json.RawMessage) {
	encoded, _ := json.Marshal(thing) // These types come from the API, so they encode.
	_ = json.Unmarshal(encoded, &fields)
	return fields
}

func shown(field string, value json.RawMessage) json.RawMessage {
	if value != nil && slices.Contains([]string{"secret", "url", "urls", "params"}, field) {
		return json.RawMessage(`"(hidden)"`)
	}
	return value
}

func (s Subject) write(tx *gorm.DB, action Action, changes map[string]events.Change) error {
	author := authorOf(tx.Statement.Context)
	author.Actor = cmp.Or(author.Actor, events.System)
	return tx.Create(&Entry{OccurredAt: s.At, Author: author, Kind: s.Kind, Name: s.Name, Action: action, Changes: changes}).Error
}

// List returns a page of the entries of a kind. An empty kind lists all entries.
func List(db *gorm.DB, kind Kind, page database.Page) (entries []Entry, err error) {
	err = page.Of(db.Where(&Entry{Kind: kind})).Find(&entries).Error
	return entries, err
}
