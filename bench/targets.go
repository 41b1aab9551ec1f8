package main

import "math"

// target is a figure of the product's, and the bound that it should keep.
type target struct {
	what    string
	got     float64
	atLeast bool
	bound   float64
}

func atMost(what string, got, bound float64) target  { return target{what, got, false, bound} }
func atLeast(what string, got, bound float64) target { return target{what, got, true, bound} }

func (t target) met() bool { return t.got == t.bound || t.got > t.bound == t.atLeast }

// targets are what the product is held to in a scenario. They judge medians,
// but an early opening, a misled buyer or a peak of memory counts in whichever run it came.
func targets(r *results, scenario string, e entrant) []target {
	own, baseline := r.of(scenario, e), entrant{Contender: floor, Database: e.Database}
	neverEarly := atMost("early openings", own.spread(early).most, 0)
	nearFloor := atMost("p99, times the floor's", own.median(p99)/r.of("steady", baseline).median(p99), 2)
	punctual := atMost("p99 of the openings in the worst run, ms", own.spread(p99).most, 50)
	sooner := func(than entrant) float64 { return r.of("burst", than).median(last) / own.median(last) }
	times := func(other string, m metric) float64 { return own.median(m) / r.of(scenario, theirs(other)).median(m) }

	switch scenario {
	case "paid":
		return []target{
			atLeast("paid orders, times the release's", times(release, paidRate), 3),
			atLeast("paid orders, times hand-written SQL's", times(handwritten, paidRate), 2),
		}
	case "night":
		return []target{
			atLeast("paid orders, times the release's", times(release, paidRate), 4),
			atLeast("paid orders during the rush alone, times the release's", times(release, rushRate), 4),
			atMost("webhook lag's p99, ms", own.median(lagP99), 2000),
			atMost("the lag's growth, ms a second", own.median(lagGrowth), 50), // over the rush, that is less than one tick of the feed
		}
	case "lookups":
		return []target{
			atLeast("lookups, times the release's", times(release, lookupRate), 5),
			atLeast("buyers' rate beside the lookups, times that alone", own.median(paidBeside)/own.median(paidAlone), 0.5),
		}
	case "flash", "hot":
		return []target{atLeast("paid orders, times the release's", times(release, paidRate), 2)}
	case "any":
		flash := r.of("flash", e)
		return []target{
			atLeast("paid orders, times a hot flash sale's", own.median(paidRate)/flash.median(paidRate), 0.5),
			atLeast("orders, times a hot flash sale's", own.median(orderRate)/flash.median(orderRate), 0.5),
			atLeast("seats found, times those among 100 teams", own.median(searchRate)/own.median(searchesAmongFew), 0.8),
		}
	case "lone":
		return []target{atMost("checkout's p50, times the release's", times(release, checkoutP50), 1)}
	case "catalogue":
		return []target{atMost("peak, MB", own.spread(peakMemory).most, 256)}
	case "watchers":
		return []target{atMost("the watchers' cost, % of the buyers' rate", own.median(watchersCost), 5), atMost("a refresh's p50 during the rush, ms", own.median(refreshP50), 200)}
	case "lists":
		return []target{atMost("the worst list at a million orders, times its time at 100,000", own.median(worstGrowth), 2)}
	case "steady":
		all := []target{neverEarly, nearFloor}
		if e == ours("memory") { // which is how the release is set up
			all = append(all, atMost("p50, times the release's", times(release, p50), 1))
		}
		return all
	case "burst":
		all := []target{neverEarly, atLeast("times sooner than in-memory timers", sooner(baseline), 4)}
		if best, ok := bestPeer(r); ok && e.Database == best.Database {
			all = append(all, atLeast("times sooner than the best peer ("+best.String()+")", sooner(best), 10),
				atMost("times the time of set-based SQL", 1/sooner(theirs(setSQL)), 1.5))
		}
		return all
	case "midnight":
		return []target{
			neverEarly,
			atMost("refused, or shown no price", own.spread(misled).most, 0),
			atMost("lookups' p99, times that a minute later", own.median(lookupsAtMidnight)/own.median(lookupsLater), 3),
			atMost("orders' p99, times that a minute later", own.median(ordersAtMidnight)/own.median(ordersLater), 3),
		}
	case "flood":
		return []target{
			neverEarly,
			atMost("times its own time for 10,000", own.median(last)/r.of("burst", e).median(last), 15),
			atMost("peak, MB", own.spread(peakMemory).most, 512),
		}
	case "million":
		return []target{
			neverEarly, nearFloor,
			atMost("start-up, times that when empty", own.median(startUp)/own.median(startUpEmpty), 1.5),
			atMost("memory, times that when empty", own.median(restingMemory)/own.median(restingMemoryEmpty), 1.1),
			atMost("more wake-ups sent than when empty", own.median(armedAtStart)-own.median(armedAtStartEmpty), 10), // the built-in schedules send a few
		}
	case "sale":
		return []target{neverEarly, punctual, atLeast("timeouts a second", own.median(timeoutRate), 6400)}
	case "settle":
		return []target{
			neverEarly, punctual,
			atMost("final later than an empty one by, ms", own.median(closeFull)-own.median(closeEmpty), 10),
			atLeast("times sooner than the release", 1/times(release, settlement), 2),
			atMost("settled in, s", own.median(settlement), 9),
			atMost("peak, MB", own.spread(peakMemory).most, 256),
		}
	case "neighbour":
		return []target{
			neverEarly,
			atMost("orders' p99, times the quiet one", own.median(floodedOrders)/own.median(quietOrders), 3),
			atMost("openings' p99, times the quiet one", own.median(floodedOpenings)/own.median(quietOpenings), 3),
			atMost("peak, MB", own.spread(peakMemory).most, 1024),
		}
	case "schedules":
		return []target{
			atMost("early firings", own.spread(early).most, 0),
			atMost("missed firings", own.spread(missed).most, 0),
			atLeast("times below Quartz's p99", r.of(scenario, theirs(quartz)).median(p99)/own.median(p99), 10),
		}
	case "idle":
		return []target{atMost("% of a core", own.median(processor), 1)}
	}
	return nil
}

// bestPeer is the one whose burst ended soonest, of those that would survive a restart.
func bestPeer(r *results) (best entrant, found bool) {
	soonest := math.Inf(1)
	for name := range peers {
		if took := r.of("burst", theirs(name)).median(last); name != floor && name != setSQL && took < soonest {
			best, soonest, found = theirs(name), took, true
		}
	}
	return best, found
}
