package orders

import (
	"context"
	"errors"
	"slices"
	"time"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/batch"
	"github.com/pintuan/pintuan/internal/database"
)

// pipeline serves one kind of request, such as checkouts. All the requests that are waiting on the node share a transaction.
//
// That transaction does not wait for a campaign, a team, an order or a SKU that another transaction has locked. A request that
// needs such a row leaves the batch, and queues for the row together with the other requests that need it.
type pipeline[Request, Answer any] struct {
	db *database.DB
	// serve answers each request as if it came after those before it. It must skip the rows that are locked.
	serve func(*gorm.DB, []Request) ([]result[Answer], error)
	// waits has a place for each transaction that may wait for a row, since each such wait holds a connection.
	waits chan struct{}
	// shared has one queue, for the requests that wait for no row. blocked has a queue for each row that some wait for.
	shared, blocked batch.Queues[row, Request, result[Answer]]
}

func newPipeline[Request, Answer any](db *database.DB, waits chan struct{}, serve func(*gorm.DB, []Request) ([]result[Answer], error)) *pipeline[Request, Answer] {
	p := &pipeline[Request, Answer]{db: db, waits: waits, serve: serve}
	p.shared.Lingers = true
	return p
}

// result is a request's answer, or else the locked rows that have kept it from being served.
type result[Answer any] struct {
	answer Answer
	busy   []row
}

var (
	errSharedFailure = errors.New("a shared transaction failed, perhaps because of only one of its requests")
	errTooManyWaits  = errors.New("too many transactions are waiting for rows")
)

// do serves a request. needed lists rows that the request is known to need. If others are queuing for one of those, it joins them at once.
func (p *pipeline[Request, Answer]) do(ctx context.Context, request Request, needed ...row) (Answer, error) {
	const longestPause = 50 * time.Millisecond
	var awaited []row
	if i := slices.IndexFunc(needed, p.blocked.Running); i >= 0 {
		awaited = []row{needed[i]}
	}
	for pause := time.Millisecond; ; {
		r, err := p.try(ctx, awaited, request)
		switch more := slices.DeleteFunc(r.busy, func(busy row) bool { return slices.Contains(awaited, busy) }); {
		case errors.Is(err, errTooManyWaits): // The row may be free by the next try.
			awaited = nil
		case err != nil || r.busy == nil:
			return r.answer, err
		case len(more) > 0: // It keeps the earlier rows too, or two busy rows could take turns to keep it out.
			awaited = slices.Compact(slices.SortedFunc(slices.Values(append(more, awaited...)), row.compare))
			continue
		default: // It had the row, but another transaction holds the row's entry in an index.
		}
		time.Sleep(pause)
		pause = min(2*pause, longestPause)
	}
}

// try runs a request in one transaction. It runs it alone if it waits for several rows, or if its batch has failed.
func (p *pipeline[Request, Answer]) try(ctx context.Context, awaited []row, request Request) (result[Answer], error) {
	if len(awaited) <= 1 {
		queues, key, write := &p.shared, row{}, p.db.WriteShared
		if awaited != nil {
			queues, key, write = &p.blocked, awaited[0], p.db.Write
		}
		r, err := queues.Join(ctx, key, request, func(ctx context.Context, requests []Request) ([]result[Answer], error) {
			return p.transact(ctx, write, awaited, requests)
		})
		if !errors.Is(err, errSharedFailure) && !errors.Is(err, batch.ErrPanicked) {
			return r, err
		}
	}
	results, err := p.transact(ctx, p.db.Write, awaited, []Request{request})
	if err != nil {
		return result[Answer]{}, err
	}
	return results[0], nil
}

// transact waits for some rows, and then serves requests.
func (p *pipeline[Request, Answer]) transact(ctx context.Context, write writer, awaited []row, requests []Request) (results []result[Answer], err error) {
	if awaited != nil {
		select {
		case p.waits <- struct{}{}:
			defer func() { <-p.waits }()
		default:
			return nil, errTooManyWaits
		}
	}
	err = untilUnraced(ctx, write, func(tx *gorm.DB) error {
		if err := await(tx, awaited); err != nil {
			return err
		}
		results, err = p.serve(tx, requests)
		outage := database.Unavailable(err) && !database.LockTimedOut(err)
		if err != nil && len(requests) > 1 && !outage && !errors.Is(err, errRaced) {
			return errSharedFailure
		}
		return err
	})
	return results, err
}
