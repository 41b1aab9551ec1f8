package webhook

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

const (
	// pageSize is the most deliveries in a page.
	pageSize = 1000
	// storeEvery is how often a page stores the outcomes of the calls that have ended.
	storeEvery = 250 * time.Millisecond
)

// page is the params of a task that makes the first attempts of many deliveries. They are all of its webhook's deliveries in a range of ids.
type page struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// sendPage stores a delivery for each event, and adds one task for them all. The webhook must be locked, and the caller must store its LastPage.
func (s *Service) sendPage(tx *gorm.DB, r *row, found []*headline) error {
	switch len(found) {
	case 0:
		return nil
	case 1: // A page of one would save nothing.
		return s.send(tx, r.ID, &Delivery{EventID: found[0].ID, EventType: found[0].Type})
	}
	r.LastPage++
	// The statement is written by hand, because gorm's costs several times as much.
	shared := fmt.Sprintf("%d,%d,%d,'%s',0,0,0,''", r.ID, r.LastPage, int64(s.now()), Pending)
	values, types := []byte{}, make([]any, len(found))
	for i, e := range found {
		values, types[i] = fmt.Appendf(values, ",(%d,?,%s)", e.ID, shared), string(e.Type)
	}
	err := tx.Exec("INSERT INTO deliveries (event_id, event_type, webhook_id, page, created_at, status, attempts, attempted_at, response_status, error) VALUES "+
		string(values[1:]), types...).Error
	if err != nil {
		return err
	}
	var p page // Nobody else can add a delivery to the locked webhook, so the page's are its latest.
	err = tx.Raw("SELECT MIN(id), MAX(id) FROM (?) latest", deliveries(tx, r.ID).Select("id").Order("id DESC").Limit(len(found))).Row().Scan(&p.First, &p.Last)
	if err != nil {
		return err
	}
	params, _ := json.Marshal(p) // It cannot fail.
	_, err = s.tasks.Add(tx, trigger.Task{Executor: pageExecutor(r.ID), Key: key(r.LastPage), Params: params})
	return err
}

// deliverPage makes the first attempt at each of a page's deliveries that is still pending. It stores the outcomes as it goes,
// so a call that hangs holds up no other's outcome or retry, and a crash repeats only the latest calls.
func (x *sender) deliverPage(ctx context.Context, task trigger.Task) error {
	ended, finished := make(chan *attempt, pageSize), make(chan error)
	go func() {
		var calls errgroup.Group
		stopped := x.pageRoom.run(ctx, func() error { return x.startCalls(ctx, task, &calls, ended) })
		finished <- cmp.Or(calls.Wait(), stopped)
	}()

	tick := time.NewTicker(storeEvery)
	defer tick.Stop()
	var unstored []*attempt
	store := func() error {
		for len(ended) > 0 {
			unstored = append(unstored, <-ended)
		}
		for len(unstored) > 0 {
			n := oneTransaction(unstored)
			if err := x.store(ctx, x.id, unstored[:n]); err != nil {
				return err
			}
			unstored = slices.Delete(unstored, 0, n)
		}
		return nil
	}
	for {
		select {
		case <-tick.C:
			_ = store() // The next store tries again, and the last one reports its error.
		case stopped := <-finished:
			return cmp.Or(trigger.Postpone(store()), unlessDeleted(stopped))
		}
	}
}

// startCalls starts a page's calls, once the pages that came earlier have started theirs. Each call ends by sending its attempt to ended.
func (x *sender) startCalls(ctx context.Context, task trigger.Task, calls *errgroup.Group, ended chan<- *attempt) error {
	began := time.Now()
	var p page
	if err := json.Unmarshal(task.Params, &p); err != nil {
		return err
	}
	read := func(db *gorm.DB) ([]*attempt, error) {
		return readAttempts(db, "id BETWEEN ? AND ? AND webhook_id = ? AND status = ?", p.First, p.Last, x.id, Pending)
	}
	pending, err := read(x.db.WithContext(ctx))
	if err == nil && len(pending) == 0 { // A replica that lags may not have the page yet, so only a transaction can tell that it is done.
		pending, err = database.Change(ctx, x.db, read)
	}
	if err != nil {
		return trigger.Postpone(err)
	}
	return x.pageTurn.run(ctx, func() (err error) {
		for _, a := range pending {
			if a.hook, err = x.admit(ctx, task, began); err != nil {
				return err
			}
			a.inPage = true
			calls.Go(func() error {
				err := x.call(ctx, a)
				if err == nil {
					ended <- a
				}
				return err
			})
		}
		return nil
	})
}

// oneTransaction returns how many of the first attempts can be stored together, which adds a chunk of tasks at most.
func oneTransaction(attempts []*attempt) int {
	tasks := 0
	for i, a := range attempts {
		if a.needsTask() {
			if tasks++; tasks > chunk {
				return i
			}
		}
	}
	return len(attempts)
}
