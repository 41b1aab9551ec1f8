//go:build soak

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// enroller is the merchant of every enrolled campaign.
const enroller = "m-enrolled"

// ops run platform sales: they repeat, fill, review, move, pause and terminate them.
func (v *visitor) ops(ctx context.Context) {
	for v.pause(ctx, 200*time.Millisecond) {
		starts := in(3 * time.Second)
		f := apptest.Sale([]promotion.Kind{promotion.GroupBuy, promotion.FlashSale}[v.IntN(2)], starts, starts+10*instant.Second)
		sale, created, _ := ask[promotion.PlatformSale](v, "POST /platform-sales", f)
		if !created {
			continue
		}
		ask[apptest.Page[promotion.PlatformSale]](v, fmt.Sprintf("POST /platform-sales/%d/repeat", sale.ID), promotion.Repeat{Cron: "0 0 * * *", Count: 2})
		var campaigns []int64
		for range 8 {
			e := apptest.Enrolment(sale)
			e.MerchantID, e.PayTimeoutSeconds, e.RemindSeconds = new(enroller), new(1+v.Int64N(3)), new(int64(1))
			e.PayGraceSeconds = new(soakGrace)
			if p, enrolled, _ := ask[promotion.Promotion](v, "POST /promotions", e); enrolled {
				campaigns = append(campaigns, p.ID)
			}
		}
		v.ledger.write(func() { v.ledger.enrolled = append(v.ledger.enrolled, campaigns...) })
		for len(campaigns) > 0 && !sale.Over(in(0)) && v.pause(ctx, 400*time.Millisecond) {
			v.actOn(sale, campaigns[v.IntN(len(campaigns))])
			sale, _, _ = ask[promotion.PlatformSale](v, fmt.Sprint("GET /platform-sales/", sale.ID))
		}
	}
}

func (v *visitor) actOn(sale promotion.PlatformSale, campaignID int64) {
	path := fmt.Sprint(" /platform-sales/", sale.ID)
	switch n := v.IntN(100); {
	case n < 30:
		p, _, _ := ask[promotion.Promotion](v, fmt.Sprint("GET /promotions/", campaignID))
		verdict := map[bool]promotion.Verdict{true: promotion.Reject, false: promotion.Approve}[p.Approved()]
		ask[apptest.Page[promotion.Promotion]](v, "POST /promotions/review", fmt.Sprintf(`{"items": [{"id": %d, "version": %d}], "decision": %q, "reason": "soak"}`, p.ID, p.Version, verdict))
	case n < 60:
		moved := promotion.SaleFields{EndsAt: new(sale.EndsAt + v.upTo(2*instant.Second) - instant.Second)}
		if v.chance(50) {
			moved.StartsAt = new(sale.StartsAt + v.upTo(2*instant.Second) - instant.Second)
		}
		ask[promotion.PlatformSale](v, "PATCH"+path, promotion.SaleEdit{Version: sale.Version, SaleFields: moved})
	case n < 98:
		ask[promotion.PlatformSale](v, "POST"+path+[]string{"/pause", "/resume", "/resume"}[v.IntN(3)])
	default:
		ask[promotion.PlatformSale](v, "POST"+path+"/terminate")
	}
}

// auditPlatform replays each enrolled campaign's events. It must have had its sale's every move, and sold only while it was open and approved.
func (s *soak) auditPlatform(db *database.DB) {
	require.NotEmpty(s.t, s.ledger.enrolled)
	for _, id := range s.ledger.enrolled {
		var p promotion.Promotion
		var history []events.Event
		require.NoError(s.t, db.Take(&p, id).Error)
		require.NoError(s.t, db.Where("promotion_id = ?", id).Order("id").Find(&history).Error)
		count, approved := map[events.Type]int{}, true
		var rejectedAt instant.Time
		for _, e := range history {
			if e.Changes["platform_sale_paused"].New == nil { // so that the updates that count are the moves
				count[e.Type]++
			}
			if approved && e.Type == events.PromotionRejected {
				rejectedAt = e.OccurredAt
			}
			approved = e.Type == events.PromotionApproved || approved && e.Type != events.PromotionRejected
			switch e.Type {
			case events.TeamSucceeded: // which is judged as it stood at its deadline, and filled by notices as they arrived
				var team orders.Team
				require.NoError(s.t, json.Unmarshal(e.Data, &team))
				assert.True(s.t, approved || team.ExpiresAt <= rejectedAt || team.VirtualCount == 0, "campaign %d: team %d succeeded at %s", id, team.ID, e.OccurredAt)
			case events.PromotionOpened, events.OrderPlaced:
				assert.True(s.t, approved && count[events.PromotionOpened] == 1 && e.OccurredAt >= p.StartsAt, "campaign %d: %s at %s", id, e.Type, e.OccurredAt)
			}
		}
		moves := number(s.t, db, "SELECT COUNT(*) FROM platform_sale_acts WHERE sale_id = ? AND action = 'move'", p.PlatformSaleID)
		assert.Equal(s.t, []int{1, moves}, []int{count[events.PromotionClosed], count[events.PromotionUpdated]}, "campaign %d: closes and moves", id)
	}
	assert.Zero(s.t, number(s.t, db, `SELECT COUNT(*) FROM orders o JOIN promotions p ON p.id = o.promotion_id
		WHERE (SELECT action FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.action <> 'move' AND a.acted_at < o.created_at
			ORDER BY a.id DESC LIMIT 1) IN ('pause', 'terminate')
		AND NOT EXISTS (SELECT 1 FROM platform_sale_acts a WHERE a.sale_id = p.platform_sale_id AND a.acted_at = o.created_at)`), "orders in a sale that was paused")
	assert.Zero(s.t, number(s.t, db, `SELECT COUNT(*) FROM (SELECT 1 FROM events WHERE type IN ('promotion.starting', 'promotion.ending', 'team.expiring')
		GROUP BY type, promotion_id, team_id, scheduled_at HAVING COUNT(*) > 1) doubled`), "reminders that came twice")
	s.t.Logf("%d enrolled campaigns, with %d acts on their sales, %d reviews and %d orders; %d reminders", len(s.ledger.enrolled),
		number(s.t, db, "SELECT COUNT(*) FROM platform_sale_acts"), number(s.t, db, "SELECT COUNT(*) FROM events WHERE type IN ('promotion.approved', 'promotion.rejected')"),
		number(s.t, db, "SELECT COUNT(*) FROM orders WHERE merchant_id = ?", enroller),
		number(s.t, db, "SELECT COUNT(*) FROM events WHERE type IN ('promotion.starting', 'promotion.ending', 'team.expiring')"))
}
