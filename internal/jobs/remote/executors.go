package remote

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/pintuan/pintuan/internal/auth/auditlog"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

// maxExecutors limits the remote executors, because every node sweeps for the tasks of each.
const maxExecutors = 1000

// row is a remote executor as it is stored.
type row struct {
	ID   int64
	Name string
	Settings
	Heartbeats map[string]instant.Time `gorm:"column:registered;serializer:json"`
	Secret     string
	Retired    signed.Retired `gorm:"serializer:json"`
	CreatedAt  instant.Time
}

func (row) TableName() string { return "remote_executors" }

// Executor is an executor as users see it. A built-in one has only its name.
type Executor struct {
	// Position is the executor's place in [Service.List], and serves as a cursor.
	Position int64  `json:"-"`
	Name     string `json:"name"`
	BuiltIn  bool   `json:"built_in"`
	Settings
	Instances []Instance   `json:"instances,omitzero" doc:"Those that are live."`
	Secret    string       `json:"secret,omitempty" doc:"It signs the calls. Shown once, on creation or rotation."`
	CreatedAt instant.Time `json:"created_at,omitempty"`
}

func (x row) shown(now instant.Time) Executor {
	const pastBuiltIns = 1 << 20
	return Executor{Position: pastBuiltIns + x.ID, Name: x.Name, Settings: x.Settings, Instances: x.live(now), CreatedAt: x.CreatedAt}
}

// Check refuses a name or settings that no remote executor can have.
func (s *Service) Check(name string, settings Settings) error {
	causes := append(CheckName("name", name, MaxName), settings.WithDefaults().check()...)
	if strings.Contains(name, ":") {
		causes.Add(problem.Field("name", "must have no colon, which marks the executors that are built in"))
	}
	return cmp.Or(causes.Err(), s.RefuseBuiltIn(name))
}

// Put creates a remote executor or replaces its settings. It returns the secret only on creation.
func (s *Service) Put(ctx context.Context, name string, settings Settings) (Executor, error) {
	return s.PutIf(ctx, name, settings, func(Executor) error { return nil })
}

// PutIf is [Service.Put], but allow sees the present executor first and may refuse. If there is none yet, its name is empty.
func (s *Service) PutIf(ctx context.Context, name string, settings Settings, allow func(Executor) error) (Executor, error) {
	settings = settings.WithDefaults()
	if err := s.Check(name, settings); err != nil {
		return Executor{}, err
	}
	put := func(tx *gorm.DB) (Executor, error) {
		x, err := lock(tx, name)
		if err != nil && !missing(err) {
			return Executor{}, err
		}
		if err := allow(x.shown(s.now())); err != nil {
			return Executor{}, err
		}
		if x.ID == 0 {
			return s.create(tx, name, settings)
		}
		if x.Protocol != settings.Protocol { // The instances registered with the other protocol's credentials.
			clear(x.Heartbeats)
		}
		if err := auditlog.Record(tx, s.subject(name), &x.Settings, &settings); err != nil {
			return Executor{}, err
		}
		x.Settings = settings
		return x.shown(s.now()), tx.Updates(&x).Error
	}
	x, err := database.Change(ctx, s.db, put)
	if errors.Is(err, gorm.ErrDuplicatedKey) { // Someone else created it first.
		x, err = database.Change(ctx, s.db, put)
	}
	if err == nil {
		_ = s.Sync(ctx) // The next Sync makes up for a failure. Returning the error would lose the secret.
	}
	return x, err
}

func (s *Service) create(tx *gorm.DB, name string, settings Settings) (Executor, error) {
	var count int64
	if err := tx.Model(&row{}).Count(&count).Error; err != nil {
		return Executor{}, err
	}
	if count >= maxExecutors {
		return Executor{}, problem.Refuse("too_many_executors", "there are %d remote executors already", count)
	}
	x := row{Name: name, Settings: settings, Heartbeats: map[string]instant.Time{}, Secret: signed.NewSecret(), CreatedAt: s.now()}
	if err := tx.Create(&x).Error; err != nil {
		return Executor{}, err
	}
	return x.revealed(x.CreatedAt), auditlog.Record(tx, s.subject(name), nil, &settings)
}

func (x row) revealed(now instant.Time) Executor {
	shown := x.shown(now)
	shown.Secret = x.Secret
	return shown
}

func (s *Service) subject(name string) auditlog.Subject {
	return auditlog.Subject{Kind: auditlog.Executor, Name: name, At: s.now()}
}

// Rotate gives an executor a new secret, and returns it. For a day, calls are signed with the old secret too.
func (s *Service) Rotate(ctx context.Context, name string) (Executor, error) {
	if err := s.RefuseBuiltIn(name); err != nil {
		return Executor{}, err
	}
	return database.Change(ctx, s.db, func(tx *gorm.DB) (Executor, error) {
		x, err := lock(tx, name)
		if err != nil {
			return Executor{}, err
		}
		if x.Protocol != Standard {
			return Executor{}, problem.Refuse("no_secret", "its calls carry PINTUAN_XXL_ACCESS_TOKEN, and no secret of its own")
		}
		if err := x.Retired.Rotate(&x.Secret, s.now()); err != nil {
			return Executor{}, err
		}
		if err := tx.Select("secret", "retired").Updates(&x).Error; err != nil {
			return Executor{}, err
		}
		return x.revealed(s.now()), auditlog.RecordAction(tx, s.subject(name), auditlog.Rotated)
	})
}

// Get returns a built-in or a remote executor.
func (s *Service) Get(ctx context.Context, name string) (Executor, error) {
	if s.IsBuiltIn(name) {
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
	var rows []row
	err = s.db.WithContext(ctx).Order("id").Find(&rows).Error
	for _, x := range rows {
		all = append(all, x.shown(s.now()))
	}
	return all, err
}

// Delete removes a remote executor that no schedule uses. Its delayed tasks stay, and wait for a new executor of that name.
func (s *Service) Delete(ctx context.Context, name string) error {
	if err := s.RefuseBuiltIn(name); err != nil {
		return err
	}
	err := s.db.Write(ctx, func(tx *gorm.DB) error {
		x, err := lock(tx, name)
		if err != nil {
			return err
		}
		if err := tx.Delete(&x).Error; err != nil {
			return err
		}
		if err := auditlog.Record(tx, s.subject(name), &x.Settings, nil); err != nil {
			return err
		}
		return s.schedules.ExecutorDeleted(tx, name)
	})
	if err == nil {
		_ = s.Sync(ctx) // The next Sync makes up for a failure.
	}
	return err
}

// Find returns a remote executor's settings, or nil if there is no such executor.
func Find(db *gorm.DB, name string) (*Settings, error) {
	x, err := find(db.Omit("registered", "urls"), name)
	if missing(err) {
		return nil, nil
	}
	return &x.Settings, err
}

// Hold is [Find], and keeps the executor from being changed or deleted until tx ends.
func Hold(tx *gorm.DB, name string) (*Settings, error) {
	return Find(tx.Clauses(clause.Locking(database.Shared)), name)
}

// Names returns a subquery that selects the remote executors' names.
func Names(db *gorm.DB) *gorm.DB { return db.Model(&row{}).Select("name") }
