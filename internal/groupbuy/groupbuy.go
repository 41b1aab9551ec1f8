// Package groupbuy owns teams, orders, payments and refunds.
package groupbuy

import (
	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/trigger"
)

// Service runs the sales of campaigns.
type Service struct{}

// New returns a service that adds its tasks to an engine.
func New(*database.DB, *trigger.TimeTrigger) *Service { return &Service{} }
