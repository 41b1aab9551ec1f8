package promotion

import (
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/trigger"
)

// Review is the status of a campaign's review by ops.
type Review string

// Only an approved campaign sells. One that needs no review is approved.
const (
	Approved Review = "APPROVED"
	Pending  Review = "PENDING"
	Rejected Review = "REJECTED"
)

// Approved reports whether its review lets the campaign sell.
func (p *Promotion) Approved() bool { return p.Review != Pending && p.Review != Rejected }

// SubjectToReview reports whether what an actor does to a campaign is subject to review.
func (s *Service) SubjectToReview(by Actor, p *Promotion) bool {
	return !by.isOps() && (s.settings.ReviewMerchants || p.PlatformSaleID != 0 || p.OnceRejected || p.OnceFlagged || p.hasFlaggedSKU)
}

// markPending sets the review to Pending in each of the actor's revisions that ops must look at.
func (s *Service) markPending(db *gorm.DB, by Actor, now Time, revisions []*revision) error {
	err := s.readFlags(db, by, now, nextOf(revisions)...)
	for _, r := range revisions {
		if p := r.next; s.SubjectToReview(by, p) && r.needsReview() {
			p.Review, p.ReviewReason, p.OnceFlagged = Pending, "", p.OnceFlagged || p.hasFlaggedSKU
		}
	}
	return err
}

// needsReview reports whether ops must look at the revision, if it is subject to review.
func (r *revision) needsReview() bool {
	switch {
	case r.old == nil, r.old.Review == Rejected:
		return r.changes()
	case r.old.State != Scheduled:
		return false
	}
	return r.changes("goods") || slices.ContainsFunc(table, func(f Field) bool { return f.affectsBuyers(r.old.Kind) && r.changes(f.Name) })
}

// affectsBuyers reports whether a field decides what buyers see or get.
func (f Field) affectsBuyers(k Kind) bool {
	return f.Type != MetadataField || k.traits().ruleInMetadata
}

// Decision approves or rejects campaigns.
type Decision struct {
	Items   []Reviewed `json:"items" minItems:"1" maxItems:"1000"`
	Verdict Verdict    `json:"decision" enum:"approve,reject"`
}

// Reviewed names a campaign, and the version of it that ops looked at.
type Reviewed struct {
	ID      int64 `json:"id" minimum:"1" maximum:"9007199254740991"`
	Version int64 `json:"version" minimum:"1" maximum:"9007199254740991"`
}

// Verdict is what a [Decision] says.
type Verdict string

// The verdicts. To reject, the [Actor] must give a Reason.
const (
	Approve Verdict = "approve"
	Reject  Verdict = "reject"
)

func (d Decision) check(by Actor) problem.List {
	const most = 1000
	causes := append(by.checkOps(), problem.Items("items", len(d.Items), most)...)
	if d.Verdict == Reject && causes == nil {
		causes.Required("reason", by.Reason, maxReason)
	} else if d.Verdict != Reject && d.Verdict != Approve {
		causes.Add(problem.Field("decision", "must be one of %v", []Verdict{Approve, Reject}))
	}
	return causes
}

// Decide reviews all the campaigns or none, and returns them in the order given. An approval opens a scheduled campaign whose start has
// come. A rejection pauses a selling campaign, cancels its unpaid orders, and sends its scheduled copies to review.
func (s *Service) Decide(tx *gorm.DB, by Actor, d Decision) ([]Promotion, error) {
	if err := d.check(by).Err(); err != nil {
		return nil, err
	}
	campaigns, copies, err := s.lockReviewed(tx, by, d)
	if err != nil {
		return nil, err
	}
	now := s.now()
	if err := s.openDue(tx, now, slices.Concat(campaigns, copies)); err != nil {
		return nil, err
	}
	var log events.Log
	var revisions []*revision
	var selling []Step
	for _, p := range campaigns {
		old, what := *p, events.PromotionApproved
		switch {
		case d.Verdict == Reject:
			p.Review, p.OnceRejected, p.PausedByPlatformSale, what = Rejected, true, false, events.PromotionRejected
			p.RejectedAt = max(now, p.RejectedAt+1) // so that it is later than every order so far
		case p.Approved():
			continue
		default:
			p.Review = Approved
		}
		p.Version, p.ReviewReason = p.Version+1, by.Reason
		p.record(&log, what, now, by.Origin(), events.Detail{})
		revisions = append(revisions, &revision{at: now, old: &old, next: p})
		if p.State == Selling {
			selling = append(selling, Step{p, by.Origin()})
		}
	}
	rejected := where(revisions, func(r *revision) bool { return r.next.Review == Rejected })
	revisions = append(revisions, markCopies(&log, by, now, copies)...)
	err = inOrder(
		func() error { return storeRows(tx, revisions) },
		func() error {
			if d.Verdict == Reject {
				return flagSKUs(tx, now, campaigns...)
			}
			return clearFlags(tx, nextOf(revisions)...)
		},
		func() error { return outdateRevised(tx, revisions) },
		func() error { return log.Write(tx) },
		func() error { return pausing.apply(tx, now, selling) },
		func() error {
			return s.addTaskIfOrdered(tx, trigger.Task{Executor: CancelUnpaidExecutor}, editedIDs(rejected))
		},
		func() error { return s.schedule(tx, now, revisions) },
		func() error { return s.openDue(tx, now, campaigns) },
		func() error { return readStretches(tx, now, campaigns...) },
	)
	decided := make([]Promotion, len(campaigns))
	for i, p := range campaigns {
		s.deriveFor(by, p, now)
		decided[i] = *p
	}
	return decided, err
}

// lockReviewed locks and returns the decision's campaigns, and for a rejection their copies too. It refuses a campaign that is over, or
// whose version has changed. Both groups are locked together, so that the locks are taken in the order of the ids.
func (s *Service) lockReviewed(tx *gorm.DB, by Actor, d Decision) (campaigns, copies []*Promotion, err error) {
	ids := make([]int64, len(d.Items))
	for i, item := range d.Items {
		ids[i] = item.ID
	}
	var copyIDs []int64
	if d.Verdict == Reject {
		if copyIDs, err = findCopies(tx, ids); err != nil {
			return nil, nil, err
		}
	}
	found, err := loadStored(tx, database.Exclusive.Rows(tx, "promotions"), by, slices.Concat(ids, copyIDs))
	if err == nil {
		err = s.CatchUp(tx, slices.Collect(maps.Values(found))...)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, id := range copyIDs {
		if p := found[id]; p != nil {
			copies = append(copies, p)
		}
	}
	now, campaigns := s.now(), make([]*Promotion, len(d.Items))
	var causes problem.List
	for i, item := range d.Items {
		var cause problem.Cause
		p := found[item.ID]
		switch {
		case p == nil:
			cause = notFound(item.ID)
		case slices.Contains(ids[:i], item.ID):
			cause = givenTwice(item.ID)
		case p.Over(now):
			cause = problem.Refuse("invalid_transition", "cannot review a campaign that is over")
		case p.Version != item.Version:
			cause = p.versionConflict(item.Version).At(fmt.Sprintf("items[%d].version", i))
		default:
			campaigns[i] = p
			continue
		}
		cause.PromotionID = item.ID
		causes.Add(cause)
	}
	return campaigns, copies, causes.Err()
}
