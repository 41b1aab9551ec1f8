package main

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/pintuan/pintuan/internal/database"
)

// receiverTakes is how long a shop works on an event before it answers.
const receiverTakes = 100 * time.Millisecond

// receiver is the shop's end of a webhook.
type receiver struct {
	// after is the id of the last event before the webhook's first.
	after int64

	mu sync.Mutex
	// answered has each event's first delivery, by the event's id.
	answered map[string]delivery
}

type delivery struct{ occurred, arrived time.Time }

// addWebhook gives the node a webhook with the default settings, and so for every type of event. The feed must have caught up.
func (t *trial) addWebhook(ctx context.Context) (*receiver, error) {
	r := &receiver{answered: map[string]delivery{}}
	server := httptest.NewServer(r)
	t.onClose(func() error { server.Close(); return nil })
	if err := t.db.WithContext(ctx).Raw("SELECT MAX(id) FROM events").Scan(&r.after).Error; err != nil {
		return nil, err
	}
	_, err := ask[struct{}](ctx, t.api, "POST /webhooks", map[string]string{"url": server.URL})
	return r, err
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	arrived := time.Now()
	event, readErr := io.ReadAll(request.Body)
	occurred, err := time.Parse(time.RFC3339, valueOf("occurred_at", event))
	if err := errors.Join(readErr, err); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	time.Sleep(receiverTakes)
	id := request.Header.Get("Webhook-Id")
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, repeated := r.answered[id]; !repeated {
		r.answered[id] = delivery{occurred, arrived}
	}
}

// awaitAll waits until every event since the webhook's creation has been answered. No more may be on their way to the database.
func (r *receiver) awaitAll(ctx context.Context, db *database.DB) error {
	var events int64
	if err := db.WithContext(ctx).Table("events").Where("id > ?", r.after).Count(&events).Error; err != nil {
		return err
	}
	return until(ctx, 10*time.Millisecond, func() (bool, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		return int64(len(r.answered)) >= events, nil
	})
}

// lag is the p99 of the milliseconds from an event to its arrival. growth is how many milliseconds the median
// lag gained in each second, from the events of a rush's second quarter to those of its last.
func (r *receiver) lag(began time.Time, span time.Duration) (p99, growth float64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var all []float64
	quarters := map[time.Duration][]float64{}
	for _, d := range r.answered {
		lag, quarter := milliseconds(d.arrived.Sub(d.occurred)), 4*d.occurred.Sub(began)/span
		all, quarters[quarter] = append(all, lag), append(quarters[quarter], lag)
	}
	if quarters[1] == nil || quarters[3] == nil {
		return 0, 0, errors.New("a quarter of the rush had no event")
	}
	return percentile(all, 0.99), (percentile(quarters[3], 0.5) - percentile(quarters[1], 0.5)) / (span / 2).Seconds(), nil
}
