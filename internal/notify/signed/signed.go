// Package signed owns the calls that the service makes to other programs: POSTs
// of JSON, signed as in Standard Webhooks unless the receiver has a way of its own.
package signed

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/pintuan/pintuan/internal/problem"
)

const (
	maxURL   = 2000
	maxReply = 1024 // bytes kept of a reply; the rest is not read

	// A host that has gone refuses nothing. Without a bound of its own, waiting
	// for it would use up the call's time, and no other instance would be tried.
	connectTimeout = 5 * time.Second
)

// NewSecret makes a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return "whsec_" + base64.StdEncoding.EncodeToString(key)
}

// CheckURL says what is wrong with a field that holds a URL to call.
func CheckURL(field, address string) (causes problem.List) {
	causes.Text(field, address, maxURL)
	if u, err := url.Parse(address); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		causes.Add(problem.Field(field, "must be an http or https URL"))
	} else if _, err := strconv.ParseUint(u.Port(), 10, 16); errors.Is(err, strconv.ErrRange) {
		causes.Add(problem.Field(field, "must have a port of at most 65535"))
	}
	return causes
}

// Client makes calls. It follows no redirect.
type Client struct{ http *http.Client }

// NewClient returns a client with connections of its own.
func NewClient() Client {
	return Client{&http.Client{
		Transport: &http.Transport{ // not a copy of the default one, which an embedding program may have replaced
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2: true, MaxIdleConns: 100, MaxIdleConnsPerHost: 32, MaxResponseHeaderBytes: 64 << 10,
			IdleConnTimeout: time.Minute, // an XXL-JOB executor closes an idle connection after 90 s, perhaps just as we use it
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Call is one signed POST.
type Call struct {
	URL, Secret string
	// Retired are older secrets that sign it too.
	Retired []string
	// ID is the webhook-id header, by which the receiver knows a repeat.
	ID      string
	Body    []byte
	Timeout time.Duration
}

// Post signs a call, and sends it.
func (c Client) Post(ctx context.Context, call Call) (Reply, error) {
	now := time.Now() // not the engine's clock: the receiver compares it with its own
	var signatures []string
	for _, secret := range append([]string{call.Secret}, call.Retired...) {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return Reply{}, err
		}
		signature, err := signer.Sign(call.ID, now, call.Body)
		if err != nil {
			return Reply{}, err
		}
		signatures = append(signatures, signature)
	}
	header := http.Header{}
	header.Set(webhooks.HeaderWebhookID, call.ID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return c.Send(ctx, Request{URL: call.URL, Header: header, Body: call.Body, Timeout: call.Timeout})
}

// Request is a POST of JSON, which proves its sender in whatever way its receiver asks for.
type Request struct {
	URL     string
	Header  http.Header
	Body    []byte
	Timeout time.Duration
	// MaxReply is how many bytes of the reply are read. The default is 1,024.
	MaxReply int64
}

// Reply is the start of an answer. Its status is 0 if none came.
type Reply struct {
	Status int
	Body   []byte
	// RetryAfter is the wait that it asks for, if any.
	RetryAfter time.Duration
}

// NoReply is the error of a request that drew none.
type NoReply struct{ error }

// Connected reports whether the request may have arrived.
func (n NoReply) Connected() bool {
	op, ok := errors.AsType[*net.OpError](n.error)
	return !ok || op.Op != "dial"
}

// Send makes a request. Any status but 2xx is an error. No error holds the URL, which may have a token in it.
func (c Client) Send(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, withoutURL(err)
	}
	maps.Copy(request.Header, r.Header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pintuan")

	response, err := c.http.Do(request)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Reply{}, NoReply{fmt.Errorf("no reply within %v", r.Timeout)}
	} else if err != nil {
		return Reply{}, NoReply{withoutURL(err)}
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	reply.Body, _ = io.ReadAll(io.LimitReader(response.Body, cmp.Or(r.MaxReply, maxReply))) // the status has decided
	if reply.Status/100 != 2 {
		said := bytes.ToValidUTF8(reply.Body[:min(len(reply.Body), maxReply)], nil)
		err = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.Status, said)))
	}
	return reply, err
}

// retryAfter reads the header's seconds or its date. It allows a day at most.
func retryAfter(header string) time.Duration {
	seconds, _ := strconv.ParseInt(header, 10, 32) // what is no number asks for nothing, and one too large for the most
	wait := time.Duration(seconds) * time.Second
	if at, err := http.ParseTime(header); err == nil {
		wait = time.Until(at)
	}
	return min(max(wait, 0), 24*time.Hour)
}

func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}
