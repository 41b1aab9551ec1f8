package api

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"

	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/sheet/tabular"
	"github.com/pintuan/pintuan/internal/web"
	"github.com/pintuan/pintuan/internal/web/input"
)

// marshal writes every reply that huma sends. gin holds the status and the headers back until the body begins,
// so an error can still set its own here. So there is no need to replace the global huma.NewError.
func marshal(w io.Writer, reply any) error {
	switch reply := reply.(type) {
	case handlerError:
		web.WriteProblem(w.(http.ResponseWriter), reply.error)
	case huma.StatusError:
		web.WriteProblem(w.(http.ResponseWriter), translate(reply))
	case importReply: // It can be tens of megabytes, so it is not gathered in memory first.
		return reply.write(w)
	default:
		return huma.DefaultJSONFormat.Marshal(w, reply)
	}
	return nil
}

// handlerError carries a handler's error through huma to marshal, which sets the real status.
type handlerError struct{ error }

func (handlerError) GetStatus() int { return http.StatusInternalServerError }

// translate turns what huma finds wrong with a request into our kind of reply.
// The reply repeats no values and has few causes, so a small request cannot draw a large reply.
func translate(err huma.StatusError) error {
	status, code := err.GetStatus(), "unreadable"
	switch status {
	case http.StatusUnprocessableEntity:
		code = "invalid"
	case http.StatusRequestEntityTooLarge:
		code = "too_large"
	case http.StatusInternalServerError: // huma says this when a body breaks off.
		status = http.StatusBadRequest
	}
	var causes problem.List
	if model, ok := errors.AsType[*huma.ErrorModel](err); ok { // An embedding program may have given huma another type.
		for _, detail := range model.Errors[:min(len(model.Errors), input.MaxCauses)] {
			if detail != nil && detail.Location != "" {
				_, field, _ := strings.Cut(detail.Location, ".") // A location starts with query, path or header.
				field, _, _ = strings.Cut(field, "[")            // A caller repeats a filter, and does not see it as a list.
				cause := problem.Field(fmt.Sprintf("%.200s", field), "is wrong: %.200s", detail.Message)
				cause.Code = code
				causes.Add(cause)
			}
		}
	}
	if causes == nil {
		causes.Add(problem.Cause{Code: code, Message: err.Error()})
	}
	return web.NewProblem(status, causes...)
}

// download is the reply that sends a file while write produces it.
func download(name string, format tabular.Format, write func(io.Writer) error) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(c huma.Context) {
		w := humagin.Unwrap(c).Writer
		if begun, err := web.Download(w, name, format, write); err != nil && begun {
			_ = web.Causes(w, err) // It is too late to answer, but the log gets the error.
		} else if err != nil {
			web.WriteProblem(w, err)
		}
	}}
}
