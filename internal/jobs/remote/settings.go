package remote

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pintuan/pintuan/internal/notify/signed"
	"github.com/pintuan/pintuan/internal/problem"
)

// The upper limits of the settings.
const (
	MaxTimeoutSeconds = 86400
	MaxAttempts       = 100
	maxConcurrency    = 1000
)

// Completion says how an instance gives a call's result.
type Completion string

// With ByReply, the reply is the result. With ByCallback, the reply only accepts the call.
const (
	ByReply    Completion = "reply"
	ByCallback Completion = "callback"
)

// Settings are what an admin sets on a remote executor. A zero field means its default.
type Settings struct {
	URLs           []string   `json:"urls,omitzero" gorm:"column:urls;serializer:json" maxItems:"100" doc:"Instances that need no heartbeat."`
	Protocol       Protocol   `json:"protocol,omitempty" enum:"standard,xxl-job" doc:"The default is standard."`
	Completion     Completion `json:"completion,omitempty" enum:"reply,callback" doc:"The default is reply, but xxl-job always completes by callback."`
	Routing        Routing    `json:"routing,omitempty" enum:"round_robin,broadcast,first,last,random,failover,busyover,consistent_hash" doc:"The default is round_robin."`
	TimeoutSeconds int64      `json:"timeout_seconds,omitempty" minimum:"1" maximum:"86400" doc:"For one attempt. The default is 30."`
	MaxAttempts    int64      `json:"max_attempts,omitempty" minimum:"1" maximum:"100" doc:"The default is 10."`
	Concurrency    int64      `json:"concurrency,omitempty" minimum:"1" maximum:"1000" doc:"Calls at once, on each node. The default is 16."`
}

// WithDefaults fills in the settings that are zero.
func (s Settings) WithDefaults() Settings {
	if s.Protocol == XXLJob {
		s.Completion = cmp.Or(s.Completion, ByCallback)
	}
	return Settings{
		URLs: append([]string{}, s.URLs...), Protocol: cmp.Or(s.Protocol, Standard), Completion: cmp.Or(s.Completion, ByReply), Routing: cmp.Or(s.Routing, RoundRobin),
		TimeoutSeconds: cmp.Or(s.TimeoutSeconds, 30), MaxAttempts: cmp.Or(s.MaxAttempts, 10), Concurrency: cmp.Or(s.Concurrency, 16),
	}
}

func (s Settings) check() (causes problem.List) {
	if len(s.URLs) > maxInstances {
		return problem.List{problem.Field("urls", "must have at most %d items", maxInstances)}
	}
	for i, url := range s.URLs {
		field := fmt.Sprintf("urls[%d]", i)
		causes.Add(signed.CheckURL(field, url)...)
		if slices.Contains(s.URLs[:i], url) {
			causes.Add(problem.Field(field, "is in the list twice"))
		}
	}
	causes.Add(problem.OneOf("protocol", s.Protocol, Protocols...)...)
	causes.Add(problem.OneOf("completion", s.Completion, ByReply, ByCallback)...)
	if s.Protocol == XXLJob && s.Completion == ByReply {
		causes.Add(problem.Field("completion", "must be callback, as XXL-JOB's executors only queue a call before they reply"))
	}
	causes.Add(s.options().Check()...)
	causes.Range("concurrency", s.Concurrency, 1, maxConcurrency)
	return causes
}

func (s Settings) options() Options {
	return Options{Routing: s.Routing, TimeoutSeconds: s.TimeoutSeconds, MaxAttempts: s.MaxAttempts}
}

// CheckHandler refuses an empty handler if the executor needs one.
func (s Settings) CheckHandler(handler string) error {
	if s.Protocol == XXLJob && handler == "" {
		return problem.Field("handler", "is required for an XXL-JOB executor: it is the name in @XxlJob")
	}
	return nil
}

// Options are a schedule's own settings for its calls. A zero field means the executor's setting.
type Options struct {
	Handler        string  `json:"handler,omitempty" maxLength:"255" doc:"Which of the executor's jobs to run."`
	Routing        Routing `json:"routing,omitempty" enum:"round_robin,broadcast,first,last,random,failover,busyover,consistent_hash" doc:"The default is the executor's."`
	TimeoutSeconds int64   `json:"timeout_seconds,omitempty" minimum:"1" maximum:"86400" doc:"The default is the executor's."`
	MaxAttempts    int64   `json:"max_attempts,omitempty" minimum:"1" maximum:"100" doc:"The default is the executor's."`
}

// or fills in the zero fields from base.
func (o Options) or(base Options) Options {
	return Options{o.Handler, cmp.Or(o.Routing, base.Routing), cmp.Or(o.TimeoutSeconds, base.TimeoutSeconds), cmp.Or(o.MaxAttempts, base.MaxAttempts)}
}

// Check says what is wrong with the options.
func (o Options) Check() (causes problem.List) {
	o = o.or(Settings{}.WithDefaults().options())
	causes.Text("handler", o.Handler, 255)
	causes.Add(problem.OneOf("routing", o.Routing, Routings...)...)
	causes.Range("timeout_seconds", o.TimeoutSeconds, 1, MaxTimeoutSeconds)
	causes.Range("max_attempts", o.MaxAttempts, 1, MaxAttempts)
	return causes
}

// The limits on names, keys and params are in bytes, because the engine counts bytes.
const (
	MaxName   = 128
	MaxKey    = 255
	maxParams = 64 << 10
)

// maxDepth keeps params readable by the JSON parser of any language.
const maxDepth = 32

// CheckName says what is wrong with a field that holds a name or a key.
func CheckName(field, name string, longest int) (causes problem.List) {
	if len(name) > longest {
		return problem.List{problem.Field(field, "must have at most %d bytes", longest)}
	}
	causes.Required(field, name, longest)
	return causes
}

// CheckParams says what is wrong with a task's or a schedule's params.
func CheckParams(params json.RawMessage) problem.List {
	switch {
	case len(params) == 0:
		return nil
	case len(params) > maxParams:
		return problem.List{problem.Field("params", "must have at most %d bytes", maxParams)}
	case !json.Valid(params):
		return problem.List{problem.Field("params", "must be JSON")}
	case depth(params) > maxDepth:
		return problem.List{problem.Field("params", "must be nested at most %d deep", maxDepth)}
	}
	return nil
}

func depth(valid json.RawMessage) (deepest int) {
	tokens := json.NewDecoder(bytes.NewReader(valid))
	tokens.UseNumber()
	for level := 0; ; deepest = max(deepest, level) {
		switch token, err := tokens.Token(); {
		case err != nil:
			return deepest
		case token == json.Delim('{') || token == json.Delim('['):
			level++
		case token == json.Delim('}') || token == json.Delim(']'):
			level--
		}
	}
}
