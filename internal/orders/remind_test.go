package orders_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/internal/testing/testenv"
	"github.com/pintuan/pintuan/promotion"
)

// expiring says when each reminder of a team came, and of which expiry.
func (s shop) expiring(o orders.Order) (all []string) {
	for _, e := range s.Events("team_id=%d&type=team.expiring", o.TeamID) {
		var team orders.Team
		require.NoError(s.t, json.Unmarshal(e.Data, &team))
		all = append(all, fmt.Sprintf("%s of %s, %d left", e.OccurredAt.Std().Format("15:04"), team.ExpiresAt.Std().Format("15:04"), team.SeatsLeft))
	}
	return all
}

func TestAFormingTeamIsRemindedOnceOfEachExpiryThatItHas(t *testing.T) {
	const minute = time.Minute
	eachShop(t, func(f *promotion.Fields) {
		f.TeamSize, f.TeamTTLSeconds, f.TeamRemindSeconds, f.EndsAt = new(int64(3)), new(int64(3600)), new(int64(600)), new(apptest.T(2*time.Hour))
	}, func(t *testing.T, s shop) {
		own, filled := s.Buy(s.p, 0), s.Buy(s.p, 0)
		s.Buy(s.p, filled.TeamID)
		s.Buy(s.p, filled.TeamID)
		for _, at := range []time.Duration{50*minute - ms, 50 * minute, 90 * minute} {
			s.At(at)
		}
		capped := s.Buy(s.p, 0)
		s.Sound()
		s.Jump(111 * minute) // and the campaign's task is late
		late := s.Buy(s.p, 0)
		s.At(112 * minute)
		s.Edit(s.Promotion(s.p.ID), promotion.Fields{EndsAt: new(apptest.T(160 * minute))}).Is(http.StatusOK)
		for _, at := range []time.Duration{140, 150, 160, 170} {
			s.At(at * minute)
		}
		assert.Equal(t, []string{"00:50 of 01:00, 2 left"}, s.expiring(own))
		assert.Empty(t, s.expiring(filled))
		assert.Equal(t, []string{"01:52 of 02:00, 2 left", "02:20 of 02:30, 2 left"}, s.expiring(capped))
		assert.Equal(t, []string{"02:30 of 02:40, 2 left"}, s.expiring(late))
		assert.Empty(t, apptest.All[events.Task](s.Client, "/tasks?state=SCHEDULED"))
	})
}

func TestAllOfALargeCampaignsTeamsAreRemindedAndNoneOfARejectedOnes(t *testing.T) {
	oneShop(t, testenv.MySQL, func(f *promotion.Fields) { f.TeamRemindSeconds = new(int64(600)) }, func(t *testing.T, s shop) {
		const teams = 210 // more than one task reminds
		for cart := range slices.Chunk(s.fill(teams), 100) {
			s.PayCart(cart[0].OrderNo, cart...).Is(http.StatusOK)
		}
		f := apptest.Campaign(apptest.T(0), apptest.T(end))
		f.TeamRemindSeconds = new(int64(600))
		rejected := s.Create(f)
		s.Buy(rejected, 0)
		s.Reject(rejected).Is(http.StatusOK)
		s.At(end - 10*time.Minute)
		assert.Len(t, s.Events("type=team.expiring"), teams)
	})
}
