package console

import (
	"fmt"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// move is what a shift does to one campaign.
type move struct {
	promotion.Promotion
	NewStart, NewEnd instant.Time
	Conflicts        []complaint
	// Unfinished is set if a sale is to end earlier.
	Unfinished *unfinished
}

type shiftPage struct {
	Moves []move
	// Seen stands for the shift as previewed. It is empty while that cannot be confirmed.
	Seen    string
	Refused bool
}

// shift previews a shift, and makes it once that very preview is confirmed.
func (h campaignPages) shift(r *request) error {
	s := promotion.Shift{DryRun: !r.Has("confirm")}
	for _, id := range r.Values["id"] {
		s.IDs = append(s.IDs, integer(id))
	}
	if len(s.IDs) == 0 || len(s.IDs) > maxPageSize {
		return problem.New(problem.Invalid, "invalid", "select from 1 to %d campaigns to move", maxPageSize)
	}
	by := r.seconds("by")
	if r.Get("direction") == "earlier" {
		by = -by
	}
	if r.Get("times") != "ends" {
		s.StartsBySeconds = by
	}
	if r.Get("times") != "starts" {
		s.EndsBySeconds = by
	}
	if by == 0 {
		return h.showShift(r, s, shiftPage{}, nil)
	}

	var page shiftPage
	err := h.db.Write(r.ctx, func(tx *gorm.DB) error {
		outcomes, err := h.promotions.Shift(tx, r.actor(), s)
		if err != nil {
			return err
		}
		// A shift is relative, so a second click would move everything twice.
		page.Seen = fingerprint(s, outcomes)
		if !s.DryRun && page.Seen != r.Get("confirm") {
			return problem.Refuse("version_conflict", "nothing was moved, since something has changed; look at the new times, and confirm again")
		}
		return nil
	})
	if err == nil && !s.DryRun {
		return r.redirect("/?done=shifted")
	}
	if err != nil && problem.Causes(err) == nil {
		return err
	}
	return h.showShift(r, s, page, problem.Causes(err))
}

// fingerprint differs if the offsets do, or any of the campaigns has changed.
func fingerprint(s promotion.Shift, outcomes []promotion.Outcome) string {
	var versions int64 // which only ever rise
	for _, o := range outcomes {
		versions += o.Old.Version
	}
	return fmt.Sprint(s.StartsBySeconds, s.EndsBySeconds, versions)
}

// showShift works the new times out itself, since a refused shift gives none.
func (h campaignPages) showShift(r *request, s promotion.Shift, page shiftPage, causes problem.List) error {
	own := map[int64]problem.List{}
	for _, c := range causes {
		switch {
		case c.PromotionID != 0:
			own[c.PromotionID], page.Refused = append(own[c.PromotionID], c), true
		case c.Field == "starts_by_seconds", c.Field == "ends_by_seconds":
			r.causes = problem.List{problem.Field("by", "must be within ten years")}
		default:
			r.causes.Add(c)
		}
	}
	found, err := h.promotions.GetAll(h.db.WithContext(r.ctx), r.actor(), s.IDs)
	if err != nil {
		return err
	}
	for _, id := range s.IDs {
		p := found[id]
		if p == nil {
			return problem.NotFound("there is no campaign %d", id)
		}
		m := move{Promotion: *p, NewStart: p.StartsAt, NewEnd: p.EndsAt + instant.Time(s.EndsBySeconds)*instant.Second, Conflicts: r.explain(own[id])}
		if p.State == promotion.Scheduled {
			m.NewStart += instant.Time(s.StartsBySeconds) * instant.Second
		} else if m.NewEnd < p.EndsAt && m.Conflicts == nil {
			if m.Unfinished, err = h.unfinished(r, *p, m.NewEnd); err != nil {
				return err
			}
		}
		page.Moves = append(page.Moves, m)
	}
	return r.show("shift", page)
}
