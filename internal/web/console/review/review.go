// Package review serves the page on which ops approve and reject campaigns.
package review

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/orders"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/reports"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/campaigns"
	"github.com/pintuan/pintuan/internal/web/console/history"
	"github.com/pintuan/pintuan/internal/web/console/page"
	"github.com/pintuan/pintuan/internal/web/limits"
	"github.com/pintuan/pintuan/promotion"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Watchers.GET("/review", h.queuePage)
	site.Operators.Limit(limits.Edit).POST("/review", h.decide)
	site.AddFuncs(template.FuncMap{"share": priceShare})
}

// submission is a campaign as its reviewer sees it.
type submission struct {
	promotion.Promotion
	// Seen is the value of its checkbox, which holds its id and this version.
	Seen  string
	Facts []history.Fact
	// Edits are what has changed since it was last approved, if it ever was.
	Edits       []history.Edit
	WasApproved bool
	Warnings    []page.Complaint
	Background  reports.Background
	// SinceRejection is what has changed since its last rejection, if it had one.
	SinceRejection []history.Edit
}

type queue struct {
	page.Listing[submission]
	// Blockers are the ticked campaigns for which a decision was refused.
	Blockers  []page.Complaint
	Rejecting *rejecting
}

// rejecting is a rejection that waits to be confirmed, because its campaigns have unfinished orders.
type rejecting struct {
	AtStake orders.Cancellation
	// Seen is the value that confirms it for these same campaigns.
	Seen string
}

// queuePage lists the campaigns that wait for review, oldest first, or shows the one that is asked for.
// The page does not update itself, since ops must approve the version that they looked at.
func (h pages) queuePage(r *page.Request) error { return h.showQueue(r, nil) }

func (h pages) showQueue(r *page.Request, unconfirmed *rejecting) (err error) {
	data, db := queue{Blockers: r.TakeBlockers(), Rejecting: unconfirmed}, h.DB.WithContext(r.Ctx)
	f := promotion.Filter{
		Review: promotion.Review(cmp.Or(r.Get("review"), string(promotion.Pending))), Unfinished: true,
		MerchantID: r.Spelled("merchant_id"), PlatformSaleID: page.Read(r.Form, "platform_sale_id", page.ParseID),
	}
	cursor := func(s submission) string { return fmt.Sprint(s.ID) }
	data.Listing, err = page.PagedBy(r, cursor, func(after string, limit int) (all []submission, err error) {
		found := make([]promotion.Promotion, 1)
		if one := r.Get("campaign"); one != "" {
			found[0], err = h.Promotions.Get(db, r.Actor(), page.Integer(one))
		} else {
			found, err = h.Promotions.List(db, r.Actor(), f, database.Page{After: page.Integer(after), Limit: limit})
		}
		all = make([]submission, len(found))
		for i := 0; i < len(found) && err == nil; i++ {
			all[i], err = readSubmission(r, db, found[i])
			if err == nil {
				err = h.addBackground(r, &all[i])
			}
		}
		return all, err
	})
	if err != nil {
		return err
	}
	return r.Show("review", data)
}

func readSubmission(r *page.Request, db *gorm.DB, p promotion.Promotion) (submission, error) {
	s := submission{Promotion: p, Seen: fmt.Sprintf("%d:%d", p.ID, p.Version), Warnings: r.Explain(p.Warnings())}
	s.Facts = history.UnderHeading(r.Lang, history.Describe(r.Lang, p.Terms, r.Zone), false)
	approved, err := history.LastApproved(db, p)
	if approved != nil {
		s.WasApproved, s.Edits = true, history.Edits(r.Lang, *approved, p.Terms, r.Zone)
	}
	return s, err
}

func (h pages) addBackground(r *page.Request, s *submission) (err error) {
	if s.Background, err = h.Reports.Background(r.Ctx, s.Promotion); err == nil && s.Background.LastRejection != nil {
		s.SinceRejection, err = history.EditsUpTo(r.Lang, s.Promotion, s.Background.LastRejection.Changes, r.Zone)
	}
	return err
}

// errUnconfirmed rolls back a rejection that would succeed, but has yet to be confirmed.
var errUnconfirmed = errors.New("the rejection has not been confirmed")

// toConfirm returns what ops must see before a decision is made, or nil if that is nothing.
func (h pages) toConfirm(r *page.Request, d promotion.Decision) (*rejecting, error) {
	seen := page.Digest(r.Values["id"]...)
	if d.Verdict != promotion.Reject || r.Get("confirmed") == seen || len(d.Items) > page.MaxLimit {
		return nil, nil
	}
	ids := make([]int64, len(d.Items))
	for i, item := range d.Items {
		ids[i] = item.ID
	}
	atStake, err := h.Reports.AtStakeInCampaigns(r.Ctx, ids...)
	if err != nil || atStake.Orders == 0 {
		return nil, err
	}
	return &rejecting{atStake, seen}, nil
}

func (h pages) decide(r *page.Request) error {
	d := promotion.Decision{Verdict: promotion.Verdict(r.Get("decision"))}
	for _, seen := range r.Values["id"] {
		id, version, _ := strings.Cut(seen, ":")
		d.Items = append(d.Items, promotion.Reviewed{ID: page.Integer(id), Version: page.Integer(version)})
	}
	if len(d.Items) == 0 {
		return r.Refuse(problem.Value("tick the campaigns to decide on"), h.queuePage)
	}
	unconfirmed, err := h.toConfirm(r, d)
	if err != nil {
		return err
	}
	err = h.DB.Write(r.Ctx, func(tx *gorm.DB) error {
		if _, err := h.Promotions.Decide(tx, r.Actor(), d); err != nil || unconfirmed == nil {
			return err
		}
		return errUnconfirmed
	})
	if errors.Is(err, errUnconfirmed) {
		return h.showQueue(r, unconfirmed)
	}
	causes := problem.Causes(err)
	for i, c := range causes {
		if c.Code == "version_conflict" {
			causes[i] = problem.Refuse(c.Code, "it has changed since you looked: look again, and tick it again")
			causes[i].PromotionID = c.PromotionID
		}
	}
	if err != nil {
		return r.Refuse(cmp.Or(causes.Err(), err), h.queuePage)
	}
	next, message := r.Here(), r.Languages.T("%d campaigns have been approved.", len(d.Items))
	if d.Verdict == promotion.Reject {
		message = r.Languages.T("%d campaigns have been rejected.", len(d.Items))
	}
	if r.Get("campaign") != "" {
		next = campaigns.Path(d.Items[0].ID)
	}
	return r.Done(page.Outcome{Next: next, Message: message})
}

// priceShare formats a price as a percentage of its list price. It rounds up, as the check of max_price_percent does.
func priceShare(g promotion.Goods) string {
	return strconv.FormatInt((100*g.Price+g.ListPrice-1)/max(g.ListPrice, 1), 10) + "%"
}
