package auditlog

import (
	"context"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
)

// Unknown is the actor of a failed sign-in. It is also the name, unless that is known to be a user's or a link's.
const Unknown = "(unknown)"

// Attempt is what the log keeps of a sign-in, whether or not it has failed.
type Attempt struct {
	// Method is "password" or "link".
	Method  string `json:"method"`
	Address string `json:"address,omitempty"`
	// Reason is why the sign-in has failed.
	Reason string `json:"reason,omitempty"`
}

// RecordSignIn records that an actor has signed in, as the user or by the link that has a name.
func RecordSignIn(tx *gorm.DB, actor, name string, at instant.Time, a Attempt) error {
	return Subject{SignIn, name, at}.write(as(tx, actor), SignedIn, changesOf(nil, &a))
}

// RecordFailedSignIn records that someone has failed to sign in, as the user or by the link that has a name.
func RecordFailedSignIn(tx *gorm.DB, name string, at instant.Time, a Attempt) error {
	return Subject{FailedSignIn, name, at}.write(as(tx, Unknown), Failed, changesOf(nil, &a))
}

// as replaces the actor of a transaction's author. The request may have come with someone else's sign-in.
func as(tx *gorm.DB, actor string) *gorm.DB {
	ctx := tx.Statement.Context
	return tx.WithContext(By(ctx, Author{Actor: actor, RequestID: authorOf(ctx).RequestID}))
}

// PruneFailedSignIns deletes all but a number of the newest failed sign-ins. Anyone can cause those, unlike other entries.
func PruneFailedSignIns(ctx context.Context, db *database.DB, keep int) error {
	for {
		var ids []int64
		err := db.WithContext(ctx).Model(&Entry{}).Where("kind = ?", FailedSignIn).Order("id DESC").Offset(keep).Limit(database.Chunk).Pluck("id", &ids).Error
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := db.Write(ctx, func(tx *gorm.DB) error { return database.DeleteIn(tx, "audit_log", "id", ids) }); err != nil {
			return err
		}
	}
}
