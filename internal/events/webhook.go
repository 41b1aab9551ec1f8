package events

import (
	"encoding/json"

	"github.com/pintuan/pintuan/internal/instant"
)

// Webhook is what an event says of a webhook that is failing, or has recovered.
type Webhook struct {
	ID int64 `json:"id"`
	// Host is all that is told of the URL, since the rest may hold a secret.
	Host         string       `json:"host"`
	Format       string       `json:"format"`
	Disabled     bool         `json:"disabled"`
	Error        string       `json:"error,omitempty"`
	FailingSince instant.Time `json:"failing_since"`
}

// Webhook returns the one that an event is about. It has no id if the event is of another type.
func (e Event) Webhook() (w Webhook) {
	if e.Type == WebhookFailing || e.Type == WebhookRecovered {
		_ = json.Unmarshal(e.Data, &w) // what cannot be read names none
	}
	return w
}
