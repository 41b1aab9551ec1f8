package page

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"

	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/promotion"
)

// Request is a browser's request, with the ways to answer it. A template gets it too, with the page's own values in Data.
type Request struct {
	Exchange
	Visitor
	*Form
	Submission

	Ctx context.Context
	Now instant.Time
	// ReturnTo is the page to come back to, if that is not the page that the form came from.
	ReturnTo string
	Data     any

	Languages Languages
	services  *web.Services
}

const (
	htmlType = "text/html; charset=utf-8"
	// afterForm lets Back show the reply to a form. With no copy, a browser offers to send the form again.
	afterForm = "private, no-cache"
)

func Unreadable() problem.Cause {
	return problem.New(problem.Unreadable, "unreadable", "the form could not be read; load the page again")
}

func Integer(s string) int64 {
	n, _ := strconv.ParseInt(s, 10, 64)
	return n
}

func (r *Request) Actor() promotion.Actor {
	return promotion.Actor{Name: r.User.Name, MerchantID: r.User.MerchantID, Reason: r.Get("reason")}
}

func (r *Request) Show(page string, data any) error {
	switch {
	case len(r.Causes) == 0:
		return r.render(http.StatusOK, page, data)
	case r.Causes[0].Code == "too_many_attempts":
		return r.render(http.StatusTooManyRequests, page, data)
	default:
		return r.render(http.StatusUnprocessableEntity, page, data)
	}
}

func (r *Request) render(status int, page string, data any) error {
	r.Data = data
	var body bytes.Buffer
	if err := r.Lang.execute(&body, page, r); err != nil {
		return err
	}
	if !r.streaming {
		if !r.Fresh() {
			r.gin.Header("Cache-Control", afterForm)
		}
		r.gin.Header("Content-Type", htmlType)
		r.gin.Writer.WriteHeader(status)
	}
	_, _ = r.gin.Writer.Write(r.markForms(body.Bytes())) // fails only if the browser has gone
	return nil
}

// fail shows an error on a page of its own. Only a refusal's text is shown.
func (r *Request) fail(err error) {
	status, causes := http.StatusBadRequest, web.Causes(r.gin.Writer, err)
	switch {
	case causes == nil:
		status = http.StatusInternalServerError
		causes.Add(problem.New(problem.Unavailable, "internal", "something went wrong, and is in the log"))
	case causes.Main().Kind == problem.Unavailable:
		status = http.StatusServiceUnavailable
	case causes.Main().Kind == problem.Missing:
		status = http.StatusNotFound
	case causes.Main().Kind == problem.Forbidden:
		status = http.StatusForbidden
	}
	r.Causes = nil
	if err := r.render(status, "failure", r.Explain(causes)); err != nil {
		r.services.Log.Error("page failed", "route", r.HTTP.Pattern, "error", err)
	}
}

// Refuse shows a page again with the causes of err, if that is a refusal. If someone else has changed
// what the form edits, it merges the two first.
func (r *Request) Refuse(err error, again Handler) error {
	if other, ok := errors.AsType[changed](err); ok {
		err = r.mergeWith(other)
	}
	causes := problem.Causes(err)
	if causes == nil {
		return err
	}
	r.AddNew(causes...)
	return again(r)
}

// Here is where to come back to.
func (r *Request) Here() string {
	if !r.Fresh() {
		return cmp.Or(r.ReturnTo, OwnPage(r.Get("page")))
	}
	query := r.HTTP.URL.Query()
	query.Del("done")
	return (&url.URL{Path: r.HTTP.URL.Path, RawQuery: query.Encode()}).RequestURI()
}

func (r *Request) Download(name string, write func(io.Writer, tabular.Format) error) (err error) {
	format := tabular.CSV
	if r.Get("format") == string(tabular.XLSX) {
		format = tabular.XLSX
	}
	r.streaming, err = web.Download(r.gin.Writer, name, format, func(w io.Writer) error { return write(w, format) })
	return err
}

// NotFound is the refusal of an address that has no page.
func NotFound() error { return problem.NotFound("there is no such page") }
