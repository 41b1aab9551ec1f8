package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

const (
	// LinkPath is the console's page that redeems a link. The link's token is its parameter "token".
	LinkPath = "/sign-in/link"
	// LinkSignInLife is how long a sign-in by link lasts.
	LinkSignInLife = 12 * instant.Hour

	linkLife = instant.Minute
	// linkKeptFor is how long an ended link is kept, so that the audit log can say whose link someone has tried.
	linkKeptFor = 24 * instant.Hour
	// linkCookiePrefix starts the cookie of a sign-in by link. No other cookie has lower-case letters.
	linkCookiePrefix = "link_"
	linksTable       = "sign_in_links"
)

// Guest is the person whom a sign-in link lets in. The limits keep their actor within the 200 characters of an event's.
type Guest struct {
	MerchantID string `json:"merchant_id" maxLength:"128"`
	Name       string `json:"name" maxLength:"60" doc:"The person, as the shop knows them. The actor of their events is merchant:MERCHANT_ID/NAME."`
}

// user returns the guest as the console sees them. The actor starts with the role, so that no name passes for someone in ops.
func (g Guest) user() User {
	return User{Identity: Identity{Name: "merchant:" + g.MerchantID + "/" + g.Name, Role: Merchant, MerchantID: g.MerchantID}, GuestName: g.Name}
}

// link is a sign-in link and, once it has a CookieHash, the sign-in that it gave. Only the hashes of secrets are stored.
type link struct {
	ID                            int64
	LinkHash, CookieHash, KeyHash string
	Guest
	ExpiresAt instant.Time
}

func (link) TableName() string { return linksTable }

// String names the link in the audit log.
func (l link) String() string { return fmt.Sprintf("%s (#%d)", l.user().Name, l.ID) }

// Links makes the links by which merchants come in from the mall's own site, and keeps the sign-ins that they give.
type Links struct{ keys Keys }

// NewLinks returns the links that some keys make.
func NewLinks(keys Keys) Links { return Links{keys} }

// FromLink reports whether a sign-in's cookie is one that [Links.SignIn] gives.
func FromLink(cookie string) bool { return strings.HasPrefix(cookie, linkCookiePrefix) }

func (k Key) makesLinks(now instant.Time) bool {
	return (k.Role == Admin || k.SignInLinks) && !k.expired(now)
}

// Create makes a link, and returns its token and the time at which it expires.
func (s Links) Create(ctx context.Context, key Key, guest Guest) (token string, expiresAt instant.Time, err error) {
	var causes problem.List
	causes.Required("merchant_id", guest.MerchantID, 128)
	causes.Required("name", guest.Name, 60)
	token, now := rand.Text(), s.keys.now()
	return token, now + linkLife, s.keys.db.Write(ctx, func(tx *gorm.DB) error {
		present := key
		if key.ID != 0 { // The lock makes a change of the key wait, so that the change ends this link too.
			present = Key{}
			if err := database.Shared.Rows(tx, "api_keys").Where("id = ?", key.ID).Find(&present).Error; err != nil {
				return err
			}
		}
		if !present.makesLinks(now) {
			return problem.New(problem.Forbidden, "forbidden", "this key may not make sign-in links: an admin must give it sign_in_links")
		}
		if causes != nil {
			return causes
		}
		l := link{LinkHash: Hash(token), KeyHash: key.Hash, Guest: guest, ExpiresAt: now + linkLife}
		if err := tx.Create(&l).Error; err != nil {
			return err
		}
		return auditlog.Record(tx, auditlog.Subject{Kind: auditlog.SignInLink, Name: l.String(), At: now}, nil, &guest)
	})
}

// linkFault is why a link does not work. Only the audit log tells these apart.
type linkFault string

func (f linkFault) Error() string { return string(f) }

const (
	linkUnknown linkFault = "link_unknown"
	linkUsed    linkFault = "link_used"
	linkExpired linkFault = "link_expired"
	keyEnded    linkFault = "key_ended"
)

func linkEnded() error {
	return problem.New(problem.Gone, "link_ended", "this link has been used, has expired or is incomplete")
}

// check returns a [linkFault] unless a link, or its sign-in, still lasts.
func (s Links) check(ctx context.Context, l link) error {
	now := s.keys.now()
	switch {
	case l.ID == 0:
		return linkUnknown
	case l.ExpiresAt <= now:
		return linkExpired
	}
	key, err := s.keys.withHash(ctx, l.KeyHash)
	if err == nil && !key.makesLinks(now) {
		return keyEnded
	}
	return err
}

// unused returns the link that has a token, with a [linkFault] if it does not work.
func (s Links) unused(ctx context.Context, token string) (l link, err error) {
	if err := s.keys.db.WithContext(ctx).Where("link_hash = ?", Hash(token)).Find(&l).Error; err != nil {
		return l, err
	}
	if l.CookieHash != "" {
		return l, linkUsed
	}
	return l, s.check(ctx, l)
}

// Preview returns the user whom a link would let in, and changes nothing.
func (s Links) Preview(ctx context.Context, token string) (User, error) {
	l, err := s.unused(ctx, token)
	if _, ended := errors.AsType[linkFault](err); ended {
		return User{}, linkEnded()
	}
	return l.user(), err
}

// SignIn uses a link up, and returns the cookie of its sign-in. address is the caller's network address.
func (s Links) SignIn(ctx context.Context, token, address string) (cookie string, err error) {
	cookie, now := linkCookiePrefix+rand.Text(), s.keys.now()
	attempt := auditlog.Attempt{Method: "link", Address: loggedAddress(address)}
	l, err := s.unused(ctx, token)
	if err == nil {
		err = s.keys.db.Write(ctx, func(tx *gorm.DB) error {
			used := database.ByKey(tx, linksTable).Where("id = ? AND cookie_hash = ''", l.ID).Updates(link{CookieHash: Hash(cookie), ExpiresAt: now + LinkSignInLife})
			switch {
			case used.Error != nil:
				return used.Error
			case used.RowsAffected == 0:
				return linkUsed
			}
			return auditlog.RecordSignIn(tx, l.user().Name, l.String(), now, attempt)
		})
	}
	fault, failed := errors.AsType[linkFault](err)
	if !failed {
		return cookie, err
	}
	attempt.Reason = string(fault)
	name := auditlog.Unknown
	if l.ID != 0 {
		name = l.String()
	}
	if err := recordFailure(ctx, s.keys.db, name, l.MerchantID, now, attempt); err != nil {
		return "", err
	}
	return "", linkEnded()
}

// SignedIn returns the user that a cookie stands for. If the sign-in or its key has ended, it returns the zero User.
func (s Links) SignedIn(ctx context.Context, cookie string) (User, error) {
	var l link
	if err := s.keys.db.WithContext(ctx).Where("cookie_hash = ?", Hash(cookie)).Find(&l).Error; err != nil {
		return User{}, err
	}
	err := s.check(ctx, l)
	if _, ended := errors.AsType[linkFault](err); ended {
		return User{}, nil
	} else if err != nil {
		return User{}, err
	}
	return l.user(), nil
}

// SignOut ends a sign-in at once, on every node.
func (s Links) SignOut(ctx context.Context, cookie string) error {
	return s.keys.db.Write(ctx, func(tx *gorm.DB) error { return deleteLinks(tx, "cookie_hash = ?", Hash(cookie)) })
}

// Prune deletes the links and sign-ins that ended over a day ago.
func (s Links) Prune(ctx context.Context) error {
	return s.keys.db.Write(ctx, func(tx *gorm.DB) error { return deleteLinks(tx, "expires_at <= ?", s.keys.now()-linkKeptFor) })
}

// deleteLinks finds the rows first, so that it locks no others.
func deleteLinks[V string | instant.Time](tx *gorm.DB, condition string, value V) error {
	var ids []int64
	if err := tx.Table(linksTable).Where(condition, value).Pluck("id", &ids).Error; err != nil {
		return err
	}
	return database.DeleteIn(tx, linksTable, "id", ids)
}
