package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
)

// metric is something measured, by the heading of its column.
type metric string

const (
	p50      metric = "p50, ms"
	p99      metric = "p99, ms"
	last     metric = "Last, ms"
	early    metric = "Early"
	missed   metric = "Missed"
	swept    metric = "By the sweep"
	openings metric = "Openings"

	setUpMemory        metric = "Peak after the import, MB"
	peakMemory         metric = "Peak, MB"
	restingMemory      metric = "At rest, MB"
	restingMemoryEmpty metric = "At rest when empty, MB"
	startUp            metric = "Start-up, ms"
	startUpEmpty       metric = "Start-up when empty, ms"
	armedAtStart       metric = "Sent to the broker"
	armedAtStartEmpty  metric = "Sent when empty"
	processor          metric = "% of a core"

	orderRate   metric = "Orders a second"
	paidRate    metric = "Paid orders a second"
	refusalRate metric = "Refusals a second, sold out"
	timeoutRate metric = "Timeouts a second"
	closeFull   metric = "Final after, ms"
	closeEmpty  metric = "An empty one, ms"
	settlement  metric = "Settled in, s"

	// These are the processor time for each operation.
	nodeTime     metric = "Node, µs each"
	databaseTime metric = "Database, µs each"
	clientTime   metric = "Clients, µs each"

	rushRate      metric = "During the rush alone"
	lagP99        metric = "Webhook lag's p99, ms"
	lagGrowth     metric = "Its growth, ms a second"
	lookupRate    metric = "Lookups a second"
	paidAlone     metric = "16 buyers alone, paid orders a second"
	paidBeside    metric = "Beside the lookups"
	lookupsBeside metric = "Lookups a second meanwhile"
	checkoutP50   metric = "Checkout's p50, ms"
	checkoutP99   metric = "Checkout's p99, ms"
	paymentP50    metric = "Payment's p50, ms"

	searchRate       metric = "Seats found a second"
	paidAmongFew     metric = "From 100 teams: paid orders a second"
	ordersAmongFew   metric = "From 100 teams: orders a second"
	searchesAmongFew metric = "Among 100 teams: seats found a second"

	paidUnwatched metric = "Unwatched, paid orders a second"
	paidWatched   metric = "Watched"
	watchersCost  metric = "The watchers' cost, %"
	refreshP50    metric = "A refresh's p50, ms"
	refreshP99    metric = "Its p99, ms"
	firstRefresh  metric = "The node's first, ms"

	listCount    metric = "Lists"
	medianGrowth metric = "Times as long, the median list"
	worstGrowth  metric = "The worst list"
	slowestShort metric = "The slowest at 100,000, ms"
	slowestLong  metric = "The slowest at a million, ms"

	allOpen           metric = "All open in, s"
	misled            metric = "Refused, or shown no price"
	lookupsAtMidnight metric = "Lookups' p99 meanwhile, ms"
	lookupsLater      metric = "Lookups' p99 a minute later, ms"
	ordersAtMidnight  metric = "Orders' p99 meanwhile, ms"
	ordersLater       metric = "Orders' p99 a minute later, ms"
	spreadRate        metric = "Then orders alone, a second"

	quietOrders     metric = "Orders' p99, quiet, ms"
	floodedOrders   metric = "Orders' p99, flooded, ms"
	quietOpenings   metric = "Openings' p99, quiet, ms"
	floodedOpenings metric = "Openings' p99, flooded, ms"
	floodServed     metric = "The flood's requests served"
)

// sample is the figures of one trial.
type sample map[metric]float64

func (s sample) show(columns []metric) string {
	var shown []string
	for _, m := range columns {
		if v, ok := s[m]; ok {
			shown = append(shown, fmt.Sprintf("%s = %s", m, figure(v)))
		}
	}
	return strings.Join(shown, "; ")
}

// figure writes a number with about three digits that matter.
func figure(v float64) string {
	switch {
	case v >= 999.5:
		return fmt.Sprintf("%d,%03d", int(math.Round(v))/1000, int(math.Round(v))%1000)
	case v < 0:
		return "−" + figure(-v)
	case v >= 100 || v == math.Trunc(v):
		return fmt.Sprintf("%.0f", v)
	case v >= 1:
		return fmt.Sprintf("%.1f", v)
	}
	return fmt.Sprintf("%.2f", v)
}

// results are all the trials.
type results struct {
	Scale   float64
	Machine string
	Trials  []outcome
}

type outcome struct {
	Scenario string
	Entrant  entrant
	Sample   sample `json:",omitempty"`
	Failure  string `json:",omitempty"`
}

// path is in the current folder. Each scale has its own, so that a trial run replaces no real figure.
func (r *results) path() string { return fmt.Sprintf("results-%v.json", r.Scale) }

func loadResults(scale float64) (*results, error) {
	r := &results{Scale: scale}
	data, err := os.ReadFile(r.path())
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil {
		err = json.Unmarshal(data, r)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.path(), err)
	}
	return r, nil
}

func (r *results) save() error {
	data, err := json.MarshalIndent(r, "", "\t")
	if err != nil {
		return err
	}
	return os.WriteFile(r.path(), data, 0o644)
}

func (r *results) add(scenario string, e entrant, got sample, failure error) {
	o := outcome{Scenario: scenario, Entrant: e, Sample: got}
	if failure != nil {
		o.Sample, o.Failure = nil, failure.Error()
	}
	r.Trials = append(r.Trials, o)
}

func (r *results) forget(scenario string, e entrant) {
	r.Trials = slices.DeleteFunc(r.Trials, func(o outcome) bool { return o.Scenario == scenario && o.Entrant == e })
}

// series is an entrant's trials in one scenario.
type series []outcome

func (r *results) of(scenario string, e entrant) series {
	return slices.DeleteFunc(slices.Clone(r.Trials), func(o outcome) bool { return o.Scenario != scenario || o.Entrant != e })
}

func (s series) failures() (n int) {
	for _, o := range s {
		if o.Failure != "" {
			n++
		}
	}
	return n
}

// spread is a metric over the runs. Where there are none, each field is NaN,
// and so is all that is computed from it.
type spread struct{ least, median, most float64 }

func (s series) spread(m metric) spread {
	var values []float64
	for _, o := range s {
		if v, ok := o.Sample[m]; ok {
			values = append(values, v)
		}
	}
	slices.Sort(values)
	if n := len(values); n > 0 {
		return spread{values[0], (values[(n-1)/2] + values[n/2]) / 2, values[n-1]}
	}
	return spread{math.NaN(), math.NaN(), math.NaN()}
}

func (s series) median(m metric) float64 { return s.spread(m).median }

func (s spread) missing() bool { return math.IsNaN(s.median) }

func (s spread) String() string {
	switch {
	case s.missing():
		return ""
	case figure(s.least) == figure(s.most):
		return figure(s.median)
	}
	return fmt.Sprintf("%s (%s–%s)", figure(s.median), figure(s.least), figure(s.most))
}
