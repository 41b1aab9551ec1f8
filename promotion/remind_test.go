package promotion_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/testing/apptest"
	"github.com/pintuan/pintuan/promotion"
)

const minute = time.Minute

// reminding is a campaign from 10 to 12 o'clock, which is announced at 8 and reminds ten minutes ahead.
func reminding() promotion.Fields {
	f := apptest.FlashSale(at(10*hour), at(12*hour))
	f.AnnounceAt, f.RemindSeconds = new(at(8*hour)), new(int64(600))
	return f
}

// reminders says when a campaign was announced, and reminded of its start and its end.
func reminders(n *apptest.Node, p promotion.Promotion) string {
	var all []string
	for _, e := range n.Events("promotion_id=%d&type=promotion.announced&type=promotion.starting&type=promotion.ending", p.ID) {
		all = append(all, strings.TrimPrefix(string(e.Type), "promotion.")+" "+e.OccurredAt.Std().Format("15:04"))
	}
	return strings.Join(all, ", ")
}

// pass moves the clock on to a time, and runs each task on the way at the moment that it is due.
func pass(n *apptest.Node, until time.Duration) {
	for now := n.Engine.Now().Sub(apptest.Epoch); now < until; {
		next := until
		for _, task := range apptest.All[events.Task](n.Client, "/tasks?state=SCHEDULED") {
			next = min(next, task.RunAt.Std().Sub(apptest.Epoch))
		}
		now = max(now, next)
		n.At(now)
	}
}

func TestRemindersComeOnTimeAndFollowTheirDeadlines(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		plain, shifted, extended := n.Create(reminding()), n.Create(reminding()), n.Create(reminding())
		n.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{shifted.ID}, StartsBySeconds: 3600, EndsBySeconds: 3600}).Is(http.StatusOK)
		n.At(8*hour - ms)
		require.Empty(t, reminders(n, plain))
		n.Sound()
		pass(n, 11*hour+55*minute)
		edit(n, extended, promotion.Fields{EndsAt: new(at(13 * hour))})
		pass(n, 14*hour)
		assert.Equal(t, "announced 08:00, starting 09:50, ending 11:50", reminders(n, plain))
		assert.Equal(t, "announced 09:00, starting 10:50, ending 12:50", reminders(n, shifted))
		assert.Equal(t, "announced 08:00, starting 09:50, ending 11:50, ending 12:50", reminders(n, extended))
	})
}

func TestNoReminderComesTwiceOrLateOrForWhatWillNotSell(t *testing.T) {
	eachNode(t, func(t *testing.T, n *apptest.Node) {
		shorter, brought, rejected, ended, started := n.Create(reminding()), n.Create(reminding()), n.Create(reminding()), n.Create(reminding()), n.Create(reminding())
		n.Reject(rejected).Is(http.StatusOK)
		n.Act(ended.ID, promotion.Terminate).Is(http.StatusOK)
		n.Act(started.ID, promotion.Start).Is(http.StatusOK)
		pass(n, 9*hour)
		edit(n, brought, promotion.Fields{StartsAt: new(at(9*hour + 5*minute))})
		pass(n, 9*hour+52*minute)
		edit(n, shorter, promotion.Fields{RemindSeconds: new(int64(300))})
		n.At(9*hour + 55*minute)
		pass(n, 11*hour+40*minute)
		n.At(12 * hour) // with every node down meanwhile

		assert.Equal(t, "announced 08:00, starting 09:50", reminders(n, shorter))
		assert.Equal(t, "announced 08:00", reminders(n, brought))
		for _, p := range []promotion.Promotion{rejected, ended, started} {
			assert.Empty(t, reminders(n, p))
		}
		assert.Empty(t, apptest.All[events.Task](n.Client, "/tasks?state=SCHEDULED"))
	})
}

func TestAnAnnouncementWhoseTimeHasPassedComesWithTheApproval(t *testing.T) {
	reviewed(t, func(t *testing.T, n *apptest.Node, merchant apptest.Client) {
		p := merchant.Create(reminding())
		pass(n, 9*hour)
		for _, decide := range []func(...promotion.Promotion) apptest.Reply{n.Approve, n.Reject, n.Approve} {
			decide(n.Promotion(p.ID)).Is(http.StatusOK)
			n.At(9 * hour)
		}
		n.Do("POST /promotions/shift", promotion.Shift{IDs: []int64{p.ID}, StartsBySeconds: 60}).Is(http.StatusOK)
		n.At(9 * hour)
		assert.Equal(t, "announced 09:00", reminders(n, p))
	})
}

func TestAnAnnouncementIsNotAfterTheStartAndCanBeRemoved(t *testing.T) {
	oneNode(t, func(t *testing.T, n *apptest.Node) {
		p := n.Create(reminding())
		assert.Equal(t, "announce_at", n.Edit(p, promotion.Fields{StartsAt: new(at(7 * hour))}).Refused(http.StatusUnprocessableEntity, "invalid")[0].Field)
		n.Do("PATCH /promotions/1", `{"version": 1, "starts_at": ""}`).Refused(http.StatusUnprocessableEntity, "invalid")
		n.Do("PATCH /promotions/1", `{"version": 1, "announce_at": "", "remind_seconds": 0}`).Is(http.StatusOK)
		assert.Zero(t, n.Promotion(p.ID).AnnounceAt)
		create(n, hour, day)
		assert.Len(t, apptest.All[events.Task](n.Client, "/tasks?state=SCHEDULED"), 2, "a campaign with no reminder has one task")
	})
}
