// Package signed makes the service's calls to other programs. Each is a POST of JSON,
// signed as in Standard Webhooks unless the receiver has its own way to check the sender.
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

	// A host that is switched off does not refuse a connection. Without connectTimeout,
	// waiting for it would use up the call's time, and no other instance would be tried.
	connectTimeout = 5 * time.Second
)

// NewSecret makes a signing secret.
func NewSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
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

// Host returns the host and port of a URL. They are safe to show, whereas the rest may hold a token.
func Host(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return ""
	}
	return u.Host
}

// Client makes calls. It follows no redirect.
type Client struct{ http *http.Client }

// NewClient returns a client with connections of its own.
func NewClient() Client {
	return Client{&http.Client{
		Transport: &http.Transport{ // The default transport is not cloned, because an embedding program may have replaced it.
			Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSHandshakeTimeout: 10 * time.Second,
			ForceAttemptHTTP2: true, MaxIdleConns: 100, MaxIdleConnsPerHost: 32, MaxResponseHeaderBytes: 64 << 10,
			IdleConnTimeout: time.Minute, // An XXL-JOB executor closes an idle connection after 90 s, perhaps just as we use it.
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// Request is a POST of JSON.
type Request struct {
	URL     string
	Header  http.Header
	Body    []byte
	Timeout time.Duration
	// MaxReply is how many bytes of the reply are read. The default is 1,024.
	MaxReply int64
	// Secrets each add a signature. A request with none is not signed.
	Secrets []string
	// ID is a signed request's webhook-id header, by which the receiver recognises a repeat.
	ID string
}

func (r Request) sign(header http.Header) error {
	if len(r.Secrets) == 0 {
		return nil
	}
	now := time.Now() // The receiver compares the time with its own clock, so the engine's clock will not do.
	signatures := make([]string, len(r.Secrets))
	for i, secret := range r.Secrets {
		signer, err := webhooks.NewWebhook(secret)
		if err != nil {
			return err
		}
		if signatures[i], err = signer.Sign(r.ID, now, r.Body); err != nil {
			return err
		}
	}
	header.Set(webhooks.HeaderWebhookID, r.ID)
	header.Set(webhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(webhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	return nil
}

// Reply is a response, with the start of its body. Its status is 0 if no response came.
type Reply struct {
	Status int
	Body   []byte
	// RetryAfter is the wait that the receiver asks for, if any.
	RetryAfter time.Duration
}

// NoReply is the error of a request that got no response.
type NoReply struct{ error }

// Connected reports whether the request may have arrived.
func (n NoReply) Connected() bool {
	op, ok := errors.AsType[*net.OpError](n.error)
	return !ok || op.Op != "dial"
}

// Post sends a request. Any status but 2xx is an error. No error contains the URL, which may hold a token.
func (c Client) Post(ctx context.Context, r Request) (Reply, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, withoutURL(err)
	}
	maps.Copy(request.Header, r.Header)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "pintuan")
	if err := r.sign(request.Header); err != nil {
		return Reply{}, err
	}

	response, err := c.http.Do(request)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return Reply{}, NoReply{fmt.Errorf("no reply within %v", r.Timeout)}
	} else if err != nil {
		return Reply{}, NoReply{withoutURL(err)}
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, RetryAfter: retryAfter(response.Header.Get("Retry-After"))}
	reply.Body, _ = io.ReadAll(io.LimitReader(response.Body, cmp.Or(r.MaxReply, maxReply))) // The status counts even if the body breaks off.
	if reply.Status/100 != 2 {
		said := bytes.ToValidUTF8(reply.Body[:min(len(reply.Body), maxReply)], nil)
		err = errors.New(strings.TrimSpace(fmt.Sprintf("HTTP %d %s", reply.Status, said)))
	}
	return reply, err
}

// retryAfter reads a Retry-After header, which has seconds or a date. It returns a day at most.
func retryAfter(header string) time.Duration {
	seconds, _ := strconv.ParseInt(header, 10, 32) // Anything but a number gives 0, and an overflow gives the largest value.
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
