//go:build soak

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/jobs/schedule"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
	"github.com/pintuan/pintuan/trigger"
)

const reconciler = "reconcile"

// audit lets every campaign run to its end, and compares the database with the
// ledger. It returns the worst lateness of a task in any fault's period.
func (s *soak) audit() time.Duration {
	db := s.store.Open(s.t)
	testenv.Until(s.t, "every campaign, team and order has finished", func() bool {
		return number(s.t, db, `SELECT (SELECT COUNT(*) FROM promotions WHERE closed_at = 0) +
			(SELECT COUNT(*) FROM teams WHERE status IN ('PENDING', 'FORMING')) + (SELECT COUNT(*) FROM orders WHERE status = 'UNPAID')`) == 0
	})
	s.notices.Wait()
	var transitions []events.Event
	require.NoError(s.t, db.Where("type IN ? AND merchant_id <> ?", []events.Type{events.PromotionOpened, events.PromotionClosed}, enroller).Order("id").Find(&transitions).Error)
	s.auditCampaigns(db, transitions)
	s.auditPlatform(db)
	s.auditMoney(db)
	s.auditPrices(db)
	s.auditRefusals()
	s.auditNotices(db)
	s.auditReconciler()
	s.sound()
	worst := s.printLateness(transitions)
	for i := range s.nodes {
		s.nodes[i].Load().punctual()
	}
	return time.Duration(worst) * time.Millisecond
}

func (s *soak) auditCampaigns(db *database.DB, transitions []events.Event) {
	history := map[int64][]events.Event{}
	for _, e := range transitions {
		history[e.PromotionID] = append(history[e.PromotionID], e)
	}
	require.NotEmpty(s.t, s.ledger.campaigns)
	assert.Equal(s.t, len(s.ledger.campaigns)+len(s.ledger.enrolled), number(s.t, db, "SELECT COUNT(*) FROM promotions"), "campaigns")
	assert.Positive(s.t, number(s.t, db, "SELECT COUNT(*) FROM promotions WHERE repeats_id <> 0"), "copies")
	missed := 0
	for _, promised := range s.ledger.campaigns {
		var p promotion.Promotion
		require.NoError(s.t, db.Take(&p, promised.id).Error)
		about := fmt.Sprintf("campaign %d, from %s to %s", p.ID, p.StartsAt, p.EndsAt)
		assert.Contains(s.t, promised.windows, window{p.StartsAt, p.EndsAt}, about)
		assert.Equal(s.t, p.Kind == promotion.Custom, p.Metadata == couponRule, "%s: its metadata is %s", about, p.Metadata)

		want := []events.Type{events.PromotionOpened, events.PromotionClosed}
		if p.CloseCause == promotion.Missed {
			missed, want = missed+1, want[1:]
			fault := s.faultDuring(p.StartsAt, p.EndsAt)
			assert.True(s.t, strings.HasPrefix(fault, "mysql") || fault == allRestarted, "%s: missed with the database and a node up", about)
		}
		assert.Equal(s.t, want, apptest.Types(history[p.ID]), about)
		for _, e := range history[p.ID] {
			due := p.EndsAt
			if e.Type == events.PromotionOpened {
				due = p.StartsAt
			}
			assert.GreaterOrEqual(s.t, e.OccurredAt, due, "%s: %s early", about, e.Type)
			if p.CloseCause != promotion.Missed {
				assert.Equal(s.t, due, e.ScheduledAt, "%s: %s for another time", about, e.Type)
			}
		}
	}
	s.t.Logf("%d campaigns, of which %d had their whole window in an outage; %d edits", len(s.ledger.campaigns), missed,
		number(s.t, db, "SELECT COUNT(*) FROM events WHERE type = ?", events.PromotionUpdated))
}

func (s *soak) auditMoney(db *database.DB) {
	confirmed := number(s.t, db, "SELECT COALESCE(SUM(amount), 0) FROM orders WHERE status = 'CONFIRMED'") - int(s.ledger.returned)
	refunded := number(s.t, db, "SELECT COALESCE(SUM(amount), 0) FROM refunds")
	assert.Equal(s.t, len(s.ledger.orders), number(s.t, db, "SELECT COUNT(*) FROM orders"), "orders")
	assert.EqualValues(s.t, s.ledger.money, confirmed+refunded, "what was paid is confirmed or refunded")
	assert.Positive(s.t, min(confirmed, refunded, int(s.ledger.returned)), "the buyers met every outcome")
	b := s.nodes[0].Load().Ledger("")[0]
	assert.Equal(s.t, []int64{s.ledger.money, 0, int64(confirmed)}, []int64{b.Received, b.Held, b.Earned}, "the service's own ledger")
	s.t.Logf("%d orders; of %d paid, %d confirmed and %d refunded", len(s.ledger.orders), s.ledger.money, confirmed, refunded)
}

func (s *soak) auditReconciler() {
	passes := 0
	for _, run := range apptest.All[schedule.Run](s.nodes[0].Load().Client, "/schedules/"+reconciler+"/runs") {
		if run.Outcome == schedule.Succeeded {
			passes++
			var counts schedule.Counts
			require.NoError(s.t, json.Unmarshal(run.Result, &counts))
			assert.Equal(s.t, schedule.Counts{"repaired": 0}, counts, "the reconciler at %s", run.StartedAt)
		}
	}
	assert.Positive(s.t, passes)
	s.t.Logf("%d passes of the reconciler", passes)
}

// faultDuring names the last fault whose period meets an interval, if any does.
func (s *soak) faultDuring(from, to instant.Time) string {
	for _, p := range slices.Backward(s.periods) {
		if p.from <= to && from <= p.to {
			return p.fault
		}
	}
	return ""
}

func (s *soak) printLateness(transitions []events.Event) (worst instant.Time) {
	late, swept := map[string][]instant.Time{}, map[string]int{}
	for _, e := range transitions {
		fault := cmp.Or(s.faultDuring(e.ScheduledAt, e.OccurredAt), "(none)")
		late[fault] = append(late[fault], e.OccurredAt-e.ScheduledAt)
		if fault != "(none)" {
			worst = max(worst, e.OccurredAt-e.ScheduledAt)
		}
		if e.WokenBy == trigger.BySweep {
			swept[fault]++
		}
	}
	fmt.Printf("\n%s: lateness of openings and closes, in ms\n", s.t.Name())
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "FAULT\tTASKS\tBY SWEEP\tP50\tP99\tMAX")
	for _, fault := range slices.Sorted(maps.Keys(late)) {
		all := slices.Sorted(slices.Values(late[fault]))
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%d\n", fault, len(all), swept[fault], all[len(all)/2], all[len(all)*99/100], all[len(all)-1])
	}
	require.NoError(s.t, table.Flush())
	fmt.Println()
	return worst
}
