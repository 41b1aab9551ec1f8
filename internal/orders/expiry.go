package orders

import (
	"cmp"
	"slices"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/promotion"
)

// verdict is what becomes of a team whose time is up, unless one of its orders is paid or cancelled first.
type verdict struct {
	at      instant.Time
	succeed bool
	why     Reason // for the orders that are cancelled
	stop    bool   // it is a rejection or a termination that brings it about
}

// expired reports whether an unfinished team's time is up. It may still be waiting for notices.
func (c *change) expired(t *lockedTeam) bool {
	return t.unfinished() && (c.now >= t.ExpiresAt || t.campaign.Over(c.now))
}

// expire finishes those of some locked teams whose verdicts are due. An expired team that must wait gets a task for that.
func (c *change) expire(teams ...*lockedTeam) error {
	teams = slices.DeleteFunc(teams, func(t *lockedTeam) bool { return t == nil || !c.expired(t) })
	if len(teams) == 0 {
		return nil
	}
	if err := c.readMembers(teams...); err != nil { // first, since the delays of unpaid members reach further back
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
		if v.stop { // which comes after whatever was due at the same instant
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

// judge goes by the campaign as it stood at the team's deadline. What ops have done since can only end the waiting.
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

// qualifies reports whether enough have paid for the team's empty seats to be filled virtually.
func (t *lockedTeam) qualifies(deadline instant.Time) bool {
	return t.campaign.VirtualFillMin > 0 && t.paid(deadline) >= t.campaign.VirtualFillMin
}

// paid counts the members who have paid. One who has left since the deadline still counts towards a virtual fill.
func (t *lockedTeam) paid(deadline instant.Time) int64 {
	count := t.PaidCount
	for _, o := range t.members {
		if t.campaign.VirtualFillMin > 0 && o.Status == OrderCancelled && o.PaidAt != 0 && o.FinishedAt >= deadline {
			count++
		}
	}
	return count
}

func (t *lockedTeam) unpaid() []*lockedOrder {
	return slices.DeleteFunc(slices.Clone(t.members), func(o *lockedOrder) bool { return o.Status != OrderUnpaid })
}

// waitUntil returns when a team is decided. It waits past its deadline for as
// long as it has unpaid seats in their grace, and would succeed if those were paid.
func (c *change) waitUntil(t *lockedTeam, deadline instant.Time) instant.Time {
	var graceEnds []instant.Time
	for _, o := range t.unpaid() {
		if stopped := c.stoppedAt(o); stopped == 0 || stopped >= deadline {
			graceEnds = append(graceEnds, c.graceEnd(o))
		}
	}
	slices.Sort(graceEnds)
	needed := int(max(cmp.Or(t.campaign.VirtualFillMin, t.Size)-t.paid(deadline), 1))
	switch {
	case needed <= len(graceEnds):
		deadline = max(deadline, graceEnds[len(graceEnds)-needed])
	case t.qualifies(deadline): // and it may have waited for its last payment
		deadline = max(deadline, slices.Max(each(t.members, func(o *lockedOrder) instant.Time { return o.PaidAt })))
	}
	return c.delays.holds.Extend(deadline, t.CreatedAt)
}
