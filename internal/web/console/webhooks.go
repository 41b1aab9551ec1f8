package console

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/problem"
)

// webhookPages are those of webhooks.
type webhookPages struct {
	webhooks *webhook.Service
}

// EventTypes are those that a webhook's form can have ticked.
func (*form) EventTypes() []events.Type { return events.Types }

// Formats are those that it can choose from.
func (*form) Formats() []string { return codes(webhook.Formats) }

func (r *request) webhookFields() webhook.Fields {
	f := webhook.Fields{URL: new(r.word("url")), Events: []events.Type{}}
	if r.Get("format") != "" {
		f.Format = new(webhook.Format(r.Get("format")))
	}
	if f.Format != nil && *f.Format != webhook.Standard {
		f.Language = new(chat.Language(r.Get("language")))
	}
	if !r.blank("secret") || r.Has("unsigned") { // it is never shown, so a blank keeps it
		f.Secret = new(r.word("secret"))
	}
	for _, what := range r.Values["events"] {
		f.Events = append(f.Events, events.Type(what))
	}
	return f
}

// webhookInputs has the events in the order of the form.
func webhookInputs(w webhook.Webhook) url.Values {
	in := url.Values{"url": {w.URL}, "events": nil, "format": {string(w.Format)}}
	if w.Language != "" {
		in.Set("language", string(w.Language))
	}
	for _, what := range events.Types {
		if slices.Contains(w.Events, what) {
			in.Add("events", string(what))
		}
	}
	return in
}

func (h webhookPages) webhooksPage(r *request) (err error) {
	var page struct {
		listing[webhook.Webhook]
		Failing map[int64]string
	}
	page.listing, err = paged(r, func(w webhook.Webhook) int64 { return w.ID }, func(p database.Page) ([]webhook.Webhook, error) {
		return h.webhooks.List(r.ctx, p)
	})
	if err != nil {
		return err
	}
	if page.Failing, err = h.webhooks.Failing(r.ctx); err != nil {
		return err
	}
	r.fill(url.Values{"language": {r.Lang.Tag}})
	return r.show("webhooks", page)
}

func (h webhookPages) createWebhook(r *request) error {
	hook, err := h.webhooks.Create(r.ctx, r.webhookFields())
	if err == nil && hook.Secret == "" {
		return r.finish(err, fmt.Sprint("/webhooks/", hook.ID), "saved", h.webhooksPage)
	}
	return r.reveal(err, "/webhooks", secret{address(hook.URL), hook.Secret}, h.webhooksPage)
}

// replay is one that waits to be confirmed.
type replay struct {
	Since  instant.Time
	Count  int
	OrMore bool
}

func (h webhookPages) webhookPage(r *request) error { return h.showWebhook(r, nil) }

func (h webhookPages) showWebhook(r *request, asked *replay) (err error) {
	page := struct {
		webhook.Webhook
		Deliveries listing[webhook.Delivery]
		Replay     *replay
		Open       bool
		Failure    string
	}{Replay: asked, Open: r.filled}
	if page.Webhook, err = h.webhooks.Get(r.ctx, r.id()); err != nil {
		return err
	}
	failing, err := h.webhooks.Failing(r.ctx)
	if err != nil {
		return err
	}
	page.Failure = failing[page.ID]
	r.filled = r.Has("url") // as the page has another form
	r.fillToEdit(webhookInputs(page.Webhook))
	page.Deliveries, err = paged(r, func(d webhook.Delivery) int64 { return d.ID }, func(p database.Page) ([]webhook.Delivery, error) {
		return h.webhooks.Deliveries(r.ctx, page.ID, webhook.Status(r.Get("status")), p)
	})
	if err != nil {
		return err
	}
	return r.show("webhook", page)
}

func (r *request) webhookPath() string { return fmt.Sprint("/webhooks/", r.id()) }

func (h webhookPages) editWebhook(r *request) error {
	if !r.settle() {
		return h.webhookPage(r)
	}
	_, err := h.webhooks.EditIf(r.ctx, r.id(), r.webhookFields(), func(w webhook.Webhook) error { return r.unchanged("url", webhookInputs(w)) })
	return r.finish(err, r.webhookPath(), "saved", h.webhookPage)
}

// replayWebhook first tells how many events that is.
func (h webhookPages) replayWebhook(r *request) error {
	r.require("since")
	since := r.localTime("since")
	if len(r.causes) > 0 {
		return h.webhookPage(r)
	}
	if r.Has("confirm") && integer(r.Get("confirm")) == int64(since) {
		_, err := h.webhooks.Replay(r.ctx, r.id(), since)
		return r.finish(err, r.webhookPath(), "replay", h.webhookPage)
	}
	count, err := h.webhooks.CountReplay(r.ctx, r.id(), since)
	if err == nil && count == 0 {
		err = problem.Field("since", "is after the last event of this webhook, so nothing would be sent")
	}
	if err != nil {
		return r.refuse(err, h.webhookPage)
	}
	return h.showWebhook(r, &replay{since, count, count == webhook.MostCounted})
}

func (h webhookPages) test(r *request) error {
	_, err := h.webhooks.Test(r.ctx, r.id())
	return r.finish(err, r.webhookPath(), "tested", h.webhookPage)
}

func (h webhookPages) resend(r *request) error {
	_, err := h.webhooks.Resend(r.ctx, r.id(), integer(r.Get("delivery")))
	return r.stay(err, "resent")
}

func (h webhookPages) deleteWebhook(r *request) error {
	return r.finish(h.webhooks.Delete(r.ctx, r.id()), "/webhooks", "delete", h.webhooksPage)
}

func (h webhookPages) rotate(r *request) error {
	hook, err := h.webhooks.Rotate(r.ctx, r.id())
	return r.reveal(err, r.webhookPath(), secret{address(hook.URL), hook.Secret}, h.webhookPage)
}

func (h webhookPages) switchWebhook(r *request) error {
	_, err := h.webhooks.Edit(r.ctx, r.id(), webhook.Fields{Disabled: new(r.Get("disabled") == "true")})
	return r.finish(err, r.webhookPath(), "saved", h.webhookPage)
}
