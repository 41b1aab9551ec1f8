package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/pintuan/pintuan/promotion"
)

// entrant is a contender as it is set up for one trial.
type entrant struct {
	Contender string
	Timer     string // only pintuan has one
	Database  string
}

const (
	product     = "pintuan"
	floor       = "floor"
	setSQL      = "sql"
	release     = "release"
	handwritten = "handwritten"
)

var timers = []string{"memory", "rabbitmq", "redis"}

func ours(timer string) entrant       { return entrant{product, timer, "mysql"} }
func theirs(contender string) entrant { return entrant{Contender: contender, Database: "mysql"} }

func (e entrant) onSQLite() entrant {
	e.Database = "sqlite"
	return e
}

func (e entrant) String() string {
	name := peers[e.Contender].title
	switch e.Contender {
	case product:
		name = "pintuan, " + e.Timer + " timer"
	case release:
		name = "Release " + releaseCommit
	case handwritten:
		name = "Hand-written SQL"
	case quartz:
		name = "Quartz, tuned"
	}
	if e.Database == "sqlite" {
		name += ", SQLite"
	}
	return name
}

// scenario is a kind of work, and who is measured at it.
type scenario struct {
	name, title string
	entrants    []entrant
	columns     []metric
	run         func(context.Context, *trial) (sample, error)
}

func scenarios() []scenario {
	var each []entrant
	for _, timer := range timers {
		each = append(each, ours(timer))
	}
	field := append(slices.Clone(each), theirs(release), theirs(floor))
	for _, name := range slices.Sorted(maps.Keys(peers)) {
		if name != floor && name != setSQL {
			field = append(field, theirs(name))
		}
	}
	field = append(field, ours("memory").onSQLite(), theirs(floor).onSQLite())
	both := []entrant{ours("memory"), theirs(release)}
	hotColumns := []metric{paidRate, nodeTime, databaseTime, clientTime, orderRate, refusalRate}

	return []scenario{
		{"paid", "Paid orders over 5,000 flash sales, from 128 buyers", append(slices.Clone(both), theirs(handwritten), theirs(setSQL)),
			[]metric{paidRate, nodeTime, databaseTime, clientTime}, paid},
		{"night", "The night's mix, with a webhook whose receiver takes 100 ms", both,
			[]metric{paidRate, rushRate, lagP99, lagGrowth, nodeTime, databaseTime, clientTime}, night},
		{"lookups", "Lookups of 50 SKUs, from 256 clients", both,
			[]metric{lookupRate, nodeTime, databaseTime, clientTime, paidAlone, paidBeside, lookupsBeside}, lookups},
		{"flash", "One flash-sale SKU, from 32 clients", both, hotColumns, hot(promotion.FlashSale)},
		{"hot", "One group-buy SKU, from 32 clients", both, hotColumns, hot(promotion.GroupBuy)},
		{"any", "Any team among 100,000, from 32 clients", each[:1],
			[]metric{paidRate, nodeTime, databaseTime, clientTime, orderRate, searchRate, paidAmongFew, ordersAmongFew, searchesAmongFew}, anyTeam},
		{"lone", "One buyer at a time", both, []metric{checkoutP50, checkoutP99, paymentP50}, lone},
		{"catalogue", "100,000 campaigns, all of which are looked up", both, []metric{setUpMemory, peakMemory}, catalogue},
		{"steady", "500 campaigns over 10 s", field, []metric{p50, p99, last, early}, steady},
		{"burst", "10,000 due at one instant", slices.Insert(slices.Clone(field), len(each)+1, theirs(setSQL)), []metric{p50, last, early, peakMemory}, burst(10_000)},
		{"midnight", "A platform sale of 100,000 campaigns opens under 32 buyers", each[:1],
			[]metric{misled, lookupsAtMidnight, lookupsLater, ordersAtMidnight, ordersLater, allOpen, early, spreadRate}, midnight},
		{"flood", "100,000 due at one instant", each, []metric{p50, last, early, swept, peakMemory}, burst(100_000)},
		{"million", "500 campaigns over 10 s, with a million tasks waiting", each,
			[]metric{p50, p99, early, startUp, startUpEmpty, restingMemory, restingMemoryEmpty, armedAtStart, armedAtStartEmpty}, million},
		{"sale", "Openings during a hot-SKU sale and a backlog of 100,000 order timeouts", each,
			[]metric{p50, p99, openings, early, timeoutRate, orderRate}, sale},
		{"settle", "A campaign with 100,000 forming teams ends, while others open", both,
			[]metric{closeFull, closeEmpty, settlement, peakMemory, p99, openings, early}, settle},
		{"neighbour", "Orders and openings while one merchant floods the node", []entrant{ours("memory"), ours("memory").onSQLite()},
			[]metric{quietOrders, floodedOrders, quietOpenings, floodedOpenings, early, floodServed, peakMemory}, neighbour},
		{"schedules", "1,000 schedules that fire each second, for 20 s", []entrant{ours("memory"), theirs(quartz)}, []metric{p50, p99, missed, early}, schedules},
		{"idle", "Idle, with 1,000 campaigns waiting", each, []metric{processor, restingMemory}, idle},
		{"watchers", "Twenty watchers of the live page beside 128 buyers, after a million orders", each[:1],
			[]metric{paidUnwatched, paidWatched, watchersCost, refreshP50, refreshP99, firstRefresh}, watchers},
		{"lists", "The first pages of lists, at 100,000 orders and at a million", each[:1],
			[]metric{listCount, medianGrowth, worstGrowth, slowestShort, slowestLong}, lists},
	}
}

func scenarioNamed(name string) scenario {
	all := scenarios()
	return all[slices.IndexFunc(all, func(s scenario) bool { return s.name == name })]
}

// choices are what the flags can select.
func choices() kong.Vars {
	var names []string
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	return kong.Vars{
		"scenarios":  strings.Join(names, ","),
		"contenders": strings.Join(append([]string{product, release, handwritten, quartz}, slices.Sorted(maps.Keys(peers))...), ","),
		"timers":     strings.Join(timers, ","),
	}
}
