// Package webhooks serves the pages of webhooks and their deliveries.
package webhooks

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/parse"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/console/page"
)

type pages struct{ web.Services }

func Routes(site *page.Site, s web.Services) {
	h := pages{s}
	site.Admins.GET("/webhooks", h.webhooksPage)
	site.Admins.POST("/webhooks", h.createWebhook)
	site.Admins.GET("/webhooks/{id}", h.webhookPage)
	site.Admins.POST("/webhooks/{id}", h.editWebhook)
	site.Admins.POST("/webhooks/{id}/replay", h.replayWebhook)
	site.Admins.POST("/webhooks/{id}/rotate", h.rotate)
	site.Admins.POST("/webhooks/{id}/switch", h.switchWebhook)
	site.Admins.POST("/webhooks/{id}/test", h.test)
	site.Admins.POST("/webhooks/{id}/resend", h.resend)
	site.Admins.POST("/webhooks/{id}/delete", h.deleteWebhook)
	site.AddFuncs(template.FuncMap{"formats": func() []string { return page.Codes(webhook.Formats) }, "eventTypes": func() []events.Type { return events.Types }})
}

func webhookFields(r *page.Request) webhook.Fields {
	f := webhook.Fields{URL: new(r.Trimmed("url")), Events: []events.Type{}, Concurrency: new(page.Read(r.Form, "concurrency", parse.Count))}
	if r.Get("format") != "" {
		f.Format = new(webhook.Format(r.Get("format")))
	}
	if f.Format != nil && *f.Format != webhook.Standard {
		f.Language = new(chat.Language(r.Get("language")))
	}
	if !r.Blank("secret") || r.Has("unsigned") { // The secret is never shown, so a blank keeps it.
		f.Secret = new(r.Trimmed("secret"))
	}
	for _, what := range r.Values["events"] {
		f.Events = append(f.Events, events.Type(what))
	}
	return f
}

// webhookInputs returns the form's values. It puts the events in the form's order, so that a merge can compare them.
func webhookInputs(w webhook.Webhook) url.Values {
	in := url.Values{"url": {w.URL}, "events": nil, "format": {string(w.Format)}}
	if w.Language != "" {
		in.Set("language", string(w.Language))
	} else {
		in.Set("concurrency", page.Optional(w.Concurrency))
	}
	for _, what := range events.Types {
		if slices.Contains(w.Events, what) {
			in.Add("events", string(what))
		}
	}
	return in
}

func (h pages) webhooksPage(r *page.Request) (err error) {
	var data struct {
		page.Listing[webhook.Webhook]
		Failing map[int64]string
	}
	data.Listing, err = page.Paged(r, func(w webhook.Webhook) int64 { return w.ID }, func(p database.Page) ([]webhook.Webhook, error) {
		return h.Webhooks.List(r.Ctx, p)
	})
	if err != nil {
		return err
	}
	if data.Failing, err = h.Webhooks.Failing(r.Ctx); err != nil {
		return err
	}
	r.Fill(url.Values{"language": {r.Lang.Tag}})
	return r.Show("webhooks", data)
}

func (h pages) createWebhook(r *page.Request) error {
	fields := webhookFields(r)
	if len(r.Causes) > 0 {
		return h.webhooksPage(r)
	}
	hook, err := h.Webhooks.Create(r.Ctx, fields)
	if err == nil && hook.Secret == "" {
		return r.Finish(err, fmt.Sprint("/webhooks/", hook.ID), "saved", h.webhooksPage)
	}
	return r.FinishWithSecret(err, "/webhooks", page.Redacted(hook.URL), hook.Secret, h.webhooksPage)
}

// replay is a replay that waits to be confirmed.
type replay struct {
	Since  instant.Time
	Count  int
	OrMore bool
}

func (h pages) webhookPage(r *page.Request) error { return h.showWebhook(r, nil) }

func (h pages) showWebhook(r *page.Request, asked *replay) (err error) {
	data := struct {
		webhook.Webhook
		Deliveries page.Listing[webhook.Delivery]
		Replay     *replay
		Open       bool
		Failure    string
	}{Replay: asked, Open: r.Filled}
	if data.Webhook, err = h.Webhooks.Get(r.Ctx, r.ID()); err != nil {
		return err
	}
	failing, err := h.Webhooks.Failing(r.Ctx)
	if err != nil {
		return err
	}
	data.Failure = failing[data.ID]
	r.Filled = r.Has("url") // The page has other forms, which do not fill in this one.
	r.FillToEdit(webhookInputs(data.Webhook))
	data.Deliveries, err = page.Paged(r, func(d webhook.Delivery) int64 { return d.ID }, func(p database.Page) ([]webhook.Delivery, error) {
		return h.Webhooks.Deliveries(r.Ctx, data.ID, webhook.Status(r.Get("status")), p)
	})
	if err != nil {
		return err
	}
	return r.Show("webhook", data)
}

func webhookPath(r *page.Request) string { return fmt.Sprint("/webhooks/", r.ID()) }

func (h pages) editWebhook(r *page.Request) error {
	if !r.ApplyChoices() {
		return h.webhookPage(r)
	}
	_, err := h.Webhooks.EditIf(r.Ctx, r.ID(), webhookFields(r), func(w webhook.Webhook) error { return r.CheckUnchanged("url", webhookInputs(w)) })
	return r.Finish(err, webhookPath(r), "saved", h.webhookPage)
}

// replayWebhook first says how many events would be sent, and sends them once that is confirmed.
func (h pages) replayWebhook(r *page.Request) error {
	r.Require("since")
	since := r.LocalTime("since")
	if len(r.Causes) > 0 {
		return h.webhookPage(r)
	}
	if r.Has("confirm") && page.Integer(r.Get("confirm")) == int64(since) {
		_, err := h.Webhooks.Replay(r.Ctx, r.ID(), since)
		return r.Finish(err, webhookPath(r), "replay", h.webhookPage)
	}
	count, err := h.Webhooks.CountReplay(r.Ctx, r.ID(), since)
	if err == nil && count == 0 {
		err = problem.Field("since", "is after the last event of this webhook, so nothing would be sent")
	}
	if err != nil {
		return r.Refuse(err, h.webhookPage)
	}
	return h.showWebhook(r, &replay{since, count, count == webhook.MostCounted})
}

func (h pages) test(r *page.Request) error {
	_, err := h.Webhooks.Test(r.Ctx, r.ID())
	return r.Finish(err, webhookPath(r), "tested", h.webhookPage)
}

func (h pages) resend(r *page.Request) error {
	_, err := h.Webhooks.Resend(r.Ctx, r.ID(), page.Integer(r.Get("delivery")))
	return r.FinishHere(err, "resent")
}

func (h pages) deleteWebhook(r *page.Request) error {
	return r.Finish(h.Webhooks.Delete(r.Ctx, r.ID()), "/webhooks", "delete", h.webhooksPage)
}

func (h pages) rotate(r *page.Request) error {
	hook, err := h.Webhooks.Rotate(r.Ctx, r.ID())
	return r.FinishWithSecret(err, webhookPath(r), page.Redacted(hook.URL), hook.Secret, h.webhookPage)
}

func (h pages) switchWebhook(r *page.Request) error {
	_, err := h.Webhooks.Edit(r.Ctx, r.ID(), webhook.Fields{Disabled: new(r.Get("disabled") == "true")})
	return r.Finish(err, webhookPath(r), "saved", h.webhookPage)
}
