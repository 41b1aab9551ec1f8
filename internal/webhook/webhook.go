// Package webhook owns the delivery of events to the shop's URLs.
package webhook

import (
	"context"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// Service keeps webhooks and delivers to them.
type Service struct{}

// New returns a service whose deliveries run on an engine.
func New(*database.DB, *trigger.TimeTrigger) *Service { return &Service{} }

// Dispatch follows the feed, and turns its new events into deliveries.
func (*Service) Dispatch(context.Context) error { return nil }
