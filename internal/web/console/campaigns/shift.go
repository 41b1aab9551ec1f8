package campaigns

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/promotion"
)

// move is what a shift does to one campaign.
type move struct {
	promotion.Promotion
	NewStart, NewEnd instant.Time
	Conflicts        []page.Complaint
	// Unfinished is set if a campaign that has opened is to end earlier.
	Unfinished *unfinished
	// Reviewed is set if the move sends the campaign back to review.
	Reviewed bool
	// Opened is the window that the campaign had when the form was opened. It is nil unless someone has changed the window since.
	Opened *window
}

type window struct{ StartsAt, EndsAt instant.Time }

// openedWindows reads the window that each campaign had when the form was opened.
func openedWindows(r *page.Request) map[int64]window {
	all := map[int64]window{}
	for text := range strings.FieldsSeq(r.Get("opened")) {
		var id int64
		var w window
		_, _ = fmt.Sscanf(text, windowFormat, &id, &w.StartsAt, &w.EndsAt) // An unreadable window counts as changed.
		all[id] = w
	}
	return all
}

const windowFormat = "%d:%d:%d "

func windowOf(p *promotion.Promotion) string {
	return fmt.Sprintf(windowFormat, p.ID, p.StartsAt, p.EndsAt)
}

type shiftPage struct {
	// Moves lists the campaigns with conflicts first.
	Moves             []move
	Conflicts, Moving int
	// Gone are the selected campaigns that no longer exist.
	Gone []int64
	// Seen is the value that confirms the preview, for the campaigns that can move. It is empty if none can.
	Seen string
	// Overtaken is a digest of the windows that someone has changed since the form was opened. It is empty if there are none.
	Overtaken string
	Back      string
}

var (
	errNotAsSeen = problem.Refuse("version_conflict", "nothing was moved, since something has changed; look at the new times, and confirm again")
	errOvertaken = problem.Refuse("version_conflict", "nothing was moved, since someone else has moved these times meanwhile; to move them further, tick the box and confirm again")
)

// shift previews a shift, and makes it once that same preview is confirmed.
func (h Pages) shift(r *page.Request) error {
	r.ReturnTo = r.HTTP.URL.Path
	r.Set("back", page.LocalPath(cmp.Or(r.Get("back"), r.Get("page"))))
	r.Subject = url.Values{"id": r.Values["id"], "back": r.Values["back"]}
	var s promotion.Shift
	for _, id := range slices.Compact(slices.Sorted(slices.Values(r.Values["id"]))) {
		s.IDs = append(s.IDs, page.Integer(id))
	}
	slices.Sort(s.IDs)
	if len(s.IDs) == 0 || len(s.IDs) > page.MaxLimit {
		return r.Refuse(problem.Value("select from 1 to %d campaigns to move", page.MaxLimit), func(r *page.Request) error {
			return r.Show("shift", shiftPage{Back: r.Get("back")})
		})
	}
	by := r.Seconds("by")
	if r.Get("direction") == "earlier" {
		by = -by
	}
	if r.Get("times") != "ends" {
		s.StartsBySeconds = by
	}
	if r.Get("times") != "starts" {
		s.EndsBySeconds = by
	}
	if r.Has("confirm") && !r.Reloadable() {
		err := h.confirmShift(r, s)
		if problem.Causes(err) == nil {
			return err
		}
		r.Causes.Add(problem.Causes(err)...)
	}
	return h.previewShift(r, s)
}

// offsetsOf begins the value that confirms a shift. A shift is relative, so that value also has each campaign's version.
func offsetsOf(s promotion.Shift) string { return fmt.Sprint(s.StartsBySeconds, ",", s.EndsBySeconds) }

// confirmShift moves the previewed campaigns that are still ticked.
func (h Pages) confirmShift(r *page.Request, s promotion.Shift) error {
	offsets, campaigns, _ := strings.Cut(r.Get("confirm"), " ")
	seen := map[int64]int64{}
	for pair := range strings.FieldsSeq(campaigns) {
		id, version, _ := strings.Cut(pair, ":")
		seen[page.Integer(id)] = page.Integer(version)
	}
	opened := openedWindows(r)
	selected := slices.AppendSeq(slices.Clone(s.IDs), maps.Keys(opened))
	s.IDs = slices.DeleteFunc(slices.Clone(s.IDs), func(id int64) bool { return seen[id] == 0 })
	if len(s.IDs) == 0 {
		return problem.Refuse("invalid", "nothing was moved, since none that can move is ticked")
	}
	left, err := h.leftOut(r, selected, s.IDs)
	if err != nil {
		return err
	}
	err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error {
		outcomes, err := h.Promotions.Shift(tx, r.Actor(), s)
		if offsets != offsetsOf(s) || problem.Causes(err) != nil || slices.ContainsFunc(outcomes, func(o promotion.Outcome) bool { return o.Old.Version != seen[o.ID] }) {
			return errNotAsSeen
		}
		if !r.Has("meant") && slices.ContainsFunc(outcomes, func(o promotion.Outcome) bool { return opened[o.ID] != window{o.Old.StartsAt, o.Old.EndsAt} }) {
			return errOvertaken
		}
		return err
	})
	if err != nil {
		return err
	}
	message := r.Languages.T("The times of %d campaigns have been moved.", len(s.IDs))
	if left != "" {
		message = r.Languages.T("The times of %d campaigns have been moved. Not moved: %s", len(s.IDs), left)
	}
	return r.Done(page.Outcome{Next: r.Get("back"), Message: message})
}

// leftOut lists the selected campaigns that do not move. It gives every id, and the names of the first few.
func (h Pages) leftOut(r *page.Request, selected, moving []int64) (string, error) {
	const named = 10
	ids := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(selected))), func(id int64) bool { return slices.Contains(moving, id) })
	found, err := h.Promotions.GetAll(h.DB.WithContext(r.Ctx), r.Actor(), ids[:min(len(ids), named)])
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = fmt.Sprint("#", id)
		if p := found[id]; p != nil {
			all[i] += " " + p.Name
		}
	}
	return strings.Join(all, ", "), err
}

// previewShift computes the new times itself, since a refused shift returns none.
func (h Pages) previewShift(r *page.Request, s promotion.Shift) error {
	data := shiftPage{Back: r.Get("back"), Seen: offsetsOf(s)}
	found, err := h.Promotions.GetAll(h.DB.WithContext(r.Ctx), r.Actor(), s.IDs)
	if err != nil {
		return err
	}
	data.Gone = slices.DeleteFunc(slices.Clone(s.IDs), func(id int64) bool { return found[id] != nil })
	s.IDs = slices.DeleteFunc(s.IDs, func(id int64) bool { return found[id] == nil })
	conflicts, settled, err := h.conflicts(r, s)
	if err != nil {
		return err
	}
	var present, overtaken strings.Builder
	opened := openedWindows(r)
	for _, id := range s.IDs {
		p := found[id]
		m := move{Promotion: *p, NewStart: p.StartsAt, NewEnd: p.EndsAt + instant.Time(s.EndsBySeconds)*instant.Second, Conflicts: r.Explain(conflicts[id])}
		present.WriteString(windowOf(p))
		if then := opened[id]; r.Has("opened") && then != (window{p.StartsAt, p.EndsAt}) {
			m.Opened = &then
			overtaken.WriteString(windowOf(p))
		}
		if stateAt(*p, r.Now) == promotion.Scheduled {
			m.NewStart += instant.Time(s.StartsBySeconds) * instant.Second
			m.Reviewed = p.Approved() && m.Conflicts == nil && h.Promotions.SubjectToReview(r.Actor(), p)
		} else if m.NewEnd < p.EndsAt && p.Kind.HasTeams() && m.Conflicts == nil {
			if m.Unfinished, err = h.unfinished(r, *p, m.NewEnd); err != nil {
				return err
			}
		}
		if m.Conflicts != nil {
			data.Moves, data.Conflicts = slices.Insert(data.Moves, data.Conflicts, m), data.Conflicts+1
			continue
		}
		data.Moves = append(data.Moves, m)
		if m.NewStart != p.StartsAt || m.NewEnd != p.EndsAt {
			data.Moving, data.Seen = data.Moving+1, fmt.Sprintf("%s %d:%d", data.Seen, id, p.Version)
		}
	}
	if data.Moving == 0 || !settled {
		data.Seen = ""
	}
	if !r.Has("opened") {
		r.Set("opened", present.String())
	} else if overtaken.Len() > 0 {
		data.Overtaken = page.Digest(overtaken.String())
	}
	return r.Show("shift", data)
}

// conflicts finds the campaigns that cannot move. A campaign that stays may block another,
// so it tries again without them, for a few rounds. settled reports whether the rest can then move.
func (h Pages) conflicts(r *page.Request, s promotion.Shift) (of map[int64]problem.List, settled bool, err error) {
	const rounds = 10
	of, s.IDs, s.DryRun = map[int64]problem.List{}, slices.Clone(s.IDs), true
	for range rounds {
		if len(s.IDs) == 0 {
			break
		}
		_, err := h.Promotions.Shift(h.DB.WithContext(r.Ctx), r.Actor(), s)
		if problem.Causes(err) == nil {
			return of, true, err
		}
		for _, c := range problem.Causes(err) {
			if strings.HasSuffix(c.Field, "_by_seconds") {
				c = problem.Field("by", "must be within ten years")
			}
			if c.PromotionID == 0 {
				r.AddNew(c)
				return of, false, nil
			}
			of[c.PromotionID] = append(of[c.PromotionID], c)
		}
		s.IDs = slices.DeleteFunc(s.IDs, func(id int64) bool { return of[id] != nil })
	}
	return of, false, nil
}
