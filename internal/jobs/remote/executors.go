package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

// maxExecutors bounds the remote ones, since every node sweeps for each of them.
const maxExecutors = 1000

// Routing says which instances a task goes to.
type Routing string

// A task goes to one instance, or a shard of it to each.
const (
	RoundRobin Routing = "round_robin"
	Broadcast  Routing = "broadcast"
)

// Settings are what an admin says of a remote executor. A zero is the default.
type Settings struct {
	URLs           []string `json:"urls,omitzero" gorm:"column:urls;serializer:json" maxItems:"100" doc:"Instances that need no heartbeat."`
	Routing        Routing  `json:"routing,omitempty" enum:"round_robin,broadcast" doc:"The default is round_robin."`
	TimeoutSeconds int64    `json:"timeout_seconds,omitempty" minimum:"1" maximum:"86400" doc:"For one attempt. The default is 30."`
	MaxAttempts    int64    `json:"max_attempts,omitempty" minimum:"1" maximum:"100" doc:"The default is 10."`
	Concurrency    int64    `json:"concurrency,omitempty" minimum:"1" maximum:"1000" doc:"Tasks at once, on each node. The default is 16."`
}

// WithDefaults fills in the settings that are zero.
func (s Settings) WithDefaults() Settings {
	return Settings{
		URLs: append([]string{}, s.URLs...), Routing: cmp.Or(s.Routing, RoundRobin),
		TimeoutSeconds: cmp.Or(s.TimeoutSeconds, 30), MaxAttempts: cmp.Or(s.MaxAttempts, 10), Concurrency: cmp.Or(s.Concurrency, 16),
	}
}

func (s Settings) check() (causes problem.List) {
	if len(s.URLs) > maxInstances {
		return problem.List{problem.Field("urls", "must have at most %d items", maxInstances)}
	}
	for i, url := range s.URLs {
		field := fmt.Sprintf("urls[%d]", i)
		causes.Add(signed.CheckURL(field, url)...)
		if slices.Contains(s.URLs[:i], url) {
			causes.Add(problem.Field(field, "is in the list twice"))
		}
	}
	if s.Routing != RoundRobin && s.Routing != Broadcast {
		causes.Add(problem.Field("routing", "must be round_robin or broadcast"))
	}
	causes.Range("timeout_seconds", s.TimeoutSeconds, 1, 86400)
	causes.Range("max_attempts", s.MaxAttempts, 1, 100)
	causes.Range("concurrency", s.Concurrency, 1, 1000)
	return causes
}

type stored struct {
	ID   int64
	Name string
	Settings
	Heartbeats map[string]instant.Time `gorm:"serializer:json"`
	Secret     string
	CreatedAt  instant.Time
}

func (stored) TableName() string { return "remote_executors" }

// Executor is an executor as users see it. A built-in one has only its name.
type Executor struct {
	// Position rises along [Service.List].
	Position int64  `json:"-"`
	Name     string `json:"name"`
	BuiltIn  bool   `json:"built_in"`
	Settings
	Instances []Instance   `json:"instances,omitzero" doc:"Those that are live."`
	Secret    string       `json:"secret,omitempty" doc:"It signs the calls. Shown once, on creation."`
	CreatedAt instant.Time `json:"created_at,omitempty"`
}

func (x stored) shown(now instant.Time) Executor {
	const pastBuiltIns = 1 << 20
	return Executor{Position: pastBuiltIns + x.ID, Name: x.Name, Settings: x.Settings, Instances: x.live(now), CreatedAt: x.CreatedAt}
}

// Put creates a remote executor, whose secret it then shows, or replaces its settings.
func (s *Service) Put(ctx context.Context, name string, settings Settings) (Executor, error) {
	return s.PutIf(ctx, name, settings, func(Executor) error { return nil })
}

// PutIf is [Service.Put], unless allow refuses the executor as it stands. That has no name if there is none.
func (s *Service) PutIf(ctx context.Context, name string, settings Settings, allow func(Executor) error) (Executor, error) {
	settings = settings.WithDefaults()
	causes := append(CheckName("name", name, MaxName), settings.check()...)
	if strings.Contains(name, ":") {
		causes.Add(problem.Field("name", "must have no colon, which marks the executors that are built in"))
	}
	if err := cmp.Or(causes.Err(), s.RefuseBuiltIn(name)); err != nil {
		return Executor{}, err
	}
	put := func(tx *gorm.DB) (Executor, error) {
		x, err := find(tx.Clauses(clause.Locking(database.Exclusive)), name)
		if err != nil && !missing(err) {
			return Executor{}, err
		}
		if err := allow(x.shown(s.now())); err != nil {
			return Executor{}, err
		}
		if x.ID == 0 {
			return s.create(tx, name, settings)
		}
		x.Settings = settings
		return x.shown(s.now()), tx.Updates(&x).Error
	}
	x, err := database.Change(ctx, s.db, put)
	if errors.Is(err, gorm.ErrDuplicatedKey) { // someone else created it first
		x, err = database.Change(ctx, s.db, put)
	}
	if err == nil {
		_ = s.Sync(ctx) // the next one makes up for a failure, whereas the secret would be lost
	}
	return x, err
}

func (s *Service) create(tx *gorm.DB, name string, settings Settings) (Executor, error) {
	var count int64
	if err := tx.Model(&stored{}).Count(&count).Error; err != nil {
		return Executor{}, err
	}
	if count >= maxExecutors {
		return Executor{}, problem.Refuse("too_many_executors", "there are %d remote executors already", count)
	}
	x := stored{Name: name, Settings: settings, Heartbeats: map[string]instant.Time{}, Secret: signed.NewSecret(), CreatedAt: s.now()}
	err := tx.Create(&x).Error
	created := x.shown(x.CreatedAt)
	created.Secret = x.Secret
	return created, err
}

// Get returns an executor of either kind.
func (s *Service) Get(ctx context.Context, name string) (Executor, error) {
	if slices.Contains(s.builtIn(), name) {
		return Executor{Name: name, BuiltIn: true}, nil
	}
	x, err := find(s.db.WithContext(ctx), name)
	return x.shown(s.now()), err
}

// List returns the built-in executors, and then the remote ones, oldest first.
func (s *Service) List(ctx context.Context) (all []Executor, err error) {
	for i, name := range s.builtIn() {
		all = append(all, Executor{Position: int64(i + 1), Name: name, BuiltIn: true})
	}
	var rows []stored
	err = s.db.WithContext(ctx).Order("id").Find(&rows).Error
	for _, x := range rows {
		all = append(all, x.shown(s.now()))
	}
	return all, err
}

// Delete removes a remote executor that no schedule uses. Its delayed tasks
// stay, and wait for another of its name.
func (s *Service) Delete(ctx context.Context, name string) error {
	if err := s.RefuseBuiltIn(name); err != nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		x, err := find(tx.Clauses(clause.Locking(database.Exclusive)), name)
		if err != nil {
			return err
		}
		if err := tx.Delete(&x).Error; err != nil {
			return err
		}
		return s.onDelete(tx, name)
	})
	if err == nil {
		_ = s.Sync(ctx) // the next one makes up for a failure
	}
	return err
}

// Exists reports whether there is a remote executor of a name.
func Exists(db *gorm.DB, name string) (bool, error) {
	_, err := find(db.Select("id, routing"), name) // not from the index alone, so that a lock takes the row
	if missing(err) {
		return false, nil
	}
	return err == nil, err
}

// Hold is [Exists], and keeps the executor from being deleted until tx ends.
func Hold(tx *gorm.DB, name string) (exists bool, err error) {
	return Exists(tx.Clauses(clause.Locking(database.Shared)), name)
}

// Names is the query of the remote executors' names.
func Names(db *gorm.DB) *gorm.DB { return db.Model(&stored{}).Select("name") }
