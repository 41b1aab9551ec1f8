// Package metrics collects the metrics that a node serves to Prometheus.
package metrics

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// Metrics holds the metrics of one node.
type Metrics struct {
	*prometheus.Registry
	traffic
	lateness       *prometheus.HistogramVec
	runs, failures *prometheus.CounterVec
}

// New returns the counters and the metrics of the process. The Watch methods add those that are read on each scrape.
func New() *Metrics {
	m := &Metrics{
		Registry: prometheus.NewRegistry(),
		lateness: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "pintuan_task_lateness_seconds", Help: "From a task's due time to its commit, or to an external task's start.",
			Buckets: []float64{.001, .002, .005, .01, .02, .05, .1, .25, .5, 1, 2, 3, 10, 60},
		}, []string{"executor"}),
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "pintuan_task_runs_total", Help: "Attempts at tasks, by what woke them.",
		}, []string{"executor", "woken_by"}),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "pintuan_task_failures_total", Help: "Attempts at tasks that failed.",
		}, []string{"executor"}),
	}
	m.traffic = newTraffic(m.Registry)
	m.MustRegister(m.lateness, m.runs, m.failures, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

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

// Watch adds an engine's health and backlog, which each scrape reads afresh.
func (m *Metrics) Watch(db *database.DB, tasks *trigger.TimeTrigger) {
	m.MustRegister(engine{db, tasks})
}

// WatchRefunds adds the counts of failed and overdue refunds. A scrape that cannot read them leaves them out.
func (m *Metrics) WatchRefunds(count func(context.Context) (failed, overdue int64, err error)) {
	m.MustRegister(refunds(count))
}

// WatchWebhooks adds the count of disabled webhooks.
func (m *Metrics) WatchWebhooks(disabled func(context.Context) (int64, error)) {
	m.MustRegister(stored{"webhooks_disabled", "Webhooks that are sent nothing.", disabled})
}

// WatchFailingWebhooks adds the count of webhooks that have been failing for over a minute.
func (m *Metrics) WatchFailingWebhooks(failing func(context.Context) (int64, error)) {
	m.MustRegister(stored{"webhooks_failing", "Webhooks that have failed at some type of event for over a minute, and have not recovered.", failing})
}

// WatchHold adds a gauge that is 1 during a deadline hold.
func (m *Metrics) WatchHold(held func(context.Context) (bool, error)) {
	m.MustRegister(stored{"deadline_hold", "Whether deadlines are held.", func(ctx context.Context) (int64, error) {
		if yes, err := held(ctx); !yes {
			return 0, err
		}
		return 1, nil
	}})
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler { return promhttp.HandlerFor(m, promhttp.HandlerOpts{}) }

const scrapeTimeout = 3 * time.Second

// stored is a gauge that each scrape reads from the database. A scrape that cannot read it leaves it out.
type stored struct {
	name, help string
	read       func(context.Context) (int64, error)
}

// Describe sends no descriptions, so that registering the collector makes no query.
func (stored) Describe(chan<- *prometheus.Desc) {}

func (g stored) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	if value, err := g.read(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("pintuan_"+g.name, g.help, nil, nil), prometheus.GaugeValue, float64(value))
	}
}

type refunds func(context.Context) (failed, overdue int64, err error)

// Describe sends no descriptions, so that registering the collector makes no query.
func (refunds) Describe(chan<- *prometheus.Desc) {}

func (count refunds) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	failed, overdue, err := count(ctx)
	if err != nil {
		return
	}
	stuck := prometheus.NewDesc("pintuan_refunds_stuck", "Refunds that have failed, or are overdue: pending for over a day.", []string{"state"}, nil)
	out <- prometheus.MustNewConstMetric(stuck, prometheus.GaugeValue, float64(failed), "failed")
	out <- prometheus.MustNewConstMetric(stuck, prometheus.GaugeValue, float64(overdue), "overdue")
}

type engine struct {
	db    *database.DB
	tasks *trigger.TimeTrigger
}

// Describe sends no descriptions, so that registering the collector makes no query.
func (engine) Describe(chan<- *prometheus.Desc) {}

func (e engine) Collect(out chan<- prometheus.Metric) {
	emit := func(kind prometheus.ValueType, name, help string, value float64, labels prometheus.Labels) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc("pintuan_"+name, help, nil, labels), kind, value)
	}
	up := func(err error) float64 {
		if err != nil {
			return 0
		}
		return 1
	}
	health := e.tasks.Health()
	timer := prometheus.Labels{"timer": health.Timer}
	emit(prometheus.GaugeValue, "timer_up", "Whether the timer in use is healthy.", up(health.TimerErr), timer)
	emit(prometheus.CounterValue, "timer_garbled_total", "The timer's messages that were no wake-up.", float64(health.Garbled), timer)
	if health.Markers {
		emit(prometheus.GaugeValue, "markers_up", "Whether the markers' Redis answers.", up(health.MarkersErr), nil)
		emit(prometheus.CounterValue, "timer_stale_total", "Wake-ups that a marker dropped without a query.", float64(health.Stale), timer)
	}

	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	backlogs, err := e.tasks.Backlogs(e.db.WithContext(ctx))
	emit(prometheus.GaugeValue, "database_up", "Whether the database answered this scrape, and takes writes.", up(cmp.Or(err, database.Check(ctx, e.db))), nil)
	for _, b := range backlogs {
		executor, age := prometheus.Labels{"executor": b.Executor}, 0.0
		if b.Overdue > 0 {
			age = e.tasks.Now().Sub(b.Oldest).Seconds()
		}
		emit(prometheus.GaugeValue, "task_backlog", "Tasks that still wait although their time has come.", float64(b.Overdue), executor)
		emit(prometheus.GaugeValue, "task_oldest_overdue_seconds", "The age of the oldest task in the backlog.", age, executor)
		emit(prometheus.GaugeValue, "tasks_dead", "Tasks that have used all their attempts.", float64(b.Dead), executor)
	}
}
