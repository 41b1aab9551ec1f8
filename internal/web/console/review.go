package console

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/promotion"
)

// reviewPages are those on which ops approve and reject campaigns.
type reviewPages struct {
	db         *database.DB
	promotions *promotion.Service
}

// submission is a campaign as its reviewer sees it.
type submission struct {
	promotion.Promotion
	// Seen stands for it at this version.
	Seen  string
	Facts []fact
	// Edits are what has changed since it was last approved, if it ever was.
	Edits       []edit
	WasApproved bool
	Warnings    []complaint
}

type queue struct {
	listing[submission]
	// Offenders are the ticked campaigns that stood against a decision.
	Offenders []complaint
}

// queuePage lists the campaigns that wait, oldest first, or shows the one that is asked for.
// It does not update itself, since what is approved must be what was looked at.
func (h reviewPages) queuePage(r *request) (err error) {
	page, db := queue{Offenders: r.offenders()}, h.db.WithContext(r.ctx)
	f := promotion.Filter{
		Review: promotion.Review(cmp.Or(r.Get("review"), string(promotion.Pending))), Unfinished: true,
		MerchantID: r.word("merchant_id"), PlatformSaleID: read(&r.form, "platform_sale_id", pageID),
	}
	cursor := func(s submission) string { return fmt.Sprint(s.ID) }
	page.listing, err = pagedBy(r, cursor, func(after string, limit int) (all []submission, err error) {
		found := make([]promotion.Promotion, 1)
		if one := r.Get("campaign"); one != "" {
			found[0], err = h.promotions.Get(db, r.actor(), integer(one))
		} else {
			found, err = h.promotions.List(db, r.actor(), f, database.Page{After: integer(after), Limit: limit})
		}
		all = make([]submission, len(found))
		for i := 0; i < len(found) && err == nil; i++ {
			all[i], err = r.submission(db, found[i])
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return r.show("review", page)
}

func (r *request) submission(db *gorm.DB, p promotion.Promotion) (submission, error) {
	s := submission{Promotion: p, Seen: fmt.Sprintf("%d:%d", p.ID, p.Version), Warnings: r.explain(p.Warnings())}
	s.Facts = underHeading(r.Lang.describe(p.Terms, r.Zone))
	approved, err := lastApproved(db, p)
	if approved != nil {
		s.WasApproved, s.Edits = true, r.Lang.edits(*approved, p.Terms, r.Zone)
	}
	return s, err
}

// lastApproved undoes a campaign's edits, back to the terms that it last had while approved. It gives nil if it never was.
func lastApproved(db *gorm.DB, p promotion.Promotion) (*promotion.Terms, error) {
	var terms fields
	text, err := json.Marshal(p.Terms)
	if err := cmp.Or(err, json.Unmarshal(text, &terms)); err != nil {
		return nil, err
	}
	for page := (database.Page{Newest: true, Limit: pageSize}); ; {
		history, err := events.History(db, events.Subject{PromotionID: p.ID}, page)
		if err != nil || len(history) == 0 {
			return nil, err
		}
		for _, e := range history {
			var then promotion.Promotion
			if err := json.Unmarshal(e.Data, &then); err != nil {
				return nil, err
			}
			if then.Version > p.Version { // which the page does not show
				continue
			}
			if then.Approved() {
				approved, err := decode[promotion.Terms](terms)
				return &approved, err
			}
			terms.undo(e)
		}
		page.After = history[len(history)-1].ID
	}
}

func (h reviewPages) decide(r *request) error {
	d := promotion.Decision{Verdict: promotion.Verdict(r.Get("decision"))}
	for _, seen := range r.Values["id"] {
		id, version, _ := strings.Cut(seen, ":")
		d.Items = append(d.Items, promotion.Reviewed{ID: integer(id), Version: integer(version)})
	}
	if len(d.Items) == 0 {
		return r.refuse(problem.Value("tick the campaigns to decide on"), h.queuePage)
	}
	err := h.db.Write(r.ctx, func(tx *gorm.DB) error {
		_, err := h.promotions.Decide(tx, r.actor(), d)
		return err
	})
	causes := problem.Causes(err)
	for i, c := range causes {
		if c.Code == "version_conflict" {
			causes[i] = problem.Refuse(c.Code, "it has changed since you looked: look again, and tick it again")
			causes[i].PromotionID = c.PromotionID
		}
	}
	if err != nil {
		return r.refuse(cmp.Or(causes.Err(), err), h.queuePage)
	}
	next, notice := r.Here(), r.languages.t("%d campaigns have been approved.", len(d.Items))
	if d.Verdict == promotion.Reject {
		notice = r.languages.t("%d campaigns have been rejected.", len(d.Items))
	}
	if r.Get("campaign") != "" {
		next = campaignPath(d.Items[0].ID)
	}
	return r.done(outcome{Next: next, Notice: notice})
}
