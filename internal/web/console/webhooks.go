package console

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/sheet"
)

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

func (v *visit) webhookFields() webhook.Fields {
	f := webhook.Fields{URL: new(strings.TrimSpace(v.Get("url"))), Events: []events.Type{}}
	for _, what := range v.Values["events"] {
		f.Events = append(f.Events, events.Type(what))
	}
	return f
}

func (v *visit) webhooksPage() error { return v.showWebhooks(secret{}) }

func (v *visit) showWebhooks(s secret) error {
	all, err := paged(v, func(w webhook.Webhook) int64 { return w.ID }, func(p database.Page) ([]webhook.Webhook, error) {
		return v.Webhooks.List(v.ctx, p)
	})
	if err != nil {
		return err
	}
	return v.show("webhooks", secrets[webhook.Webhook]{all, s})
}

func (v *visit) createWebhook() error {
	hook, err := v.Webhooks.Create(v.ctx, v.webhookFields())
	if err != nil {
		return v.refuse(err, v.webhooksPage)
	}
	return v.reveal(secret{hook.URL, hook.Secret}, v.showWebhooks)
}

func (v *visit) webhookPage() (err error) {
	var page struct {
		webhook.Webhook
		Deliveries stretch[webhook.Delivery]
	}
	if page.Webhook, err = v.Webhooks.Get(v.ctx, v.id()); err != nil {
		return err
	}
	if !v.Has("url") {
		v.Set("url", page.URL)
		for _, what := range page.Events {
			v.Add("events", string(what))
		}
	}
	page.Deliveries, err = paged(v, func(d webhook.Delivery) int64 { return d.ID }, func(p database.Page) ([]webhook.Delivery, error) {
		return v.Webhooks.Deliveries(v.ctx, page.ID, webhook.Status(v.Get("status")), p)
	})
	if err != nil {
		return err
	}
	return v.show("webhook", page)
}

func (v *visit) webhookPath() string { return fmt.Sprint("/webhooks/", v.id()) }

func (v *visit) editWebhook() error {
	_, err := v.Webhooks.Edit(v.ctx, v.id(), v.webhookFields())
	return v.finish(err, v.webhookPath(), "saved", v.webhookPage)
}

func (v *visit) replayWebhook() error {
	v.require("since")
	since := read(&v.form, "since", func(text string) (instant.Time, error) { return sheet.ParseTime(text, location(v.Zone)) })
	if len(v.causes) > 0 {
		return v.webhookPage()
	}
	_, err := v.Webhooks.Replay(v.ctx, v.id(), since)
	return v.finish(err, v.webhookPath(), "replay", v.webhookPage)
}

func (v *visit) deleteWebhook() error {
	return v.finish(v.Webhooks.Delete(v.ctx, v.id()), "/webhooks", "delete", v.webhooksPage)
}
