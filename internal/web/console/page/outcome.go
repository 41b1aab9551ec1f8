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
	// Next is the address of the page that follows.
	Next string
	At   instant.Time
	// Message says what happened. If State is set, the message is shown only while the page has that State.
	Message translations
	State   string
	Refused bool
	Secret  secret
	// Contents is a digest of what was sent, which identifies a double click.
	Contents string
	// Repeated is set if the form had acted before, and so did nothing.
	Repeated *receipt
	// Mark is set if the form only asked for a page to be drawn again. Typed then fills in that page's forms.
	Mark  string
	Typed url.Values
}

// secret is shown once, on the page after the form that made it.
type secret struct{ Of, Value string }

const (
	messageLife = instant.Minute
	outcomeLife = 10 * instant.Minute
)

func withOutcome(page, reference string) string {
	if strings.Contains(page, "?") {
		return page + "&done=" + reference
	}
	return page + "?done=" + reference
}

// outcomes returns the claim that holds an outcome. Its key includes the sign-in, so a reference is of no use to anyone else.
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

// outcomeOf returns the outcome that a reference finds, or an empty one if it has expired.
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
	if r.Previous, err = outcomeOf(r, r.Get("done")); err != nil || !r.Reloadable() || r.Previous.Mark == "" {
		return err
	}
	r.Mark, r.Filled = r.Previous.Mark, len(r.Previous.Typed) > 0
	maps.Copy(r.Values, r.Previous.Typed)
	r.Sent, err = lastReceipt(r, r.Mark).Reply(r.Ctx)
	return err
}

// Message says what the form that led here did, for as long as that is still true.
func (r *Request) Message() string {
	if o := r.Previous; r.Sent == nil && r.Now < o.At+messageLife && (o.State == "" || o.State == r.State) {
		return o.Message[r.Lang.Tag]
	}
	return ""
}

// NewFormValues returns the first values of a form that replaces one that was sent.
// If the sent form broke off, they are all that had been typed into it.
func (r *submission) NewFormValues() string {
	if r.Sent.BrokeOff {
		return r.Previous.Typed.Encode()
	}
	return r.Subject.Encode()
}

// BackTo leads to a page as it was left: with its mark, what had been typed, and any secret that it showed.
func (r *Request) BackTo(page string) error {
	return r.Done(Outcome{Next: page, Mark: r.Mark, Typed: r.Typed(), Secret: r.Previous.Secret})
}

// Done ends a form's handler. The console stores the outcome, and redirects to its page.
func (r *submission) Done(o Outcome) error {
	r.result = &o
	return nil
}

// Finish ends a form's handler. With no error, it leads to the page next, which shows the term "done."+done.
// With a refusal, it calls again to show the form once more.
func (r *Request) Finish(err error, next, done string, again Handler) error {
	if err != nil {
		return r.Refuse(err, again)
	}
	return r.Done(Outcome{Next: next, Message: r.Languages.each(func(l *Language) string { return l.Term("done.", done) }), State: r.State})
}

// FinishHere is Finish for a button that can be on any page. It leads back to that page, also after a refusal.
func (r *Request) FinishHere(err error, done string) error {
	if causes := problem.Causes(err); causes != nil {
		return r.Done(Outcome{Next: r.Here(), Message: r.Languages.each(func(l *Language) string { return capitalize(l.words(causes[0])) }), Refused: true})
	}
	return r.Finish(err, r.Here(), done, nil)
}

// FinishWithSecret is Finish for a change that makes a secret, which the next page shows once.
func (r *Request) FinishWithSecret(err error, next, of, value string, again Handler) error {
	if err != nil {
		return r.Refuse(err, again)
	}
	return r.Done(Outcome{Next: next, Secret: secret{of, value}})
}
