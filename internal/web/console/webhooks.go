package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/sheet/parse"
)

// webhookPages are those of webhooks.
type webhookPages struct {
	webhooks *webhook.Service
}

// subscription is a type of event, and whether the form has it ticked.
type subscription struct {
	Type   events.Type
	Ticked bool
}

// Subscriptions returns the ticks of a webhook's form.
func (f *form) Subscriptions() (all []subscription) {
	for _, what := range events.Types {
		all = append(all, subscription{what, slices.Contains(f.Values["events"], string(what))})
	}
	return all
}

func (r *request) webhookFields() webhook.Fields {
	f := webhook.Fields{URL: new(strings.TrimSpace(r.Get("url"))), Events: []events.Type{}}
	for _, what := range r.Values["events"] {
		f.Events = append(f.Events, events.Type(what))
	}
	return f
}

func (h webhookPages) webhooksPage(r *request) error { return h.showWebhooks(r, secret{}) }

func (h webhookPages) showWebhooks(r *request, s secret) error {
	all, err := paged(r, func(w webhook.Webhook) int64 { return w.ID }, func(p database.Page) ([]webhook.Webhook, error) {
		return h.webhooks.List(r.ctx, p)
	})
	if err != nil {
		return err
	}
	return r.show("webhooks", secrets[webhook.Webhook]{all, s})
}

func (h webhookPages) createWebhook(r *request) error {
	hook, err := h.webhooks.Create(r.ctx, r.webhookFields())
	if err != nil {
		return r.refuse(err, h.webhooksPage)
	}
	return r.reveal(secret{hook.URL, hook.Secret}, h.showWebhooks)
}

func (h webhookPages) webhookPage(r *request) (err error) {
	var page struct {
		webhook.Webhook
		Deliveries listing[webhook.Delivery]
	}
	if page.Webhook, err = h.webhooks.Get(r.ctx, r.id()); err != nil {
		return err
	}
	if !r.Has("url") {
		r.Set("url", page.URL)
		for _, what := range page.Events {
			r.Add("events", string(what))
		}
	}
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
	_, err := h.webhooks.Edit(r.ctx, r.id(), r.webhookFields())
	return r.finish(err, r.webhookPath(), "saved", h.webhookPage)
}

func (h webhookPages) replayWebhook(r *request) error {
	r.require("since")
	since := read(&r.form, "since", func(text string) (instant.Time, error) { return parse.Time(text, location(r.Zone)) })
	if len(r.causes) > 0 {
		return h.webhookPage(r)
	}
	_, err := h.webhooks.Replay(r.ctx, r.id(), since)
	return r.finish(err, r.webhookPath(), "replay", h.webhookPage)
}

func (h webhookPages) deleteWebhook(r *request) error {
	return r.finish(h.webhooks.Delete(r.ctx, r.id()), "/webhooks", "delete", h.webhooksPage)
}
