package metrics

import (
	"cmp"
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// Sources are what each scrape reads. If a read fails, the scrape leaves out the metrics that need it.
type Sources struct {
	DB                                *database.DB
	Engine                            *trigger.TimeTrigger
	DisabledWebhooks, FailingWebhooks func(context.Context) (int64, error)
	WebhookLag                        func(context.Context) (seconds int64, err error)
	StuckRefunds                      func(context.Context) (failed, overdue int64, err error)
	DeadlinesHeld                     func(context.Context) (bool, error)
}

// Watch adds the metrics that are read on each scrape. Prometheus runs their collectors at the same time.
func (m *Metrics) Watch(s Sources) {
	m.MustRegister(collector(s.engine), collector(s.refunds), collector(s.hold),
		count("webhook_lag_seconds", "The longest that an event has now waited for its first attempt at a webhook.", s.WebhookLag),
		count("webhooks_disabled", "Webhooks that are sent nothing.", s.DisabledWebhooks),
		count("webhooks_failing", "Webhooks that have failed at some type of event for over a minute, and have not recovered.", s.FailingWebhooks))
}

// collector is a [prometheus.Collector] that reads from the database.
type collector func(context.Context, scrape)

// Describe sends no descriptions, so that registering the collector makes no query.
func (collector) Describe(chan<- *prometheus.Desc) {}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	c(ctx, out)
}

// scrape receives the values of one scrape.
type scrape chan<- prometheus.Metric

func (out scrape) gauge(name, help string, value float64, labels prometheus.Labels) {
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(prefix+name, help, nil, labels), prometheus.GaugeValue, value)
}

func (out scrape) counter(name, help string, value uint64, labels prometheus.Labels) {
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(prefix+name, help, nil, labels), prometheus.CounterValue, float64(value))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func count(name, help string, read func(context.Context) (int64, error)) collector {
	return func(ctx context.Context, out scrape) {
		if n, err := read(ctx); err == nil {
			out.gauge(name, help, float64(n), nil)
		}
	}
}

func (s Sources) hold(ctx context.Context, out scrape) {
	if held, err := s.DeadlinesHeld(ctx); err == nil {
		out.gauge("deadline_hold", "Whether deadlines are held.", oneIf(held), nil)
	}
}

func (s Sources) refunds(ctx context.Context, out scrape) {
	const help = "Refunds that have failed, or are overdue: pending for over a day."
	if failed, overdue, err := s.StuckRefunds(ctx); err == nil {
		out.gauge("refunds_stuck", help, float64(failed), prometheus.Labels{"state": "failed"})
		out.gauge("refunds_stuck", help, float64(overdue), prometheus.Labels{"state": "overdue"})
	}
}

func (s Sources) engine(ctx context.Context, out scrape) {
	health := s.Engine.Health()
	timer := prometheus.Labels{"timer": health.Timer}
	out.gauge("timer_up", "Whether the timer in use is healthy.", oneIf(health.TimerErr == nil), timer)
	out.counter("timer_garbled_total", "The timer's messages that were no wake-up.", health.Garbled, timer)
	if health.Markers {
		out.gauge("markers_up", "Whether the markers' Redis answers.", oneIf(health.MarkersErr == nil), nil)
		out.counter("timer_stale_total", "Wake-ups that a marker dropped without a query.", health.Stale, timer)
	}

	backlogs, err := s.Engine.Backlogs(s.DB.WithContext(ctx))
	out.gauge("database_up", "Whether the database answered this scrape, and takes writes.", oneIf(cmp.Or(err, database.Check(ctx, s.DB)) == nil), nil)
	for _, b := range backlogs {
		executor, age := prometheus.Labels{"executor": b.Executor}, 0.0
		if b.Overdue > 0 {
			age = s.Engine.Now().Sub(b.Oldest).Seconds()
		}
		out.gauge("task_backlog", "Tasks that still wait although their time has come.", float64(b.Overdue), executor)
		out.gauge("task_oldest_overdue_seconds", "The age of the oldest task in the backlog.", age, executor)
		out.gauge("tasks_dead", "Tasks that have used all their attempts.", float64(b.Dead), executor)
	}
}
