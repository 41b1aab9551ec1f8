// Package orders runs the transactions that change orders, teams, payments, refunds and stock.
//
// A team's lock covers its orders. An order with no team has a lock of its own. A transaction takes those locks
// and a share lock on the campaign, and works on a [change] in memory. It then writes the change with
// a few statements, however many teams it has touched. Checkouts and payments share such transactions, through a [pipeline].
//
// Teams and orders share a package because each changes the other in one transaction.
// A payment can fill a team, which confirms its orders. A cancel can fail a team, which refunds them.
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

// These executors run the tasks of orders and teams. A task's key is in decimal: it is the TimeoutTask of some orders, or the id of a team.
const (
	TimeoutExecutor = "order.timeout"
	ExpiryExecutor  = "team.expiry"
	RemindExecutor  = "pintuan:team.remind"
)

// These limits must match the struct tags of the requests.
const (
	maxID       = 128
	maxReason   = 500
	maxDetail   = 2000
	maxParts    = 100
	maxQuantity = 1_000_000
)

// Service places, pays, cancels and refunds orders, and finishes their teams.
type Service struct {
	db         *database.DB
	tasks      *trigger.TimeTrigger
	promotions *promotion.Service
	node       *nodes.Node
	checkouts  *pipeline[*queuedCart, cartAnswer]
	openings   *pipeline[[]int64, struct{}]
	payments   *pipeline[*queuedPayment, paymentAnswer]
	overdue    batch.Queues[int64, []holders, bool] // by campaign
	stops      batch.Queues[int64, struct{}, bool]  // by campaign
	lastCheck  atomic.Pointer[overdueCheck]
}

// New returns a service that adds its tasks to the engine, and uses the engine's clock.
func New(db *database.DB, tasks *trigger.TimeTrigger, promotions *promotion.Service, node *nodes.Node) *Service {
	s, waits := &Service{db: db, tasks: tasks, promotions: promotions, node: node}, make(chan struct{}, max(1, database.Writers(db)/2))
	s.checkouts, s.openings, s.payments = newPipeline(db, waits, s.placeAll), newPipeline(db, waits, s.openAll), newPipeline(db, waits, s.receiveAll)
	return s
}

func (s *Service) now() instant.Time { return instant.Of(s.tasks.Now()) }

// errRaced means that something which a transaction read without a lock has since changed.
// Another transaction has committed, so a retry makes progress.
var errRaced = errors.New("lost a race")

// racedIfTaken turns a duplicate key into errRaced. Use it to insert a key that the transaction takes to be free.
func racedIfTaken(err error) error {
	if errors.Is(err, gorm.ErrDuplicatedKey) {
		return errRaced
	}
	return err
}

// write runs fn in a transaction, and retries while fn returns errRaced.
func (s *Service) write(ctx context.Context, fn func(tx *gorm.DB) error) error {
	return untilUnraced(ctx, s.db.Write, fn)
}

// writer runs a function in a transaction.
type writer func(context.Context, func(*gorm.DB) error) error

func untilUnraced(ctx context.Context, write writer, fn func(tx *gorm.DB) error) error {
	for {
		if err := write(ctx, fn); !errors.Is(err, errRaced) {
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
