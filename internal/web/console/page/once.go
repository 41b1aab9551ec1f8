package page

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pintuan/pintuan/internal/auth"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web/idempotency"
)

// A form acts once. A page gets a random mark when it is opened, and keeps it however often it is drawn
// again: after a refusal, a preview, a sign-in, a change of language, a reload or Back. The mark and
// a form's action name that form, whatever is typed into it and whoever sends it.

// Submission is what the console knows about the sending of a form: this request's, and the one that led to this page.
type Submission struct {
	// Before is the outcome that has led here, and result this request's own.
	Before Outcome
	result *Outcome
	// Mark is for the forms of the page that is drawn. It is sentMark, which came with the form, unless they are new ones.
	Mark, sentMark string
	// Sent is set if a form with that mark has acted.
	Sent *receipt
	// Subject is what a form is about, where its address does not say.
	Subject url.Values
	// claimed is set once no twin of its form can act, and brokeOff if nobody knows whether the form has.
	claimed, brokeOff bool
	// State is that of what the page shows, for a notice to be held against.
	State string
}

// receipt is what is kept of a form that has acted. It holds no secret, since it outlasts the sign-in.
type receipt struct {
	Action string // the form's
	At     instant.Time
	// Notice says what it did, and Next is the page that shows that.
	Notice translations
	Next   string
	// Reference finds its outcome, while that is kept.
	Reference string
	// BrokeOff is set if nobody knows whether it was done.
	BrokeOff bool
}

// Result is the address of what the form did, with any secret that it made.
func (first receipt) Result() string { return withOutcome(first.Next, first.Reference) }

const (
	receiptLife = 90 * Day
	// doubleClick is how soon the very same form may come again, and be answered like the first.
	doubleClick = 10 * instant.Second
	keepTimeout = 5 * time.Second
)

var formPattern = regexp.MustCompile(`<form [^>]*method="post"[^>]*`)

// markForms gives every form of a page the mark, and the page to come back to.
// It also keeps a browser from putting old text into a form of a newer version, or ticks on
// other rows. The script brings both back, along with the version that they belong to.
func (r *Request) markForms(page []byte) []byte {
	if r.Sent != nil {
		page = disableForms(page, r.Sent.Action)
	}
	marks := fmt.Sprintf(` autocomplete="off"><input type="hidden" name="once" value="%s"><input type="hidden" name="page" value="%s"`,
		html.EscapeString(r.Mark), html.EscapeString(r.Here()))
	return formPattern.ReplaceAllFunc(page, func(tag []byte) []byte { return slices.Concat(tag, []byte(marks)) })
}

// disableForms disables the buttons of a page's forms that have an action.
func disableForms(page []byte, action string) []byte {
	parts := bytes.SplitAfter(page, []byte("</form>"))
	for i, part := range parts {
		if at := formPattern.FindIndex(part); at != nil && strings.Contains(html.UnescapeString(string(part[at[0]:at[1]])), `action="`+action+`"`) {
			parts[i] = slices.Concat(part[:at[1]], bytes.ReplaceAll(part[at[1]:], []byte("<button"), []byte("<button disabled")))
		}
	}
	return bytes.Join(parts, nil)
}

func Digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// reference stands for the form that is being sent, and can be put in an address.
func (r *Request) reference() string { return Digest(r.sentMark, r.HTTP.URL.RequestURI()) }

// receiptOf is the claim on the form that is being sent.
func receiptOf(r *Request) idempotency.Claim[receipt] {
	return idempotency.Claim[receipt]{DB: r.services.DB, Key: "form " + r.sentMark + " " + r.HTTP.URL.RequestURI(), Life: receiptLife}
}

// lastReceipt is that of the form that has acted last, of all that have a mark.
func lastReceipt(r *Request, mark string) idempotency.Claim[receipt] {
	return idempotency.Claim[receipt]{DB: r.services.DB, Key: "page " + mark, Life: receiptLife}
}

// serveOnce serves a form once, however often it is sent. Those that anyone may send do no harm twice.
func (g Group) serveOnce(r *Request, serve Handler) error {
	// A browser hangs up on the first of two clicks.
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
	r.brokeOff = err != nil && problem.Causes(err) == nil // as when the reply to a commit is lost
	if r.result != nil {
		r.result.Contents = contents
	}
	return conclude(r, err)
}

// answerAgain leads a form that has acted to where it led then, and says that it has not acted again.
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
	case o.Secret.Value == "": // which must not outstay its time
		o.At = 0
	}
	return conclude(r, r.Done(Outcome{Next: first.Next, At: o.At, Secret: o.Secret, Repeated: &first}))
}

// conclude keeps what came of a form, and leads on.
func conclude(r *Request, err error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Ctx), keepTimeout)
	defer cancel()
	// A twin waits for the receipt, and then reads the outcome, so that comes first.
	if unkept := errors.Join(keepOutcome(ctx, r), keepReceipt(ctx, r)); unkept != nil {
		r.services.Log.Warn("a form's outcome is not kept", "route", r.HTTP.Pattern, "error", unkept)
	}
	if err != nil || r.result == nil || r.streaming {
		return err
	}
	return r.Redirect(withOutcome(r.result.Next, r.reference()))
}

// keepReceipt ends the claim on a form. One that has not acted may be sent again.
func keepReceipt(ctx context.Context, r *Request) error {
	kept := receipt{Action: r.HTTP.URL.RequestURI(), At: instant.Of(r.services.Engine.Now()), Reference: r.reference(), BrokeOff: r.brokeOff}
	switch o := r.result; {
	case !r.claimed:
		return nil
	case r.brokeOff:
	case o == nil, o.Refused, o.Mark != "":
		return receiptOf(r).Release(ctx)
	default:
		kept.Notice, kept.Next = o.Notice, o.Next
	}
	return errors.Join(lastReceipt(r, r.sentMark).Keep(ctx, kept.At, kept), receiptOf(r).Keep(ctx, kept.At, kept))
}
