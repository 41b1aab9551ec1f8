package api

import (
	"context"
	"net/http"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/instant"
	"github.com/pintuan/pintuan/internal/notify/webhook"
	"github.com/pintuan/pintuan/internal/problem"
)

func (s *server) webhookRoutes() {
	handle(s, route{pattern: "POST /webhooks", summary: "Have events sent to a URL", status: http.StatusCreated},
		func(ctx context.Context, in *struct{ Body webhookFields }) (webhook.Webhook, error) {
			return s.Webhooks.Create(ctx, webhook.Fields(in.Body))
		})
	handle(s, route{pattern: "GET /webhooks", summary: "List webhooks"}, listAll(s.Webhooks.List, func(w webhook.Webhook) int64 { return w.ID }))
	handle(s, route{pattern: "GET /webhooks/{id}", summary: "Read a webhook"}, byID(s.Webhooks.Get))
	handle(s, route{pattern: "PATCH /webhooks/{id}", summary: "Edit a webhook"}, s.editWebhook)
	handleDelete(s, route{pattern: "DELETE /webhooks/{id}", summary: "Delete a webhook and its deliveries"},
		func(ctx context.Context, in *ByID) error { return s.Webhooks.Delete(ctx, in.ID) })
	handle(s, route{pattern: "GET /webhooks/{id}/deliveries", summary: "Read a webhook's log"}, s.listDeliveries)
	handle(s, route{pattern: "POST /webhooks/{id}/rotate", summary: "Make a new secret. The old one signs beside it for a day"}, byID(s.Webhooks.Rotate))
	handle(s, route{pattern: "POST /webhooks/{id}/test", summary: "Send a test, whose outcome is then in the log"}, byID(s.Webhooks.Test))
	handle(s, route{pattern: "POST /webhooks/{id}/replay", summary: "Send events again"}, s.replayWebhook)
	handle(s, route{pattern: "GET /webhooks/{id}/replay", summary: "Count the events that a replay would send"}, s.countReplay)
	handle(s, route{pattern: "POST /webhooks/{id}/deliveries/{delivery_id}/resend", summary: "Send one event again"},
		func(ctx context.Context, in *struct {
			ByID
			DeliveryID int64 `path:"delivery_id"`
		}) (webhook.Delivery, error) {
			return s.Webhooks.Resend(ctx, in.ID, in.DeliveryID)
		})
}

// webhookFields needs its own name in the OpenAPI document, where Fields is taken by campaigns.
type webhookFields webhook.Fields

type webhookEdit struct {
	webhook.Fields

	// These fields change nothing. They let a client send back what it has read.
	ID        int64  `json:"id,omitempty" readOnly:"true"`
	CreatedAt string `json:"created_at,omitempty" readOnly:"true"`
	Replaying bool   `json:"replaying,omitempty" readOnly:"true"`
}

func (s *server) editWebhook(ctx context.Context, in *struct {
	ByID
	Body webhookEdit
}) (webhook.Webhook, error) {
	if err := unchanged("id", in.Body.ID, in.ID, "the path names the webhook").Err(); err != nil {
		return webhook.Webhook{}, err
	}
	return s.Webhooks.Edit(ctx, in.ID, in.Body.Fields)
}

func (s *server) listDeliveries(ctx context.Context, in *struct {
	ByID
	Paging
	Status []webhook.Status `query:"status,explode" enum:"PENDING,RETRYING,SUCCEEDED,FAILED"`
}) (list[webhook.Delivery], error) {
	statuses := perValue([]webhook.Status{""}, in.Status, func(status *webhook.Status) *webhook.Status { return status })
	return listedAny(in.Paging, statuses, func(d webhook.Delivery) int64 { return d.ID }, func(status webhook.Status, page database.Page) ([]webhook.Delivery, error) {
		return s.Webhooks.Deliveries(ctx, in.ID, status, page)
	})
}

type replayRequest struct {
	Since *instant.Time `json:"since" doc:"The events that occurred from this time on are sent."`
}

func (s *server) replayWebhook(ctx context.Context, in *struct {
	ByID
	Body replayRequest
}) (webhook.Webhook, error) {
	if in.Body.Since == nil {
		return webhook.Webhook{}, problem.Field("since", "is required")
	}
	return s.Webhooks.Replay(ctx, in.ID, *in.Body.Since)
}

type replayCount struct {
	Events int `json:"events" doc:"Counted up to 100,000."`
}

func (s *server) countReplay(ctx context.Context, in *struct {
	ByID
	Since timeParam `query:"since" required:"true"`
}) (replayCount, error) {
	count, err := s.Webhooks.CountReplay(ctx, in.ID, in.Since.Time)
	return replayCount{count}, err
}
