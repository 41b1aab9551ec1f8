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
	"strings"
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
	maxAmount   = 10_000_000_000_000
)

// Service runs the sales of campaigns.
type Service struct {
	db         *database.DB
	tasks      *trigger.TimeTrigger
	promotions *promotion.Service
	node       *nodes.Node
	checkouts  batch.Queues[int64, *request] // by campaign
	payments   batch.Queues[struct{}, *notice]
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

// campaignColumns are the state, and the terms but for the texts, which are long and decide nothing.
var campaignColumns = func() string {
	columns := strings.Fields("id status option_status close_cause closed_at review rejected_at last_act sale_paused paused_by_sale")
	for _, f := range promotion.Table() {
		if f.Type != promotion.TextField && f.Type != promotion.LongTextField && f.Type != promotion.MetadataField {
			columns = append(columns, f.Name)
		}
	}
	return "promotions." + strings.Join(columns, ", promotions.")
}()

// campaigns reads some campaigns as their platform sales have them.
func campaigns(db *gorm.DB, ids []int64) (map[int64]*promotion.Promotion, error) {
	return readCampaigns(db, db.Table("promotions"), ids, false)
}

// lockCampaigns is campaigns with share locks, on their platform sales too. Unless
// told to wait, it leaves out the campaigns that someone else holds.
func lockCampaigns(tx *gorm.DB, ids []int64, wait bool) (map[int64]*promotion.Promotion, error) {
	return readCampaigns(tx, database.Shared.Waiting(wait).Rows(tx, "promotions"), ids, true)
}

func readCampaigns(db, q *gorm.DB, ids []int64, hold bool) (map[int64]*promotion.Promotion, error) {
	found, err := database.ScanIn[promotion.Promotion](q.Select(campaignColumns), "id", ids)
	if err != nil {
		return nil, err
	}
	return index(found, func(p *promotion.Promotion) int64 { return p.ID }), promotion.Follow(db, hold, found...)
}

// cutShort reports whether a campaign has finished in a way that lets no more teams succeed.
func cutShort(p *promotion.Promotion, now instant.Time) bool {
	return p.CloseCause == promotion.Terminated || p.Over(now) && !p.Approved()
}

// capped is the earlier of a deadline, if there is one, and the campaign's present end.
func capped(deadline instant.Time, p *promotion.Promotion) instant.Time {
	end := p.EndsAt
	if p.CloseCause == promotion.Terminated {
		end = p.ClosedAt
	}
	if deadline == 0 {
		return end
	}
	return min(deadline, end)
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
