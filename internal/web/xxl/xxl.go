// Package xxl serves the routes of XXL-JOB's admin, at which XXL-JOB's executors register and report their results.
package xxl

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/pintuan/pintuan/internal/jobs/remote"
	"github.com/pintuan/pintuan/internal/problem"
	"github.com/pintuan/pintuan/internal/web"
)

const (
	prefix = "/xxl-job-admin/api/"
	// rootPrefix is where XXL-JOB's admin has these routes from 3.4.1 on.
	rootPrefix = "/api/"
	// maxBytes is enough for 400 results that each have the longest message in Chinese, or for a million with no message.
	maxBytes = 64 << 20
	// chunk is the most results that are held in memory at once.
	chunk   = 200
	timeout = time.Minute
)

type server struct {
	executors *remote.Service
	token     [sha256.Size]byte
	log       *slog.Logger
}

// Routes adds the routes, but only if an access token is set.
func Routes(root web.Group, services web.Services) {
	token := services.Settings.XXLAccessToken
	if token == "" {
		return
	}
	s := server{services.Executors, sha256.Sum256([]byte(token)), services.Log}
	group := root.Group(s.requireToken)
	for action, serve := range map[string]func(context.Context, io.ReadCloser) error{
		"registry":       func(ctx context.Context, body io.ReadCloser) error { return s.register(ctx, body, false) },
		"registryRemove": func(ctx context.Context, body io.ReadCloser) error { return s.register(ctx, body, true) },
		"callback":       s.callback,
	} {
		for _, path := range []string{prefix + action, rootPrefix + action} {
			group.Handle("POST "+path, s.handle(serve))
			// If the admin's address ends in a slash, some libraries double it. The router then moves one to the path's end.
			group.Handle("POST "+path+"/", s.handle(serve))
		}
	}
	group.NoRoute(prefix, func(c *gin.Context) { fail(c, "there is no such route") })
}

// reply is sent with the status 200 even for a failure, as XXL-JOB's admin does.
type reply struct {
	Code    int    `json:"code"`
	Message string `json:"msg,omitempty"`
}

func fail(c *gin.Context, message string) {
	c.AbortWithStatusJSON(http.StatusOK, reply{remote.XXLFailure, message})
}

func (s server) requireToken(c *gin.Context) {
	c.Request.Pattern = prefix                   // The metrics count all these routes under one label.
	c.Header("Content-Type", "application/json") // gin would add a charset.
	switch token := sha256.Sum256([]byte(c.GetHeader(remote.XXLTokenHeader))); {
	case c.Request.Method != http.MethodPost:
		fail(c, "only POST is taken here")
	case subtle.ConstantTimeCompare(token[:], s.token[:]) != 1:
		fail(c, "the access token is wrong")
	}
}

func (s server) handle(serve func(context.Context, io.ReadCloser) error) gin.HandlerFunc {
	return func(c *gin.Context) {
		// An executor hangs up after three seconds. The work must go on, or the executor would send everything again.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request.Context()), timeout)
		defer cancel()

		switch err := serve(ctx, c.Request.Body); {
		case err == nil:
			c.JSON(http.StatusOK, reply{Code: remote.XXLSuccess})
		case errors.As(err, new(*http.MaxBytesError)): // After a refusal, the executor would send the same batch for ever.
			s.log.Warn("an XXL-JOB executor's results were cut short, and the rest will time out", "from", c.Request.RemoteAddr)
			_, _ = io.Copy(io.Discard, c.Request.Body) // The executor reads no reply until it has sent everything.
			c.JSON(http.StatusOK, reply{remote.XXLSuccess, fmt.Sprintf("what came after the first %d MiB has been ignored", maxBytes>>20)})
		case problem.Causes(err) != nil:
			fail(c, err.Error())
		default:
			web.Failed(c.Writer, err)
			fail(c, "the database has failed; try again")
		}
	}
}

func refuse(format string, args ...any) error {
	return problem.New(problem.Unreadable, "refused", format, args...)
}

func (s server) register(ctx context.Context, body io.Reader, leaving bool) error {
	var instance struct {
		Group string `json:"registryGroup"`
		App   string `json:"registryKey"`
		URL   string `json:"registryValue"`
	}
	if err := json.NewDecoder(io.LimitReader(body, 64<<10)).Decode(&instance); err != nil {
		return unreadable(err)
	}
	if instance.Group != "EXECUTOR" {
		return refuse("registryGroup must be EXECUTOR")
	}
	if err := remote.CheckName("registryKey", instance.App, remote.MaxName).Err(); err != nil {
		return err
	}
	_, err := s.executors.Beat(ctx, remote.XXLJob, instance.App, remote.Heartbeat{URL: instance.URL, Leaving: leaving})
	return err
}

// callback records the results of calls. If the body is malformed, the results before the fault still count.
func (s server) callback(ctx context.Context, raw io.ReadCloser) error {
	body := json.NewDecoder(http.MaxBytesReader(nil, raw, maxBytes))
	if start, _ := body.Token(); start != json.Delim('[') {
		return refuse("the body must be an array of results")
	}
	for body.More() {
		results, err := readResults(body)
		if err := cmp.Or(s.executors.ReportAll(ctx, remote.XXLJob, results), unreadable(err)); err != nil {
			return err
		}
	}
	_, err := body.Token()
	return unreadable(err)
}

// readResults reads one chunk of results, by call id. If a call has several results, the first counts.
func readResults(body *json.Decoder) (results map[int64]remote.Result, err error) {
	results = map[int64]remote.Result{}
	for err == nil && len(results) < chunk && body.More() {
		var item remote.XXLResult
		err = readResult(body, &item)
		if _, seen := results[item.CallID()]; !seen && item.CallID() > 0 && (err == nil || item.Code() != 0) {
			results[item.CallID()] = item.Result()
		}
	}
	return results, err
}

// readResult reads one field at a time, so that a result keeps its code if its message is not JSON.
// That happens when a Python handler returns NaN.
func readResult(body *json.Decoder, item *remote.XXLResult) error {
	if start, err := body.Token(); start != json.Delim('{') {
		return cmp.Or(err, errors.New("a result must be an object"))
	}
	for body.More() {
		name, err := body.Token()
		if err != nil {
			return err
		}
		switch strings.ToLower(fmt.Sprint(name)) {
		case "logid":
			err = body.Decode(&item.LogID)
		case "handlecode":
			err = body.Decode(&item.HandleCode)
		case "handlemsg":
			err = body.Decode(&item.HandleMsg)
		case "executeresult":
			var nested json.RawMessage
			err = body.Decode(&nested)
			_ = json.Unmarshal(nested, &item.ExecuteResult) // If it has another shape, handleCode decides.
		default:
			err = body.Decode(new(json.RawMessage))
		}
		if err != nil {
			return err
		}
	}
	_, err := body.Token()
	return err
}

// unreadable turns a decoder's error into a refusal, unless the body is too large.
func unreadable(err error) error {
	if err == nil || errors.As(err, new(*http.MaxBytesError)) {
		return err
	}
	return refuse("the body is wrong: %.200v", err)
}
