package page

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"net/url"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/idempotency"
)

// Each form acts once. A page gets a random mark when it is opened. It keeps that mark whenever it is drawn again:
// after a refusal, a preview, a sign-in, a change of language, a reload or Back. The mark and
// the form's action together identify the form, whatever is typed into it and whoever sends it.

// submission is what a request knows about sent forms: its own form, and the one that led to its page.
type submission struct {
	// Previous is the outcome of the form that led here. result is the outcome of this request's form.
	Previous Outcome
	result   *Outcome
	// sentMark came with the form. Mark goes on the forms of the reply, and is the same unless those are new forms.
	Mark, sentMark string
	// Sent is set if a form with Mark has acted.
	Sent *receipt
	// Subject holds the inputs that say what a form is about, if its address does not.
	Subject url.Values
	// claimed is set once no other request can act on this form. brokeOff is set if nobody knows whether it has acted.
	claimed, brokeOff bool
	// State identifies the state of what the page shows. A message about another state is hidden.
	State string
}

// receipt is what is kept of a form that has acted. It holds no secret, since it outlasts the sign-in.
type receipt struct {
	Action string // the form's action attribute
	At     instant.Time
	// Message says what the form did, and Next is the page that shows the result.
	Message translations
	Next    string
	// Reference finds the form's outcome, until that expires.
	Reference string
	// BrokeOff is set if nobody knows whether it was done.
	BrokeOff bool
}

// Result returns the address of the page that shows what the form did, with any secret that it made.
func (first receipt) Result() string { return withOutcome(first.Next, first.Reference) }

const (
	receiptLife = 90 * Day
	// An identical form that comes again within doubleClick gets the same answer as the first.
	doubleClick = 10 * instant.Second
	keepTimeout = 5 * time.Second
)

// markForms gives each of a page's POST forms the mark, and the page to come back to. It disables the buttons of a form that has acted.
//
// It also turns autocomplete off. Otherwise a browser could put old text into the form of a newer version, or ticks on
// other rows. typed.js brings both back instead, along with the version that they belong to.
func (r *Request) markForms(page string) string {
	marks := fmt.Sprintf(` autocomplete="off"><input type="hidden" name="once" value="%s"><input type="hidden" name="page" value="%s">`,
		html.EscapeString(r.Mark), html.EscapeString(r.Here()))
	parts := strings.SplitAfter(page, "</form>")
	for i, part := range parts {
		before, form, _ := strings.Cut(part, "<form ")
		attributes, body, _ := strings.Cut(form, ">")
		if !strings.Contains(attributes, `method="post"`) {
			continue
		}
		if r.Sent != nil && strings.Contains(html.UnescapeString(attributes), `action="`+r.Sent.Action+`"`) {
			body = strings.ReplaceAll(body, "<button", "<button disabled")
		}
		parts[i] = before + "<form " + attributes + marks + body
	}
	return strings.Join(parts, "")
}

// Digest returns a short hash of some texts.
func Digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// reference identifies the form that is being sent. It is safe to put in an address.
func (r *Request) reference() string { return Digest(r.sentMark, r.HTTP.URL.RequestURI()) }

// receiptOf returns the claim on the form that is being sent.
func receiptOf(r *Request) idempotency.Claim[receipt] {
	return idempotency.Claim[receipt]{DB: r.services.DB, Key: "form " + r.sentMark + " " + r.HTTP.URL.RequestURI(), Life: receiptLife}
}

// lastReceipt returns the claim that holds the latest receipt of any form with this mark.
func lastReceipt(r *Request, mark string) idempotency.Claim[receipt] {
	return idempotency.Claim[receipt]{DB: r.services.DB, Key: "page " + mark, Life: receiptLife}
}

// serveOnce lets a form act once, however often it is sent. Forms that need no sign-in are exempt, since they do no harm twice.
func (g Group) serveOnce(r *Request, serve Handler) error {
	// On a double click the browser hangs up on the first request, which must still finish.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Ctx), g.timeout)
	defer cancel()
	r.Ctx = ctx
	contents := Digest(r.Encode(), string(r.File))
	if g.allows(auth.User{}) {
		return conclude(r, serve(r))
	}
	first, err := receiptOf(r).Take(ctx, r.services.Engine.Now, g.timeout+keepTimeout)
	switch {
	case errors.Is(err, idempotency.ErrBrokenOff):
		r.claimed, r.brokeOff = true, true
		return conclude(r, r.BackTo(r.Here()))
	case err != nil:
		return err
	case first != nil:
		return answerAgain(r, *first, contents)
	}
	r.claimed = true
	err = serve(r)
	r.brokeOff = err != nil && problem.Causes(err) == nil // For example, the reply to a commit was lost.
	if r.result != nil {
		r.result.Contents = contents
	}
	return conclude(r, err)
}

// answerAgain answers a form that has acted before. It leads to the same page as then, and says that nothing more was done.
func answerAgain(r *Request, first receipt, contents string) error {
	if first.BrokeOff {
		return conclude(r, r.BackTo(r.Here()))
	}
	o, err := outcomeOf(r, first.Reference)
	switch {
	case err != nil:
		return err
	case o.Contents == contents && r.Now < o.At+doubleClick:
		return r.Redirect(first.Result())
	case o.Secret.Value == "": // An outcome with a secret keeps its time, so that the secret still expires.
		o.At = 0
	}
	return conclude(r, r.Done(Outcome{Next: first.Next, At: o.At, Secret: o.Secret, Repeated: &first}))
}

// conclude stores a form's outcome and receipt, and redirects to the next page.
func conclude(r *Request, err error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Ctx), keepTimeout)
	defer cancel()
	// A second request for this form waits for the receipt and then reads the outcome, so the outcome is stored first.
	if unkept := errors.Join(keepOutcome(ctx, r), keepReceipt(ctx, r)); unkept != nil {
		r.services.Log.Warn("a form's outcome is not kept", "route", r.HTTP.Pattern, "error", unkept)
	}
	if err != nil || r.result == nil || r.streaming {
		return err
	}
	return r.Redirect(withOutcome(r.result.Next, r.reference()))
}

// keepReceipt ends the claim on a form. A form that has not acted may be sent again.
func keepReceipt(ctx context.Context, r *Request) error {
	kept := receipt{Action: r.HTTP.URL.RequestURI(), At: instant.Of(r.services.Engine.Now()), Reference: r.reference(), BrokeOff: r.brokeOff}
	switch o := r.result; {
	case !r.claimed:
		return nil
	case r.brokeOff:
	case o == nil, o.Refused, o.Mark != "":
		return receiptOf(r).Release(ctx)
	default:
		kept.Message, kept.Next = o.Message, o.Next
	}
	return errors.Join(lastReceipt(r, r.sentMark).Keep(ctx, kept.At, kept), receiptOf(r).Keep(ctx, kept.At, kept))
}
