package promotion_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

// stated is what a client reads of a campaign's state.
type stated struct{ State, Status string }

func TestACampaignAndItsEventsNameItsState(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		created := n.Do("POST /promotions", apptest.Campaign(at(hour), at(day)))
		id, replies := apptest.Read[promotion.Promotion](created).ID, []stated{apptest.Read[stated](created)}
		for _, action := range []promotion.Action{promotion.Start, promotion.Pause, promotion.Terminate} {
			replies = append(replies, apptest.Read[stated](n.Act(id, action)))
		}
		want := []stated{{"scheduled", "WAIT"}, {"selling", "UNDERWAY"}, {"paused", "END"}, {"final", "END"}}
		assert.Equal(t, want, replies)

		history := n.Events("promotion_id=%d", id)
		recorded := make([]stated, len(history))
		for i, e := range history {
			require.NoError(t, json.Unmarshal(e.Data, &recorded[i]))
		}
		assert.Equal(t, want, recorded)
	})
}

func TestTheListSelectsByState(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		create(n, hour, day)
		create(n, 0, day)
		n.Act(create(n, 0, day).ID, promotion.Pause).Is(http.StatusOK)
		n.Act(create(n, 0, day).ID, promotion.Terminate).Is(http.StatusOK)
		for query, want := range map[string][]string{
			"state=scheduled":            {"scheduled"},
			"state=selling":              {"selling"},
			"state=paused":               {"paused"},
			"state=final":                {"final"},
			"state=paused&state=selling": {"selling", "paused"},
			"status=END":                 {"paused", "final"},
			"status=END&state=paused":    {"paused"},
			"status=WAIT&state=paused":   nil,
		} {
			var got []string
			for _, p := range apptest.All[stated](n.Client, "/promotions?"+query) {
				got = append(got, p.State)
			}
			assert.Equal(t, want, got, query)
		}
		for _, wrong := range []string{"END", "PAUSED", "ended"} {
			causes := n.Do("GET /promotions?state="+wrong).Refused(http.StatusUnprocessableEntity, "invalid")
			require.Len(t, causes, 1)
			assert.Regexp(t, "^state.*scheduled, selling, paused, final", causes[0].Message)
		}
	})
}

func TestAnEditMaySendTheStateBackButNotChangeIt(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := create(n, 0, day)
		send := func(state string) apptest.Reply {
			return n.Do(fmt.Sprintf("PATCH /promotions/%d", p.ID), fmt.Sprintf(`{"version": %d, "state": %q}`, p.Version, state))
		}
		assert.Equal(t, "state", invalidField(send("paused")))
		assert.Equal(t, "selling", apptest.Read[stated](send("selling")).State)
	})
}
