package orders

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// verdict is what becomes of a team whose time is up, unless one of its orders is paid or cancelled first.
type verdict struct {
	at      instant.Time
	succeed bool
	why     Reason // for the orders that are cancelled
	// stopped says that a rejection or a termination has put an end to waiting for notices.
	stopped bool
}

// expired reports whether an unfinished team's time is up. It may still be waiting for notices.
func (c *change) expired(t *Team) bool {
	return t.unfinished() && (c.now >= t.ExpiresAt || t.campaign.Over(c.now))
}

// expire finishes those of some locked teams whose verdicts are due. An expired team that must wait gets a task for that.
func (c *change) expire(teams ...*Team) error {
	teams = slices.DeleteFunc(teams, func(t *Team) bool { return t == nil || !c.expired(t) })
	if len(teams) == 0 {
		return nil
	}
	if err := c.readDelays(slices.Min(each(teams, func(t *Team) instant.Time { return t.ExpiresAt }))); err != nil {
		return err
	}
	if err := c.readMembers(teams...); err != nil {
		return err
	}
	if err := c.readReviews(teams); err != nil {
		return err
	}
	for _, t := range teams {
		v, asOf := c.judge(t), c.now
		if len(t.unpaid()) > 0 {
			asOf = c.delays.ClearUntil
		}
		switch {
		case v.at > asOf && !v.stopped:
			c.waiting[t.ID] = c.nextLook(v.at)
		case v.succeed:
			c.finishAt(t, TeamSucceeded, TeamClosed, v.at)
		case t.Status == TeamForming:
			c.finishAt(t, TeamFailed, v.why, v.at)
		case v.why == Terminated:
			c.finishAt(t, TeamCancelled, Terminated, v.at)
		default:
			c.finishAt(t, TeamCancelled, Timeout, v.at)
		}
	}
	return nil
}

// judge goes by the campaign as it stood at the team's deadline. What ops have done since can only end the waiting.
func (c *change) judge(t *Team) verdict {
	p := t.campaign
	deadline, terminatedAt := min(cmp.Or(t.Deadline, p.EndsAt), p.EndsAt), instant.Time(0)
	if p.CloseCause == promotion.Terminated {
		terminatedAt = p.ClosedAt
	}
	approved, rejectedAt := c.reviewAt(p, deadline)
	switch {
	case terminatedAt != 0 && terminatedAt < deadline:
		return verdict{at: terminatedAt, why: Terminated, stopped: true}
	case !approved && deadline == p.EndsAt:
		return verdict{at: deadline, why: Terminated, stopped: true}
	case !approved:
		return verdict{at: deadline, why: TeamFailure, stopped: true}
	}
	v := verdict{at: c.waitUntil(t, deadline), succeed: t.qualifies(), why: TeamFailure}
	if stop := cmp.Or(rejectedAt, terminatedAt); stop != 0 {
		if rejectedAt == 0 && stop < v.at {
			v.why = Terminated
		}
		v.at, v.stopped = min(v.at, stop), true
	}
	return v
}

// qualifies reports whether enough have paid for the team's empty seats to be filled virtually.
func (t *Team) qualifies() bool {
	return t.campaign.VirtualFillMin > 0 && t.PaidCount >= t.campaign.VirtualFillMin
}

func (t *Team) unpaid() []*Order {
	return slices.DeleteFunc(slices.Clone(t.members), func(o *Order) bool { return o.Status != OrderUnpaid })
}

// waitUntil returns when a team is decided. It waits past its deadline for as
// long as it has unpaid seats in their grace, and would succeed if those were paid.
func (c *change) waitUntil(t *Team, deadline instant.Time) instant.Time {
	var graceEnds []instant.Time
	for _, o := range t.unpaid() {
		if stopped := o.stoppedAt(t.campaign); stopped == 0 || stopped >= deadline {
			graceEnds = append(graceEnds, c.graceEnd(o))
		}
	}
	slices.Sort(graceEnds)
	needed := int(max(cmp.Or(t.campaign.VirtualFillMin, t.Size)-t.PaidCount, 1))
	switch {
	case needed <= len(graceEnds):
		deadline = max(deadline, graceEnds[len(graceEnds)-needed])
	case t.qualifies(): // and it may have waited for its last payment
		deadline = max(deadline, slices.Max(each(t.members, func(o *Order) instant.Time { return o.PaidAt })))
	}
	return c.delays.holds.Extend(deadline, t.CreatedAt)
}

// readReviews reads the approvals and rejections of those of the teams' campaigns that have ever been rejected.
func (c *change) readReviews(teams []*Team) error {
	var rejected []int64
	for _, t := range teams {
		if _, read := c.reviews[t.PromotionID]; !read && t.campaign.RejectedAt != 0 {
			rejected, c.reviews[t.PromotionID] = append(rejected, t.PromotionID), nil
		}
	}
	for _, what := range []events.Type{events.PromotionApproved, events.PromotionRejected} {
		found, err := events.OfType(c.tx, what, rejected)
		if err != nil {
			return err
		}
		for _, e := range found {
			c.reviews[e.PromotionID] = append(c.reviews[e.PromotionID], e)
		}
	}
	for _, id := range rejected {
		slices.SortFunc(c.reviews[id], func(a, b events.Event) int { return cmp.Compare(a.ID, b.ID) })
	}
	return nil
}

// reviewAt reports whether a campaign was approved when a time came, and when it was first rejected from then on, if it was.
func (c *change) reviewAt(p *promotion.Promotion, at instant.Time) (approved bool, rejectedAt instant.Time) {
	approved = p.Approved() || p.RejectedAt >= at // which must do if its events have been pruned
	for _, e := range c.reviews[p.ID] {
		if e.OccurredAt < at {
			approved = e.Type == events.PromotionApproved
		} else if e.Type == events.PromotionRejected {
			return approved, e.OccurredAt
		}
	}
	if p.RejectedAt >= at {
		return approved, p.RejectedAt
	}
	return approved, 0
}
