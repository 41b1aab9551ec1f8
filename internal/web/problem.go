package web

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/pintuan/pintuan/internal/database"
	"github.com/pintuan/pintuan/internal/problem"
)

var statuses = map[problem.Kind]int{
	problem.Unreadable:   http.StatusBadRequest,
	problem.Unauthorized: http.StatusUnauthorized,
	problem.Forbidden:    http.StatusForbidden,
	problem.Missing:      http.StatusNotFound,
	problem.Conflict:     http.StatusConflict,
	problem.TooLarge:     http.StatusRequestEntityTooLarge,
	problem.Invalid:      http.StatusUnprocessableEntity,
	problem.Unavailable:  http.StatusServiceUnavailable,
	problem.Gone:         http.StatusGone,
	problem.TooMany:      http.StatusTooManyRequests,
}

// ProblemReply is an error in the form of RFC 9457, with a code and the causes added.
type ProblemReply struct {
	Status    int             `json:"status"`
	Title     string          `json:"title"`
	Code      string          `json:"code"`
	Detail    string          `json:"detail"`
	Errors    []problem.Cause `json:"errors"`
	RequestID string          `json:"request_id,omitempty" doc:"As in the header X-Request-Id, and in the log."`
}

func (p *ProblemReply) Error() string { return p.Detail }

// NewProblem returns a reply with a status of the caller's choice.
func NewProblem(status int, causes ...problem.Cause) *ProblemReply {
	const most = 1000 // A shift may refuse this many campaigns, and names each.
	list := problem.List(causes)
	return &ProblemReply{Status: status, Title: http.StatusText(status), Code: list.Main().Code, Detail: list.Error(), Errors: causes[:min(len(causes), most)]}
}

// WriteProblem answers a request with an error. The caller sees a refusal, but the text of any other error goes only to the log.
func WriteProblem(w http.ResponseWriter, err error) {
	reply, ok := errors.AsType[*ProblemReply](err)
	if !ok {
		if causes := Causes(w, err); causes != nil {
			reply = NewProblem(statuses[causes.Main().Kind], causes...)
		} else {
			reply = NewProblem(http.StatusInternalServerError, problem.Cause{Code: "internal", Message: "something went wrong, and is in the log"})
		}
	}
	w.Header().Set("Content-Type", "application/problem+json")
	switch reply.Status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1") // The lowest rate limit is one request a second.
	}
	reply.RequestID = RequestID(w)
	w.WriteHeader(reply.Status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(reply) // It fails only if the client has gone.
}

// Causes returns what a caller may be told about err, or nil if err is internal.
// If err is not the caller's fault, Causes also records it for the log.
func Causes(w http.ResponseWriter, err error) problem.List {
	causes := problem.Causes(err)
	if causes == nil && database.Unavailable(err) {
		causes.Add(problem.New(problem.Unavailable, "unavailable", "the database is unavailable; try again"))
	}
	if causes == nil || causes.Main().Kind == problem.Unavailable {
		Failed(w, err)
	}
	return causes
}
