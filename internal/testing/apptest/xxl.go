package apptest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pintuan/pintuan/internal/jobs/remote"
)

// XXLInstance takes the calls of XXL-JOB's protocol and runs nothing, so that a test on a still
// clock says when each ends. `make interop` has the real library.
type XXLInstance struct {
	*httptest.Server
	mu       sync.Mutex
	requests []XXLRequest
	answers  map[string]func(XXLRequest) string
}

// XXLRequest is one to any path.
type XXLRequest struct {
	Path                                                   string
	JobID                                                  int32
	LogID, LogDateTime, LogDateTim                         int64
	ExecutorHandler, ExecutorParams, ExecutorBlockStrategy string
	GlueType                                               string
	ExecutorTimeout, FromLineNum                           int
	BroadcastIndex, BroadcastTotal                         int
}

// NewXXLInstance starts one that answers every request with a success.
func NewXXLInstance(t testing.TB) *XXLInstance {
	i := &XXLInstance{answers: map[string]func(XXLRequest) string{}}
	i.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := XXLRequest{Path: r.URL.Path}
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&request))
		assert.Equal(t, XXLToken, r.Header.Get(remote.XXLTokenHeader))
		i.mu.Lock()
		i.requests = append(i.requests, request)
		answer := i.answers[request.Path]
		i.mu.Unlock()
		w.Header().Set("Content-Type", "text/html;charset=UTF-8")
		if answer == nil {
			answer = func(XXLRequest) string { return `{"code":200}` }
		}
		fmt.Fprint(w, answer(request))
	}))
	t.Cleanup(i.Close)
	return i
}

// Answer sets the function that gives the body of the reply for a path. With nil, the reply is a success.
func (i *XXLInstance) Answer(path string, answer func(XXLRequest) string) {
	i.mu.Lock()
	defer i.mu.Unlock()
	i.answers[path] = answer
}

// Refuse has a path answer with a failure.
func (i *XXLInstance) Refuse(path, message string) {
	i.Answer(path, func(XXLRequest) string { return fmt.Sprintf(`{"code":500,"msg":%q}`, message) })
}

// Logs has it give lines as every call's log, in a payload of a name: content up to 3.2, and then data.
func (i *XXLInstance) Logs(payload string, lines ...string) {
	i.Answer("/log", func(r XXLRequest) string {
		rest := lines[min(r.FromLineNum-1, len(lines)):]
		if len(rest) > 0 {
			rest = append(slices.Clone(rest), "")
		}
		text, _ := json.Marshal(strings.Join(rest, "\n")) // it cannot fail
		return fmt.Sprintf(`{"code":200,%q:{"fromLineNum":%d,"toLineNum":%d,"logContent":%s,"isEnd":false}}`, payload, r.FromLineNum, len(lines), text)
	})
}

// Requests returns those that have come to any of some paths.
func (i *XXLInstance) Requests(paths ...string) []XXLRequest {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(i.requests), func(r XXLRequest) bool { return !slices.Contains(paths, r.Path) })
}

// XXLReply is what the routes for XXL-JOB's executors answer.
type XXLReply struct {
	Code int
	Msg  string
}

// XXL sends a request as an executor does.
func (c Client) XXL(action, body string) XXLReply {
	c.t.Helper()
	return Read[XXLReply](c.WithKey("").WithHeader(remote.XXLTokenHeader, XXLToken).Do("POST //xxl-job-admin/api/"+action, body).Is(http.StatusOK))
}

// Register sends an instance's heartbeat for an app, by "registry" or "registryRemove".
func (c Client) Register(action, app, url string) XXLReply {
	c.t.Helper()
	return c.XXL(action, fmt.Sprintf(`{"registryGroup":"EXECUTOR","registryKey":%q,"registryValue":%q}`, app, url))
}

// Callback reports a call's result.
func (c Client) Callback(run XXLRequest, code int, message string) {
	c.t.Helper()
	body := fmt.Sprintf(`[{"logId":%d,"logDateTim":%d,"handleCode":%d,"handleMsg":%q}]`, run.LogID, run.LogDateTime, code, message)
	require.Equal(c.t, XXLReply{Code: remote.XXLSuccess}, c.XXL("callback", body))
}
