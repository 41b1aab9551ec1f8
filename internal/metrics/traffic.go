package metrics

import (
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/pintuan/pintuan/internal/events"
)

// traffic counts the shop's requests and events by their outcomes. No caller can choose a label's value, so the series stay few.
type traffic struct {
	durations                              *prometheus.HistogramVec
	requests, checkouts, payments, webhook *prometheus.CounterVec
	published                              map[events.Type]prometheus.Counter
}

func newTraffic(registry prometheus.Registerer) traffic {
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: "pintuan_" + name, Help: help}, labels)
	}
	t := traffic{
		durations: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "pintuan_http_request_duration_seconds", Help: "From a request's headers to the end of its reply.",
			Buckets: []float64{.002, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10},
		}, []string{"route"}),
		requests:  counter("http_requests_total", "Requests, by their route's pattern.", "route", "status"),
		checkouts: counter("checkouts_total", "Requests for an order: placed, repeated, failed, or a refusal's code.", "outcome"),
		payments:  counter("payments_total", "Payments that were answered, once for each of their orders.", "outcome"),
		webhook:   counter("webhook_attempts_total", "Calls to webhooks and chats, by the status that they left their delivery in.", "status"),
		published: map[events.Type]prometheus.Counter{},
	}
	byObject := map[string]*prometheus.CounterVec{
		"order":  counter("orders_total", "What has happened to orders.", "event"),
		"refund": counter("refunds_total", "What has happened to refunds.", "event"),
	}
	for _, what := range events.Types { // Each series starts at 0, so that Prometheus sees its first event as an increase.
		if object, event, _ := strings.Cut(string(what), "."); byObject[object] != nil {
			t.published[what] = byObject[object].WithLabelValues(event)
		}
	}
	return t
}

// Served counts a request.
func (t traffic) Served(route string, status int, took time.Duration) {
	t.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	t.durations.WithLabelValues(route).Observe(took.Seconds())
}

// CheckedOut counts a request for an order.
func (t traffic) CheckedOut(outcome string) { t.checkouts.WithLabelValues(outcome).Inc() }

// Paid counts one order's part of a payment.
func (t traffic) Paid(outcome string) { t.payments.WithLabelValues(outcome).Inc() }

// Delivered counts a call to a webhook.
func (t traffic) Delivered(status string) { t.webhook.WithLabelValues(status).Inc() }

// Published counts an event that this node has put into the feed. Only one node publishes an event, so none is counted twice.
func (t traffic) Published(what events.Type) {
	if counter := t.published[what]; counter != nil {
		counter.Inc()
	}
}
