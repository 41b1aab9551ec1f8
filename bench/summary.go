package main

import "strings"

// summary is the few medians that a shop decides by, for one node on MySQL alone. It leaves out what has not been measured.
func summary(r *results) string {
	best, _ := bestPeer(r)
	old := theirs(release)
	table := []string{row("", "pintuan", "Beside it"), "|---|---|---|\n"}
	for _, line := range []struct {
		what, scenario string
		metric         metric
		unit           string
		beside         []entrant
	}{
		{"Paid orders over 5,000 campaigns", "paid", paidRate, " a second", []entrant{old, theirs(handwritten)}},
		{"A campaign opens, at the median", "steady", p50, " ms late", []entrant{old, theirs("asynq-tuned")}},
		{"10,000 open at one instant, the last", "burst", last, " ms late", []entrant{old, best}},
		{"Paid orders in the night's mix, with every event delivered", "night", paidRate, " a second", []entrant{old}},
		{"Webhook lag meanwhile, p99", "night", lagP99, " ms", []entrant{old}},
		{"Paid orders on one flash-sale SKU", "flash", paidRate, " a second", []entrant{old}},
		{"Paid orders for any team, among 100,000 teams", "any", paidRate, " a second", nil},
		{"Lookups of 50 SKUs", "lookups", lookupRate, " a second", []entrant{old}},
		{"A lone checkout, at the median", "lone", checkoutP50, " ms", []entrant{old}},
		{"A node's memory, with 100,000 campaigns", "catalogue", peakMemory, " MB", []entrant{old}},
		{"The slowest first page of a list, at a million orders", "lists", slowestLong, " ms", nil},
		{"Buyers refused or shown no price while 100,000 open", "midnight", misled, "", nil},
		{"Unpaid orders time out, during a sale", "sale", timeoutRate, " a second", nil},
		{"100,000 teams are refunded in", "settle", settlement, " s", []entrant{old}},
		{"1,000 schedules fire each second, p99", "schedules", p99, " ms late", []entrant{theirs(quartz)}},
	} {
		var beside []string
		for _, e := range line.beside {
			if s := r.of(line.scenario, e).spread(line.metric); !s.missing() {
				beside = append(beside, e.String()+": "+figure(s.median))
			}
		}
		if own := r.of(line.scenario, ours("memory")).spread(line.metric); !own.missing() {
			table = append(table, row(line.what, figure(own.median)+line.unit, strings.Join(beside, ". ")))
		}
	}
	return strings.Join(table, "")
}
