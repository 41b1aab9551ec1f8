// Package metrics collects the metrics that a node serves to Prometheus.
package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/trigger"
)

const prefix = "pintuan_"

// Metrics holds the metrics of one node. No request can choose the value of a label, so the series stay few.
type Metrics struct {
	*prometheus.Registry
	lateness, durations                    *prometheus.HistogramVec
	runs, failures                         *prometheus.CounterVec
	requests, checkouts, payments, webhook *prometheus.CounterVec
	published                              map[events.Type]prometheus.Counter
}

// New returns the counters and the metrics of the process. [Metrics.Watch] adds those that are read on each scrape.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, labels)
	}
	histogram := func(name, help, label string, buckets ...float64) *prometheus.HistogramVec {
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Name: prefix + name, Help: help, Buckets: buckets}, []string{label})
	}
	m := &Metrics{
		Registry: registry,
		lateness: histogram("task_lateness_seconds", "From a task's due time to its commit, or to an external task's start.", "executor",
			.001, .002, .005, .01, .02, .05, .1, .25, .5, 1, 2, 3, 10, 60),
		durations: histogram("http_request_duration_seconds", "From a request's headers to the end of its reply.", "route",
			.002, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 10),
		runs:      counter("task_runs_total", "Attempts at tasks, by what woke them.", "executor", "woken_by"),
		failures:  counter("task_failures_total", "Attempts at tasks that failed.", "executor"),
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
			m.published[what] = byObject[object].WithLabelValues(event)
		}
	}
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler { return promhttp.HandlerFor(m, promhttp.HandlerOpts{}) }

// Fired counts an attempt at a task.
func (m *Metrics) Fired(f trigger.Firing) {
	m.lateness.WithLabelValues(f.Executor).Observe(f.Lateness.Seconds())
	m.runs.WithLabelValues(f.Executor, string(f.WokenBy)).Inc()
	if f.Err != nil {
		m.Failed(f.Executor)
	}
}

// Failed counts a failed attempt.
func (m *Metrics) Failed(executor string) { m.failures.WithLabelValues(executor).Inc() }

// Served counts a request.
func (m *Metrics) Served(route string, status int, took time.Duration) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
	m.durations.WithLabelValues(route).Observe(took.Seconds())
}

// CheckedOut counts a request for an order.
func (m *Metrics) CheckedOut(outcome string) { m.checkouts.WithLabelValues(outcome).Inc() }

// Paid counts one order's part of a payment.
func (m *Metrics) Paid(outcome string) { m.payments.WithLabelValues(outcome).Inc() }

// Delivered counts a call to a webhook.
func (m *Metrics) Delivered(status string) { m.webhook.WithLabelValues(status).Inc() }

// Published counts an event that this node has put into the feed. Only one node publishes an event, so none is counted twice.
func (m *Metrics) Published(what events.Type) {
	if counter := m.published[what]; counter != nil {
		counter.Inc()
	}
}
