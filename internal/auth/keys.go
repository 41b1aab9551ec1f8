// Package auth identifies callers: it keeps the API keys, the console's users and their roles.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
)

// Role is a set of rights. Each route lists the roles that may call it.
type Role string

// The roles. Admin has every right, and Viewer reads what Ops read.
const (
	Admin    Role = "admin"
	Ops      Role = "ops"
	Viewer   Role = "viewer"
	Merchant Role = "merchant"
	Shop     Role = "shop"
)

// Identity is the person or program behind a key or a user.
type Identity struct {
	Name       string `json:"name" maxLength:"200" doc:"The actor of the events that it causes."`
	Role       Role   `json:"role" enum:"admin,ops,viewer,merchant,shop"`
	MerchantID string `json:"merchant_id,omitempty" maxLength:"128" doc:"For the merchant role, and only for it."`
}

// Has reports whether the identity is an admin or has one of the roles.
func (i Identity) Has(roles ...Role) bool { return i.Role == Admin || slices.Contains(roles, i.Role) }

func (i Identity) check() (causes problem.List) {
	causes.Required("name", i.Name, 200)
	switch {
	case !i.Has(Ops, Viewer, Merchant, Shop):
		causes.Add(problem.Field("role", "must be admin, ops, viewer, merchant or shop"))
	case i.Role == Merchant:
		causes.Required("merchant_id", i.MerchantID, 128)
	case i.MerchantID != "":
		causes.Add(problem.Field("merchant_id", "goes only with the merchant role"))
	}
	return causes
}

// Grant is everything that a key allows: its identity, its executors and its limits.
type Grant struct {
	Identity
	Executors []string `json:"executors,omitempty" gorm:"serializer:json" maxItems:"1000" doc:"For the shop role: the only executors whose tasks, results and heartbeats it may touch. None means all."`
	Limits
}

// Limits are the parts of a key that can be changed later.
type Limits struct {
	RateLimit   int64        `json:"rate_limit,omitempty" minimum:"0" maximum:"1000000" doc:"Requests a second on each node. 0 is no limit."`
	ExpiresAt   instant.Time `json:"expires_at,omitempty" doc:"The default is never."`
	SignInLinks bool         `json:"sign_in_links,omitempty" doc:"For the shop role: whether it may make links that sign in any merchant."`
}

// check validates a grant that replaces old. An expiry in the past is allowed only if it has not changed.
func (g Grant) check(old Grant, now instant.Time) problem.List {
	causes := g.Identity.check()
	causes.Range("rate_limit", g.RateLimit, 0, 1_000_000)
	if g.ExpiresAt != 0 && g.ExpiresAt != old.ExpiresAt && g.ExpiresAt <= now {
		causes.Add(problem.Field("expires_at", "must be in the future"))
	}
	if len(g.Executors) > 0 && g.Role != Shop {
		causes.Add(problem.Field("executors", "goes only with the shop role"))
	}
	if g.SignInLinks && g.Role != Shop {
		causes.Add(problem.Field("sign_in_links", "goes only with the shop role"))
	}
	for i, name := range g.Executors {
		causes.Required(fmt.Sprintf("executors[%d]", i), name, 128)
	}
	return causes
}

// Allow returns a refusal if the key is limited to other executors.
func (g Grant) Allow(executor string) error {
	if len(g.Executors) > 0 && !slices.Contains(g.Executors, executor) {
		return problem.New(problem.Forbidden, "forbidden", "this key is limited to other executors")
	}
	return nil
}

// Key is an API key. Only its hash is stored.
type Key struct {
	ID int64 `json:"id"`
	Grant
	CreatedAt instant.Time `json:"created_at"`
	Secret    string       `json:"key,omitempty" gorm:"-" doc:"Shown once, on creation."`
	Hash      string       `json:"-"`
}

// TableName is for gorm.
func (Key) TableName() string { return "api_keys" }

// Keys makes and checks API keys.
type Keys struct {
	db        *database.DB
	clock     func() time.Time
	adminHash string // empty if the settings have no admin key
	recent    *recentKeys
}

// NewKeys takes the admin key from the settings, which may be empty.
// That key is not stored, so changing the setting revokes it.
func NewKeys(db *database.DB, now func() time.Time, adminKey string) Keys {
	k := Keys{db: db, clock: now, recent: new(recentKeys)}
	if adminKey != "" {
		k.adminHash = Hash(adminKey)
	}
	return k
}

// Hash returns the form in which a secret is stored. Keys are long and random, so the hash needs no salt and need not be
// slow.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func (k Keys) now() instant.Time { return instant.Of(k.clock()) }

func (k Keys) subject(key Key) auditlog.Subject {
	return auditlog.Subject{Kind: auditlog.Key, Name: fmt.Sprintf("%s (#%d)", key.Name, key.ID), At: k.now()}
}

// Create makes a key.
func (k Keys) Create(ctx context.Context, who Grant) (Key, error) {
	if err := who.check(Grant{}, k.now()).Err(); err != nil {
		return Key{}, err
	}
	return database.Change(ctx, k.db, func(tx *gorm.DB) (Key, error) { return k.insert(tx, who) })
}

// CreateFirst makes an admin key the first time that any node calls it. Later calls return no secret.
func (k Keys) CreateFirst(ctx context.Context) (secret string, err error) {
	return database.Change(ctx, k.db, func(tx *gorm.DB) (string, error) {
		first := tx.Table("counters").Where("name = 'first_key' AND value = 0").Update("value", 1)
		if first.Error != nil || first.RowsAffected == 0 {
			return "", first.Error
		}
		key, err := k.insert(tx, Grant{Identity: Identity{Name: "admin", Role: Admin}})
		return key.Secret, err
	})
}

func (k Keys) insert(tx *gorm.DB, who Grant) (Key, error) {
	key := Key{Grant: who, CreatedAt: k.now(), Secret: "pt_" + rand.Text()}
	key.Hash = Hash(key.Secret)
	if err := tx.Create(&key).Error; err != nil {
		return key, err
	}
	return key, auditlog.Record(tx, k.subject(key), nil, &key.Grant)
}

// List returns a page of the keys.
func (k Keys) List(ctx context.Context, page database.Page) (keys []Key, err error) {
	err = page.Of(k.db.WithContext(ctx)).Find(&keys).Error
	return keys, err
}

// Get returns a key.
func (k Keys) Get(ctx context.Context, id int64) (Key, error) {
	return findKey(k.db.WithContext(ctx), id)
}

// Limit changes a key's limits.
func (k Keys) Limit(ctx context.Context, id int64, change func(Limits) (Limits, error)) (Key, error) {
	defer time.Sleep(trustFor)
	return database.Change(ctx, k.db, func(tx *gorm.DB) (Key, error) {
		key, err := findKey(database.Exclusive.Rows(tx, "api_keys"), id)
		if err != nil {
			return key, err
		}
		old, madeLinks := key.Grant, key.makesLinks(k.now())
		key.Limits, err = change(old.Limits)
		if err := cmp.Or(err, key.check(old, k.now()).Err()); err != nil {
			return key, err
		}
		if err := tx.Select("rate_limit", "expires_at", "sign_in_links").Updates(&key).Error; err != nil {
			return key, err
		}
		if !madeLinks || !key.makesLinks(k.now()) { // A sign-in that has ended with its key must not come back with it.
			if err := deleteLinks(tx, "key_hash = ?", key.Hash); err != nil {
				return key, err
			}
		}
		return key, auditlog.Record(tx, k.subject(key), &old, &key.Grant)
	})
}

// Revoke ends a key at once, on every node.
func (k Keys) Revoke(ctx context.Context, id int64) error {
	defer time.Sleep(trustFor)
	return k.db.Write(ctx, func(tx *gorm.DB) error {
		key, err := findKey(database.Exclusive.Rows(tx, "api_keys"), id)
		if err != nil {
			return err
		}
		if err := tx.Delete(&key).Error; err != nil {
			return err
		}
		return auditlog.Record(tx, k.subject(key), &key.Grant, nil)
	})
}

func findKey(db *gorm.DB, id int64) (key Key, err error) {
	err = db.Where("id = ?", id).Find(&key).Error
	if err == nil && key.ID == 0 {
		err = problem.NotFound("there is no key %d", id)
	}
	return key, err
}
