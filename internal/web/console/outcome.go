package console

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"net/url"
	"strings"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/idempotency"
)

// outcome is what came of sending a form. It is kept for the page that follows.
type outcome struct {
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
func (c *console) outcomes(r *request, reference string) idempotency.Claim[outcome] {
	return idempotency.Claim[outcome]{DB: c.db, Key: "outcome " + r.signIn + " " + reference, Life: outcomeLife}
}

func (c *console) keepOutcome(ctx context.Context, r *request) error {
	if r.result == nil {
		return nil
	}
	r.result.At = cmp.Or(r.result.At, instant.Of(c.now()))
	return c.outcomes(r, r.reference()).Keep(ctx, r.result.At, *r.result)
}

// outcomeOf returns the one that a reference finds, or an empty one.
func (c *console) outcomeOf(r *request, reference string) (outcome, error) {
	o, err := c.outcomes(r, reference).Reply(r.ctx)
	if o == nil || r.Now >= o.At+outcomeLife {
		return outcome{}, err
	}
	return *o, err
}

// recall gives a page the outcome that has led to it. A page that is drawn again gets its mark
// back, with what was typed, and learns whether one of its forms has acted.
func (c *console) recall(r *request) (err error) {
	if !r.Has("done") {
		return nil
	}
	if r.Before, err = c.outcomeOf(r, r.Get("done")); err != nil || !r.Fresh() || r.Before.Mark == "" {
		return err
	}
	r.Mark, r.filled = r.Before.Mark, len(r.Before.Typed) > 0
	maps.Copy(r.Values, r.Before.Typed)
	r.Sent, err = c.lastReceipt(r.Mark).Reply(r.ctx)
	return err
}

// Notice says what the form that led here did, for as long as that holds.
func (r *request) Notice() string {
	if o := r.Before; r.Sent == nil && r.Now < o.At+noticeLife && (o.State == "" || o.State == r.state) {
		return o.Notice[r.Lang.Tag]
	}
	return ""
}

// typed is what the form holds that is worth carrying to another page.
func (r *request) typed() url.Values {
	typed := maps.Clone(r.http.PostForm)
	if typed.Has("typed") { // by the script, from all of a page's forms
		typed, _ = url.ParseQuery(typed.Get("typed")) // which keeps what it can read
	}
	maps.DeleteFunc(typed, func(name string, _ []string) bool {
		return name == "once" || name == "page" || strings.Contains(name, "password")
	})
	return typed
}

// Afresh is what a new form starts with, in place of one that has been sent. If that broke off, nothing need be typed again.
func (r *request) Afresh() string {
	if r.Sent.BrokeOff {
		return r.Before.Typed.Encode()
	}
	return r.subject.Encode()
}

// backTo leads to a page as it was left: with its mark, what had been typed, and any secret that it showed.
func (r *request) backTo(page string) error {
	return r.done(outcome{Next: page, Mark: r.Mark, Typed: r.typed(), Secret: r.Before.Secret})
}

// comeBack draws a page again for the script, or with a new mark for a person who means to act once more.
func (r *request) comeBack() error {
	if r.Has("afresh") {
		r.Mark = rand.Text()
	}
	return r.backTo(r.next())
}

// done ends a change: on to the next page, with word of it.
func (r *request) done(o outcome) error {
	r.result = &o
	return nil
}

// finish is done, or else back to the form with the causes of a refusal.
func (r *request) finish(err error, next, done string, again handler) error {
	if err != nil {
		return r.refuse(err, again)
	}
	return r.done(outcome{Next: next, Notice: r.languages.each(func(l *language) string { return l.term("done.", done) }), State: r.state})
}

// stay ends a change that a button of any page can ask for, on that page.
func (r *request) stay(err error, done string) error {
	if causes := problem.Causes(err); causes != nil {
		return r.done(outcome{Next: r.Here(), Notice: r.languages.each(func(l *language) string { return capital(l.words(causes[0])) }), Refused: true})
	}
	return r.finish(err, r.Here(), done, nil)
}
