package page

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/idempotency"
)

// Outcome is what came of sending a form. It is kept for the page that follows.
type Outcome struct {
	Next string // the page
	At   instant.Time
	// Notice says what happened. With a State, it is shown only while the page is still in that.
	Notice  translations
	State   string
	Refused bool
	Secret  secret
	// Contents is a digest of what was sent, by which a double click is known.
	Contents string
	// Repeated is set if the form had acted before, and so did nothing.
	Repeated *receipt
	// Mark is set if nothing was done but to draw a page again. Typed fills that page's forms in.
	Mark  string
	Typed url.Values
}

// secret is shown once, on the page after the form that made it.
type secret struct{ Of, Value string }

const (
	noticeLife  = instant.Minute
	outcomeLife = 10 * instant.Minute
)

func withOutcome(page, reference string) string {
	if strings.Contains(page, "?") {
		return page + "&done=" + reference
	}
	return page + "?done=" + reference
}

// outcomes ties each to the sign-in, so a reference in an address is of no use to anyone else.
func outcomes(r *Request, reference string) idempotency.Claim[Outcome] {
	return idempotency.Claim[Outcome]{DB: r.services.DB, Key: "outcome " + r.Token + " " + reference, Life: outcomeLife}
}

func keepOutcome(ctx context.Context, r *Request) error {
	if r.result == nil {
		return nil
	}
	r.result.At = cmp.Or(r.result.At, instant.Of(r.services.Engine.Now()))
	return outcomes(r, r.reference()).Keep(ctx, r.result.At, *r.result)
}

// outcomeOf returns the one that a reference finds, or an empty one.
func outcomeOf(r *Request, reference string) (Outcome, error) {
	o, err := outcomes(r, reference).Reply(r.Ctx)
	if o == nil || r.Now >= o.At+outcomeLife {
		return Outcome{}, err
	}
	return *o, err
}

// recall gives a page the outcome that has led to it. A page that is drawn again gets its mark
// back, with what was typed, and learns whether one of its forms has acted.
func recall(r *Request) (err error) {
	if !r.Has("done") {
		return nil
	}
	if r.Before, err = outcomeOf(r, r.Get("done")); err != nil || !r.Fresh() || r.Before.Mark == "" {
		return err
	}
	r.Mark, r.Filled = r.Before.Mark, len(r.Before.Typed) > 0
	maps.Copy(r.Values, r.Before.Typed)
	r.Sent, err = lastReceipt(r, r.Mark).Reply(r.Ctx)
	return err
}

// Notice says what the form that led here did, for as long as that holds.
func (r *Request) Notice() string {
	if o := r.Before; r.Sent == nil && r.Now < o.At+noticeLife && (o.State == "" || o.State == r.State) {
		return o.Notice[r.Lang.Tag]
	}
	return ""
}

// Afresh is what a new form starts with, in place of one that has been sent. If that broke off, nothing need be typed again.
func (r *Submission) Afresh() string {
	if r.Sent.BrokeOff {
		return r.Before.Typed.Encode()
	}
	return r.Subject.Encode()
}

// BackTo leads to a page as it was left: with its mark, what had been typed, and any secret that it showed.
func (r *Request) BackTo(page string) error {
	return r.Done(Outcome{Next: page, Mark: r.Mark, Typed: r.Typed(), Secret: r.Before.Secret})
}

// Done ends a change: on to the next page, with word of it.
func (r *Submission) Done(o Outcome) error {
	r.result = &o
	return nil
}

// Finish is done, or else back to the form with the causes of a refusal.
func (r *Request) Finish(err error, next, done string, again Handler) error {
	if err != nil {
		return r.Refuse(err, again)
	}
	return r.Done(Outcome{Next: next, Notice: r.Languages.each(func(l *Language) string { return l.Term("done.", done) }), State: r.State})
}

// Stay ends a change that a button of any page can ask for, on that page.
func (r *Request) Stay(err error, done string) error {
	if causes := problem.Causes(err); causes != nil {
		return r.Done(Outcome{Next: r.Here(), Notice: r.Languages.each(func(l *Language) string { return capital(l.words(causes[0])) }), Refused: true})
	}
	return r.Finish(err, r.Here(), done, nil)
}

// Reveal is finish for a change that makes a secret.
func (r *Request) Reveal(err error, next, of, value string, again Handler) error {
	if err != nil {
		return r.Refuse(err, again)
	}
	return r.Done(Outcome{Next: next, Secret: secret{of, value}})
}
