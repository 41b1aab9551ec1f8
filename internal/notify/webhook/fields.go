package webhook

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/events"
	"github.com/pintuan/pintuan/internal/notify/chat"
	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

// Format says what a webhook is sent.
type Format string

// Standard webhooks get the events themselves. Every other format names a chat's bot.
const Standard Format = "standard"

// Formats lists every format.
var Formats = []Format{Standard, "dingtalk", "wecom", "feishu", "slack"}

// Fields are what a caller sets on a webhook. A nil field changes nothing.
type Fields struct {
	URL         *string        `json:"url,omitempty" maxLength:"2000" doc:"http or https. Required on creation."`
	Events      []events.Type  `json:"events,omitempty" maxItems:"100" doc:"The types to send. None means all, or for a chat, trouble."`
	Format      *Format        `json:"format,omitempty" enum:"standard,dingtalk,wecom,feishu,slack" doc:"The default is standard. A chat's can change only to another chat's."`
	Language    *chat.Language `json:"language,omitempty" enum:"en,zh" doc:"Of a chat's messages. The default is en."`
	Secret      *string        `json:"secret,omitempty" maxLength:"200" doc:"A DingTalk or Feishu bot's own, if it has one. An empty one removes it."`
	Disabled    *bool          `json:"disabled,omitempty" doc:"While it is, its events wait."`
	Concurrency *int64         `json:"concurrency,omitempty" minimum:"0" maximum:"1000" doc:"Calls at once, on each node. The default is 0, with which it follows how well the receiver answers. Not for a chat."`
}

// fields returns everything that callers have set, for the audit log.
func (r row) fields() *Fields {
	f := Fields{URL: &r.URL, Events: r.Events, Format: &r.Format, Disabled: &r.Disabled}
	if r.bot() != nil {
		f.Language, f.Secret = &r.Language, &r.BotSecret
	} else {
		f.Concurrency = &r.Concurrency
	}
	return &f
}

func (r *row) set(f Fields) error {
	if f.URL != nil && *f.URL != r.shown().URL { // A client may send back the masked URL that it has read.
		r.URL, r.NextCallAt = *f.URL, 0
	}
	r.Disabled, r.Concurrency = *cmp.Or(f.Disabled, &r.Disabled), *cmp.Or(f.Concurrency, &r.Concurrency)
	causes := signed.CheckURL("url", r.URL)
	causes.Range("concurrency", r.Concurrency, 0, MaxConcurrency)
	if f.Events != nil {
		r.Events = []events.Type{}
	}
	for i, what := range f.Events {
		if !slices.Contains(events.Types, what) {
			causes.Add(problem.OneOf(fmt.Sprintf("events[%d]", i), what, events.Types...)...)
		} else if !slices.Contains(r.Events, what) {
			r.Events = append(r.Events, what)
		}
	}
	return append(causes, r.setFormat(f)...).Err()
}

func (r *row) setFormat(f Fields) problem.List {
	was := r.Format
	r.Format, r.Language, r.BotSecret = *cmp.Or(f.Format, &r.Format), *cmp.Or(f.Language, &r.Language), *cmp.Or(f.Secret, &r.BotSecret)
	causes := problem.OneOf("format", r.Format, Formats...)
	if r.ID != 0 && (was == Standard) != (r.Format == Standard) { // A chat's URL is a secret, and a standard webhook's URL is shown.
		causes.Add(problem.Field("format", "cannot change between standard and a chat's: make another webhook"))
	}
	causes.Text("secret", r.BotSecret, 200)
	if r.BotSecret != "" && (r.bot() == nil || !r.bot().Traits().Signs) {
		causes.Add(problem.Field("secret", "goes only with a bot that signs, as DingTalk's and Feishu's do"))
	}
	if r.bot() != nil && r.Concurrency != 0 {
		causes.Add(problem.Field("concurrency", "does not go with a chat, which is sent one message at a time"))
	}
	if r.bot() != nil {
		r.Language = cmp.Or(r.Language, chat.English)
		causes.Add(problem.OneOf("language", r.Language, chat.English, chat.Chinese)...)
	} else if r.Language != "" {
		causes.Add(problem.Field("language", "goes only with a chat's format"))
	}
	return causes
}
