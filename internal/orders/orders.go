// Package orders owns teams, orders, payments and refunds.
//
// A team's lock covers its orders, and an order with no team is locked itself. Whatever
// changes either holds that lock and a share lock on the campaign, works on a [change] in memory, and writes it
// with a few set-based statements, however many teams it touches.
//
// Teams are no package of their own for that reason: a payment fills a team,
// which confirms orders, and a cancel fails one, which refunds them. Each would
// call the other, inside one change.
package orders

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/nodes"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

// The executors of orders' and teams' tasks, whose key is the object's id in decimal.
const (
	TimeoutExecutor = "order.timeout"
	ExpiryExecutor  = "team.expiry"
	RemindExecutor  = "pintuan:team.remind"
)

// The bounds that the requests' tags state.
const (
	maxID       = 128
	maxReason   = 500
	maxDetail   = 2000
	maxParts    = 100
	maxQuantity = 1_000_000
)

// Service runs the sales of campaigns.
type Service struct {
	db         *database.DB
	tasks      *trigger.TimeTrigger
	promotions *promotion.Service
	node       *nodes.Node
	checkouts  batch.Queues[int64, *queuedCheckout] // by campaign
	payments   batch.Queues[struct{}, *queuedPayment]
	lastCheck  atomic.Pointer[overdueCheck]
}

// New returns a service that adds its tasks to an engine, and goes by its clock.
func New(db *database.DB, tasks *trigger.TimeTrigger, promotions *promotion.Service, node *nodes.Node) *Service {
	return &Service{db: db, tasks: tasks, promotions: promotions, node: node}
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// errRaced says that what a transaction read without a lock is no longer so.
// Someone else has committed, so trying again makes progress.
var errRaced = errors.New("lost a race")

// racedIfTaken is for the insert of a name that was free a moment ago.
func racedIfTaken(err error) error {
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return errRaced
	}
	return err
}

// write runs fn in a transaction, and again for as long as it loses races.
func (s *Service) write(ctx context.Context, fn func(tx *gorm.DB) error) error {
	for {
		if err := s.db.Write(ctx, fn); !errors.Is(err, errRaced) {
			return err
		}
	}
}

func each[T, U any](in []T, f func(T) U) []U {
	out := make([]U, len(in))
	for i, v := range in {
		out[i] = f(v)
	}
	return out
}

func index[T any, K comparable](all []T, key func(T) K) map[K]T {
	byKey := make(map[K]T, len(all))
	for _, v := range all {
		byKey[key(v)] = v
	}
	return byKey
}

func keys[V any](m map[int64]V) []int64 { return slices.Sorted(maps.Keys(m)) }
