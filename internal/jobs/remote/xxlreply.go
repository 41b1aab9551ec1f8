package remote

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// xxlReply is an instance's answer to a request. XXL-JOB's libraries differ in the types that they send,
// so a number may come in quotes, and a message may be any JSON.
type xxlReply struct {
	Code json.Number
	Msg  json.RawMessage
}

// XXLResult is an instance's report of how a call has ended.
type XXLResult struct {
	LogID      json.Number
	HandleCode json.Number
	HandleMsg  json.RawMessage
	// ExecuteResult has the code and the message up to XXL-JOB 2.2. Some libraries send both forms.
	ExecuteResult xxlReply
}

// CallID returns the id of the call. It is not positive if XXL-JOB's own admin has made the call.
func (r XXLResult) CallID() int64 { return xxlNumber(r.LogID) - XXLLogBase }

// Code returns the result's code, or 0 if it has none.
func (r XXLResult) Code() int64 {
	return cmp.Or(xxlNumber(r.HandleCode), xxlNumber(r.ExecuteResult.Code))
}

// Result returns what to record of the call.
func (r XXLResult) Result() Result {
	message := unwrapped(cmp.Or(xxlText(r.HandleMsg), xxlText(r.ExecuteResult.Msg)))
	switch r.Code() {
	case 0:
		message = strings.TrimSuffix("its result has no code: "+message, ": ")
	case XXLTimeout:
		message = cmp.Or(message, "it timed out")
	}
	return Result{Succeeded: r.Code() == XXLSuccess, Detail: message}
}

// xxlNumber returns a whole number, even if it is written as 200.0. A missing number gives 0.
func xxlNumber(n json.Number) int64 {
	value, _ := n.Float64()
	return int64(value)
}

// xxlText returns the text of a JSON string, nothing for null, and any other value as JSON.
func xxlText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}

// unwrapped removes the executor's own exceptions from the start of a Java stack trace, so that it begins with what the job threw.
func unwrapped(trace string) string {
	for strings.HasPrefix(trace, "java.util.concurrent.ExecutionException") || strings.HasPrefix(trace, "java.lang.reflect.InvocationTargetException") {
		_, cause, found := strings.Cut(trace, "\nCaused by: ")
		if !found {
			break
		}
		trace = cause
	}
	return trace
}

// xxlRefusal is the reason that an instance gives for refusing a request.
type xxlRefusal string

func (r xxlRefusal) Error() string { return string(r) }

// hasCall reports whether an instance has refused a repeated call because it has the call already. xxl-job-core says
// "repeate trigger job" up to 3.4.0, and then "repeat trigger job". xxl-job-executor-go says only that it is running the job.
func (r xxlRefusal) hasCall() bool {
	return strings.HasPrefix(string(r), "repeat") || r == "There are tasks running"
}

// xxlOutcome returns nil if a reply is a success.
func xxlOutcome(body []byte) error {
	var reply xxlReply
	err := json.Unmarshal(body, &reply)
	code, message := xxlNumber(reply.Code), xxlText(reply.Msg)
	var results []XXLResult // xxl-job-executor-go refuses a call with the body of a callback.
	if err != nil && json.Unmarshal(body, &results) == nil && len(results) == 1 {
		code, message, err = results[0].Code(), results[0].Result().Detail, nil
	}
	switch {
	case err != nil || code == 0:
		return fmt.Errorf("the reply is not an XXL-JOB executor's: %.200q", body)
	case code != XXLSuccess:
		return xxlRefusal(cmp.Or(message, fmt.Sprint("code ", code)))
	}
	return nil
}
