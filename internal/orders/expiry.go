package orders

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// verdict is what will happen to an expired team, and when, unless one of its orders is paid or cancelled first.
type verdict struct {
	at      instant.Time
	succeed bool
	why     Reason // for the orders that are cancelled
	stop    bool   // at is the time of a rejection or a termination
}

// expired reports whether an unfinished team's time is up. It may still be waiting for notices.
func (c *change) expired(t *lockedTeam) bool {
	return t.unfinished() && (c.now >= t.ExpiresAt || t.campaign.Over(c.now))
}

// expire finishes the expired teams whose verdicts are due, and ignores the other teams and nil.
// An expired team that must wait gets a task to look at it again.
func (c *change) expire(teams ...*lockedTeam) error {
	teams = slices.DeleteFunc(teams, func(t *lockedTeam) bool { return t == nil || !c.expired(t) })
	if len(teams) == 0 {
		return nil
	}
	if err := c.readMembers(teams...); err != nil { // first, because the members may need older holds than the teams do
		return err
	}
	if err := c.readDelays(slices.Min(each(teams, func(t *lockedTeam) instant.Time { return t.ExpiresAt }))); err != nil {
		return err
	}
	if err := c.readReviews(each(teams, func(t *lockedTeam) *promotion.Promotion { return t.campaign })); err != nil {
		return err
	}
	for _, t := range teams {
		v := c.judge(t)
		lapsedBefore := v.at
		if v.stop { // a stop counts as later than a deadline at the same instant
			lapsedBefore++
		}
		switch unpaid := t.unpaid(); {
		case len(unpaid) > 0 && !c.cleared(v.at, v.stop), v.at > c.now && !v.stop:
			c.waiting[t.ID] = c.nextLook(v.at)
			for _, o := range unpaid {
				c.timeOut(o)
			}
		case v.succeed:
			c.finishAt(t, TeamSucceeded, TeamClosed, lapsedBefore)
		case t.Status == TeamForming:
			c.finishAt(t, TeamFailed, v.why, lapsedBefore)
		case v.why == Terminated:
			c.finishAt(t, TeamCancelled, Terminated, lapsedBefore)
		default:
			c.finishAt(t, TeamCancelled, Timeout, lapsedBefore)
		}
	}
	return nil
}

// judge returns an expired team's verdict, from the campaign as it was at the team's deadline.
// A later rejection or termination can only cut the team's wait short.
func (c *change) judge(t *lockedTeam) verdict {
	p := t.campaign
	deadline, terminatedAt := min(cmp.Or(t.Deadline, p.EndsAt), p.EndsAt), terminatedAt(p)
	approved, rejectedAt := c.reviewAt(p, deadline)
	switch {
	case terminatedAt != 0 && terminatedAt < deadline:
		return verdict{at: terminatedAt, why: Terminated, stop: true}
	case !approved && deadline == p.EndsAt:
		return verdict{at: deadline, why: Terminated}
	case !approved:
		return verdict{at: deadline, why: TeamFailure}
	}
	v := verdict{at: c.waitUntil(t, deadline), succeed: t.qualifies(deadline), why: TeamFailure}
	if stop := cmp.Or(rejectedAt, terminatedAt); stop != 0 && stop < v.at {
		if v.at, v.stop = stop, true; rejectedAt == 0 {
			v.why = Terminated
		}
	}
	return v
}

// qualifies reports whether enough members have paid for the team's empty seats to be filled virtually. At least one of them must still be in it.
func (t *lockedTeam) qualifies(deadline instant.Time) bool {
	return t.campaign.VirtualFillMin > 0 && t.PaidCount > 0 && t.paid(deadline) >= t.campaign.Needed(t.Size)
}

// paid counts the members who have paid. For a virtual fill, it also counts those who have left since the deadline.
func (t *lockedTeam) paid(deadline instant.Time) int64 {
	count := t.PaidCount
	for _, o := range t.members {
		if t.campaign.VirtualFillMin > 0 && o.Status == OrderCancelled && o.PaidAt != 0 && o.FinishedAt >= deadline && !o.cancelledByStop(t.campaign, deadline-1) {
			count++
		}
	}
	return count
}

func (t *lockedTeam) unpaid() []*lockedOrder {
	return slices.DeleteFunc(slices.Clone(t.members), func(o *lockedOrder) bool { return o.Status != OrderUnpaid })
}

// waitUntil returns when a team is decided. The team waits past its deadline while it has
// unpaid orders in their grace, and would succeed if those were paid.
func (c *change) waitUntil(t *lockedTeam, deadline instant.Time) instant.Time {
	var graceEnds []instant.Time
	for _, o := range t.unpaid() {
		if stopped := c.stoppedAt(o); stopped == 0 || stopped >= deadline {
			graceEnds = append(graceEnds, c.graceEnd(o))
		}
	}
	slices.Sort(graceEnds)
	needed := int(max(t.campaign.Needed(t.Size)-t.paid(deadline), 1))
	switch {
	case needed <= len(graceEnds):
		deadline = max(deadline, graceEnds[len(graceEnds)-needed])
	case t.qualifies(deadline): // it may have qualified only with a payment after the deadline
		deadline = max(deadline, slices.Max(each(t.members, func(o *lockedOrder) instant.Time { return o.PaidAt })))
	}
	return c.delays.holds.Extend(deadline, t.CreatedAt)
}
